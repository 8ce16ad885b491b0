//! JSON pointers, by which a value is named whatever its keys hold.

use fitout_terraform::Address;
use serde_json::Value;

pub fn pointer_to(keys: &[impl AsRef<str>]) -> String {
    keys.iter().map(|key| format!("/{}", key.as_ref().replace('~', "~0").replace('/', "~1"))).collect()
}

pub fn keys_of(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
}

/// For people: `ingress.annotations["example.com/class"]`.
pub fn dotted(keys: &[impl AsRef<str>]) -> String {
    let path = keys.iter().fold(String::new(), |path, key| Address::child(&path, key.as_ref()));
    path.strip_prefix('.').unwrap_or(&path).into()
}

/// Visits all that is neither a map nor a list, with its pointer below `at`.
pub fn each_leaf(value: &mut Value, at: &str, visit: &mut dyn FnMut(&str, &mut Value)) {
    match value {
        Value::Object(map) => {
            map.iter_mut().for_each(|(key, item)| each_leaf(item, &(at.to_owned() + &pointer_to(&[key])), visit));
        }
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| each_leaf(item, &format!("{at}/{index}"), visit));
        }
        leaf => visit(at, leaf),
    }
}
