//! Walks an object of the release and the live one side by side.

use serde_json::Value;

use super::owners::{Claims, Owner};
use super::same::{has_zero, holds, is_blank};

/// Notes that kubectl leaves, which change nothing that the chart decides.
const BOOKKEEPING: [&str; 3] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "kubectl.kubernetes.io/restartedAt",
    "kubernetes.io/change-cause",
];

pub struct Difference {
    pub path: String,
    /// JSON pointers; nothing where the object has no such field.
    pub in_wanted: Option<String>,
    pub in_live: Option<String>,
    pub by: Option<String>,
    pub at: Option<String>,
    /// A `false` or `0` is gone, which the server keeps in some fields and leaves out of others.
    pub is_doubtful: bool,
}

impl Difference {
    pub fn is_removal(&self) -> bool {
        self.in_live.is_none()
    }
}

/// One place in both objects. A side that lacks it is null.
struct Place<'a> {
    wanted: &'a Value,
    live: &'a Value,
    claims: Claims<'a>,
    path: String,
    in_wanted: String,
    in_live: String,
}

pub fn differences(wanted: &Value, live: &Value) -> Vec<Difference> {
    let [path, in_wanted, in_live] = Default::default();
    let root = Place { wanted, live, claims: Claims::on(live), path, in_wanted, in_live };
    let (metadata, mut found) = (root.field("metadata"), Vec::new());
    ["labels", "annotations"].into_iter().for_each(|key| metadata.field(key).compare(&mut found));
    let content = root.keys().filter(|key| !["apiVersion", "kind", "metadata", "status"].contains(key));
    content.for_each(|key| root.field(key).compare(&mut found));
    found
}

impl<'a> Place<'a> {
    fn compare(&self, found: &mut Vec<Difference>) {
        let Self { wanted, live, claims, .. } = self;
        let is_helms = claims.owners().any(|owner| owner.is_helm());
        let owner = |counts: fn(&Owner) -> bool| claims.owners().filter(|_| !is_helms).find(counts);
        match (wanted, live) {
            (_, Value::Null) if is_blank(wanted) && !has_zero(wanted) => {}
            (_, Value::Null) => found.push(self.difference(None)),
            (Value::Object(_) | Value::Null, Value::Object(_)) => {
                self.keys().filter(|key| !BOOKKEEPING.contains(key)).for_each(|key| self.field(key).compare(found));
            }
            (Value::Array(_) | Value::Null, Value::Array(_)) if claims.is_set() || claims.list_keys().is_some() => {
                for item in self.items() {
                    match item.wanted {
                        Value::Null => found.extend(item.addition()),
                        _ => item.compare(found),
                    }
                }
            }
            (Value::Null, _) => found.extend(self.addition()),
            _ if holds(wanted, live) => {}
            // The chart left it for a controller to fill in, as with a webhook's CA or an aggregated role's rules.
            _ if *wanted == "" || wanted.as_array().is_some_and(Vec::is_empty) || self.path.ends_with("caBundle") => {
                found.extend(owner(|owner| owner.is_person()).map(|owner| self.difference(Some(owner))));
            }
            _ => found.extend(owner(|owner| !owner.is_autoscaler()).map(|owner| self.difference(Some(owner)))),
        }
    }

    /// What the chart does not set counts only if a person added it.
    fn addition(&self) -> Option<Difference> {
        let owner = self.claims.owners().find(Owner::is_person);
        owner.filter(|_| !self.claims.owners().any(|owner| owner.is_helm())).map(|owner| self.difference(Some(owner)))
    }

    fn difference(&self, owner: Option<Owner>) -> Difference {
        Difference {
            path: self.path.trim_start_matches('.').into(),
            is_doubtful: self.live.is_null() && is_blank(self.wanted),
            in_wanted: (!self.wanted.is_null()).then(|| self.in_wanted.clone()),
            in_live: (!self.live.is_null()).then(|| self.in_live.clone()),
            by: owner.as_ref().map(|owner| owner.name().into()),
            at: owner.as_ref().and_then(Owner::time).map(Into::into),
        }
    }

    fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let keys = |value: &'a Value| value.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        let wanted = self.wanted;
        keys(wanted).chain(keys(self.live).filter(move |key| wanted.get(key).is_none()))
    }

    fn field(&self, key: &str) -> Self {
        let step = key.replace('~', "~0").replace('/', "~1");
        Self {
            wanted: &self.wanted[key],
            live: &self.live[key],
            claims: self.claims.field(key),
            path: format!("{}{}", self.path, if key.contains('.') { format!("[{key}]") } else { format!(".{key}") }),
            in_wanted: format!("{}/{step}", self.in_wanted),
            in_live: format!("{}/{step}", self.in_live),
        }
    }

    /// Pairs the items of a list by their keys, wherever they stand.
    fn items(&self) -> Vec<Self> {
        let [wanted, live] = [self.wanted, self.live].map(|list| list.as_array().map_or(&[][..], Vec::as_slice));
        let keys = self.claims.list_keys();
        let is_same = |wanted: &Value, live: &Value| match &keys {
            Some(keys) => keys.iter().all(|key| holds(&wanted[key], &live[key])),
            None => wanted == live,
        };
        let partner = |at: usize| live.iter().position(|item| is_same(&wanted[at], item));
        let mut pairs: Vec<_> = (0..wanted.len()).map(|at| (Some(at), partner(at))).collect();
        let added = (0..live.len()).filter(|at| !wanted.iter().any(|item| is_same(item, &live[*at])));
        pairs.extend(added.map(|at| (None, Some(at))));

        let place = |(in_wanted, in_live): (Option<usize>, Option<usize>)| {
            let wanted = in_wanted.map_or(&Value::Null, |at| &wanted[at]);
            let live = in_live.map_or(&Value::Null, |at| &live[at]);
            let item = if wanted.is_null() { live } else { wanted };
            let name = keys.iter().flatten().next().map_or(item, |key| &item[key]);
            Self {
                wanted,
                live,
                claims: self.claims.item(live),
                path: format!("{}[{}]", self.path, name.as_str().map_or_else(|| name.to_string(), Into::into)),
                in_wanted: format!("{}/{}", self.in_wanted, in_wanted.unwrap_or_default()),
                in_live: format!("{}/{}", self.in_live, in_live.unwrap_or_default()),
            }
        };
        pairs.into_iter().map(place).collect()
    }
}
