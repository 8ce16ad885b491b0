//! The user's values as the form shows them: what is changed, what each reference gives, and what is wrong.

use fitout_yaml::{Document, SyntaxError};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::form::{is_empty, typed};
use crate::secret::secret_pointers;
use crate::{DROPPED, Edit, Form, Kind, MASK, Resolved, Scope, Unresolved, dotted, keys_of, overrides, pointer_to};

/// A schema can fault every item of a long list.
const MOST_ISSUES: usize = 100;

#[derive(Debug, Default, Serialize, TS)]
#[ts(rename = "ValuesCheck")]
pub struct Check {
    pub changed: Vec<Changed>,
    pub issues: Vec<Issue>,
    /// Where the text holds secrets, counted in UTF-16 units as an editor counts.
    pub secrets: Vec<(usize, usize)>,
}

/// An override of one field, or of a key that the form lacks.
#[derive(Debug, Serialize, TS)]
#[ts(rename = "ChangedValue")]
pub struct Changed {
    pub pointer: String,
    pub label: String,
    pub kind: Kind,
    /// As it would be typed, a map with its default keys; null where the default is removed.
    pub text: Option<String>,
    /// What its references give, masked if sensitive; null if it has none.
    pub resolved: Option<String>,
    pub secret: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "ValueIssue")]
pub struct Issue {
    pub pointer: String,
    pub label: String,
    /// From 1; null if the text does not set it.
    pub line: Option<usize>,
    pub severity: Severity,
    pub message: String,
    /// A button's words, and what it does.
    pub fix: Option<(String, Edit)>,
    /// A namespace in which it would not arise.
    pub namespace: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ValueSeverity")]
pub enum Severity {
    /// The values cannot be given to Helm.
    Blocking,
    /// Helm is expected to refuse them.
    Error,
    Warning,
}

impl Issue {
    pub fn new(pointer: &str, severity: Severity, message: impl Into<String>) -> Self {
        let label = dotted(&keys_of(pointer));
        Self {
            pointer: pointer.into(),
            label,
            line: None,
            severity,
            message: message.into(),
            fix: None,
            namespace: None,
        }
    }
}

impl From<Unresolved> for Issue {
    fn from(Unresolved { pointer, reason, reference, nearest }: Unresolved) -> Self {
        let rebind =
            |(from, to): (String, String)| (format!("Use {to}"), Edit::Rebind { pointer: pointer.clone(), from, to });
        Self { fix: reference.zip(nearest).map(rebind), ..Self::new(&pointer, Severity::Blocking, reason + ".") }
    }
}

impl Form {
    /// `more` adds issues of the caller's own, given the values as written and with their references resolved.
    pub fn check(
        &self,
        text: &str,
        scope: &Scope,
        more: impl FnOnce(&Value, &Value) -> Vec<Issue>,
    ) -> Result<Check, SyntaxError> {
        let given = overrides::parse(text)?;
        let (resolved, failures) = scope.resolve_what_works(&given);
        let secrets = secret_pointers(&given);
        let mut check = Check::default();
        self.list_changed(&given, &[], &resolved, &secrets, &mut check.changed);

        let mut issues: Vec<_> = failures.into_iter().map(Issue::from).collect();
        let mut masked = Vec::new();
        crate::each_leaf(&mut given.clone(), "", &mut |pointer, leaf| match leaf.as_str() {
            Some(text) if text.starts_with(DROPPED) => {
                issues.push(Issue::new(pointer, Severity::Blocking, "Type this again: a draft keeps no secrets."))
            }
            Some(MASK) => masked.push(pointer.to_owned()),
            _ => {}
        });
        // What a mask or a failed reference stands for is not known, so the schema cannot judge it.
        masked.extend(issues.iter().map(|issue| issue.pointer.clone()));
        issues.extend(self.issues(&resolved.value).into_iter().filter(|issue| !masked.contains(&issue.pointer)));
        for issue in more(&given, &resolved.value) {
            issues.retain(|other| other.pointer != issue.pointer || other.severity != issue.severity);
            issues.push(issue);
        }
        issues.sort_by_key(|issue| issue.severity);
        issues.truncate(MOST_ISSUES);
        if issues.is_empty() && secrets.is_empty() {
            return Ok(check);
        }

        let document = Document::parse(text.into())?;
        let placed = |issue: Issue| Issue {
            line: given.pointer(&issue.pointer).map(|_| document.line_of(&issue.pointer)),
            ..issue
        };
        check.issues = issues.into_iter().map(placed).collect();

        let (mut counted, mut units) = (0, 0);
        let mut in_units = |offset: usize| {
            units += text[counted..offset].encode_utf16().count();
            counted = offset;
            units
        };
        let places = document.places().into_iter().filter(|place| secrets.contains(&pointer_to(&place.keys)));
        check.secrets = places.map(|place| (in_units(place.value.start), in_units(place.value.end))).collect();
        Ok(check)
    }

