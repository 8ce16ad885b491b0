//! Operators and conditionals.

use hcl_edit::expr::{BinaryOp, BinaryOperator, Conditional, UnaryOp, UnaryOperator};

use super::Certainty::{Anything, Narrowed, NotNull, Unsure};
use super::expression::needing;
use super::{At, Value};

impl At<'_, '_> {
    pub(super) fn unary(self, operation: &UnaryOp) -> Value {
        let value = self.eval(&operation.expr);
        let known = match operation.operator.value() {
            UnaryOperator::Not => value.as_bool().map(|flag| Value::Bool(!flag)),
            UnaryOperator::Neg => value.as_number().map(|number| Value::Number(-number)),
        };
        known.unwrap_or_else(|| needing(&[value], Narrowed))
    }

    pub(super) fn binary(self, operation: &BinaryOp) -> Value {
        let (operator, sides) =
            (*operation.operator.value(), [self.eval(&operation.lhs_expr), self.eval(&operation.rhs_expr)]);
        match operator {
            BinaryOperator::And => logic(&sides, false),
            BinaryOperator::Or => logic(&sides, true),
            BinaryOperator::Eq => equality(&sides, true),
            BinaryOperator::NotEq => equality(&sides, false),
            _ => arithmetic(operator, &sides),
        }
    }

    pub(super) fn conditional(self, conditional: &Conditional) -> Value {
        let condition = self.eval(&conditional.cond_expr);
        match condition.as_bool() {
            Some(true) => return self.eval(&conditional.true_expr),
            Some(false) => return self.eval(&conditional.false_expr),
            None if matches!(condition, Value::Invalid) => return condition,
            None => {}
        }
        let (yes, no) = (self.eval(&conditional.true_expr), self.eval(&conditional.false_expr));
        let differ = match (&yes, &no) {
            _ if yes.is_unknown() || no.is_unknown() => Narrowed,
            (Value::Number(yes), Value::Number(no)) if yes != no => Narrowed,
            (Value::Text(_) | Value::Bool(_), Value::Text(_) | Value::Bool(_)) if !yes.equals(&no) => NotNull,
            (Value::Null, other) | (other, Value::Null) if other.as_text().is_some() => Anything,
            _ if yes.length().zip(no.length()).is_some_and(|(yes, no)| yes != no) => Narrowed,
            _ => Unsure,
        };
        match condition.is_unknown() {
            // Once the condition is known, the branch that it picks may be too.
            true if yes.certainty().is_none() && no.certainty().is_none() => Value::derived(differ, [&condition]),
            true => Value::derived(differ, [&condition, &yes, &no]),
            false => {
                let certainty = yes.certainty().min(no.certainty()).unwrap_or(Unsure);
                Value::derived(certainty, [&condition, &yes, &no])
            }
        }
    }
}

/// `decisive` on either side settles it. Older versions of Terraform wait for both.
pub fn logic(sides: &[Value], decisive: bool) -> Value {
    let open: Vec<_> = sides.iter().filter(|side| side.as_bool().is_none()).cloned().collect();
    if sides.iter().any(|side| side.as_bool() == Some(decisive)) {
        Value::Bool(decisive)
    } else if open.is_empty() {
        Value::Bool(!decisive)
    } else {
        needing(&open, if open.iter().all(Value::is_unknown) { NotNull } else { Unsure })
    }
}

fn equality(sides: &[Value; 2], wanted: bool) -> Value {
    let answer = |is_equal: bool| Value::Bool(is_equal == wanted);
    let is_open = |side: &Value| side.certainty() >= Some(NotNull) || side.as_text().is_some();
    match sides {
        [Value::Invalid, _] | [_, Value::Invalid] => Value::Invalid,
        [Value::Null, other] | [other, Value::Null] => match other.certainty() {
            Some(Anything | Unsure) => needing(sides, NotNull),
            _ => answer(matches!(other, Value::Null)),
        },
        [left, right] if left.as_text().is_some() && right.as_text().is_some() => answer(left.equals(right)),
        [left, right] if left.length().zip(right.length()).is_some_and(|(left, right)| left != right) => answer(false),
        [left, right] if is_open(left) && is_open(right) => needing(sides, NotNull),
        // Whether collections are equal hangs on their exact types.
        _ => Value::unsure(sides),
    }
}

fn arithmetic(operator: BinaryOperator, sides: &[Value; 2]) -> Value {
    use BinaryOperator::{Div, Greater, GreaterEq, Less, LessEq, Minus, Mul, Plus};
    let Some((left, right)) = sides[0].as_number().zip(sides[1].as_number()) else {
        let is_open = |side: &Value| side.certainty() >= Some(NotNull) || side.as_number().is_some_and(|n| n != 0.0);
        let is_narrowed = sides.iter().any(|side| side.certainty() == Some(Narrowed));
        return match operator {
            Less | LessEq | Greater | GreaterEq => needing(sides, if is_narrowed { Unsure } else { NotNull }),
            Mul if !sides.iter().all(is_open) => needing(sides, Unsure),
            _ => needing(sides, Narrowed),
        };
    };
    match operator {
        Less => Value::Bool(left < right),
        LessEq => Value::Bool(left <= right),
        Greater => Value::Bool(left > right),
        GreaterEq => Value::Bool(left >= right),
        Plus => Value::Number(left + right),
        Minus => Value::Number(left - right),
        Mul => Value::Number(left * right),
        Div => Value::Number(left / right),
        _ => Value::Number(left % right),
    }
}
