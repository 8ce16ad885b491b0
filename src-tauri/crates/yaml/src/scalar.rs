//! What an unquoted word means. Go's YAML library follows YAML 1.1, where `no` is false and `0755` is octal.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

pub fn resolve(plain: Cow<str>) -> Value {
    other_than_text(&plain).unwrap_or_else(|| plain.into())
}

pub fn other_than_text(plain: &str) -> Option<Value> {
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Some(false.into()),
        _ => number(plain),
    }
}

pub fn binary(base64: &str) -> Option<Value> {
    let bytes = BASE64_STANDARD.decode(base64.split_whitespace().collect::<String>()).ok()?;
    Some(String::from_utf8_lossy(&bytes).into())
}

fn number(plain: &str) -> Option<Value> {
    if !plain.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let digits = plain.replace('_', "");
    integer(&digits).or_else(|| digits.parse::<f64>().ok().filter(|float| float.is_finite()).map(Value::from))
}

fn integer(digits: &str) -> Option<Value> {
    let unsigned = digits.strip_prefix(['+', '-']).unwrap_or(digits).to_ascii_lowercase();
    let (radix, rest) = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((radix, unsigned.strip_prefix(prefix).filter(|rest| !rest.is_empty())?)))
        .unwrap_or((10, &unsigned));
    if rest.starts_with('+') {
        return None;
    }
    let size = u64::from_str_radix(rest, radix).ok()?;
    if digits.starts_with('-') { i64::try_from(-i128::from(size)).ok().map(Value::from) } else { Some(size.into()) }
}