    /// What the chart will refuse or ignore in values that hold no references.
    pub fn issues(&self, given: &Value) -> Vec<Issue> {
        let mut issues = Vec::new();
        self.find_unknown(given, &[], &mut issues);
        let missing =
            self.fields.iter().filter(|field| field.required && given.pointer(&field.pointer).is_none_or(is_empty));
        let missing = missing.map(|field| (field.pointer.clone(), "The chart requires this".to_owned()));
        for (pointer, message) in missing.chain(self.schema_errors(given)).take(MOST_ISSUES) {
            match issues.iter_mut().find(|issue| issue.pointer == pointer) {
                Some(issue) => issue.severity = Severity::Error,
                None => issues.push(Issue::new(&pointer, Severity::Error, message + ".")),
            }
        }
        // A count may also be `25%`, a template, or the name of a port.
        let is_word = |value: &Value| value.as_str().is_some_and(|text| text.starts_with(char::is_alphabetic));
        let numbers = self
            .fields
            .iter()
            .filter(|field| field.default.is_number() && !field.label.to_lowercase().contains("port"));
        for field in numbers.filter(|field| given.pointer(&field.pointer).is_some_and(is_word)) {
            if !issues.iter().any(|issue| issue.pointer == field.pointer) {
                issues.push(Issue::new(
                    &field.pointer,
                    Severity::Warning,
                    "This is text, and its default is a number.",
                ));
            }
        }
        issues
    }

    fn find_unknown(&self, given: &Value, keys: &[String], issues: &mut Vec<Issue>) {
        for (key, value) in given.as_object().into_iter().flatten() {
            let keys = [keys, std::slice::from_ref(key)].concat();
            let pointer = pointer_to(&keys);
            match self.unknown(&keys) {
                _ if issues.len() >= MOST_ISSUES => return,
                Some(None) => issues.push(Issue::new(&pointer, Severity::Warning, "The chart does not use this key.")),
                Some(Some(meant)) => issues.push(Issue {
                    fix: Some((
                        format!("Use {}", dotted(&meant)),
                        Edit::Move { from: pointer.clone(), to: pointer_to(&meant) },
                    )),
                    ..Issue::new(
                        &pointer,
                        Severity::Warning,
                        format!("The chart does not use this key. Did you mean {}?", dotted(&meant)),
                    )
                }),
                None if self.is_group(&pointer) => self.find_unknown(value, &keys, issues),
                None => {}
            }
        }
    }

    fn list_changed(
        &self,
        given: &Value,
        keys: &[String],
        resolved: &Resolved,
        secrets: &[String],
        changed: &mut Vec<Changed>,
    ) {
        for (key, value) in given.as_object().into_iter().flatten() {
            let keys = [keys, std::slice::from_ref(key)].concat();
            let pointer = pointer_to(&keys);
            if self.is_group(&pointer) && value.as_object().is_some_and(|map| !map.is_empty()) {
                self.list_changed(value, &keys, resolved, secrets, changed);
                continue;
            }
            let is_inside =
                |inner: &str| inner.strip_prefix(&pointer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
            let secret = secrets.iter().any(|secret| is_inside(secret));
            let bindings: Vec<_> = resolved.bindings.iter().filter(|binding| is_inside(&binding.pointer)).collect();
            let is_hidden = secret || bindings.iter().any(|binding| binding.sensitive);
            let shown = resolved.value.pointer(&pointer).filter(|_| !bindings.is_empty());
            let default = self.field(&pointer).map(|field| field.default.clone()).unwrap_or_default();
            changed.push(Changed {
                label: dotted(&keys),
                kind: Kind::of(value),
                text: (!value.is_null()).then(|| typed(&overrides::over_defaults(default, value))),
                resolved: shown.map(|value| if is_hidden { MASK.into() } else { typed(value) }),
                secret,
                pointer,
            });
        }
    }
}
