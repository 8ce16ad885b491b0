//! The texts that must not show in a step's diffs, logs and errors.

use fitout_helm::{Record, Secrets};
use fitout_stack::Inputs;
use serde_json::Value;

use super::text;

/// Annotates an object with the pointers of its secrets, so that they stay masked once the file drops them.
pub(super) const SENSITIVE: &str = "fitout-sensitive";
/// A shorter line of a secret, such as a lone brace, occurs everywhere.
const SHORTEST_LINE: usize = 8;

/// What sensitive references bring now, and what stood in their places in `earlier`, whatever the keys are called.
pub(super) fn secrets_of<'a>(
    inputs: &Inputs,
    records: &[&'a Record],
    earlier: impl IntoIterator<Item = &'a Value>,
) -> Secrets {
    let mut texts = inputs.secrets.clone();
    for before in earlier.into_iter().chain(records.iter().map(|record| &record.config)) {
        let places = inputs.bindings.iter().filter(|binding| binding.sensitive);
        let noted = text(&before["metadata"]["annotations"][SENSITIVE]).lines();
        let places: Vec<_> = places.map(|binding| binding.pointer.as_str()).chain(noted).collect();
        for mut old in places.into_iter().filter_map(|pointer| before.pointer(pointer).cloned()) {
            fitout_values::each_leaf(&mut old, "", &mut |_, leaf| texts.extend(leaf.as_str().map(Into::into)));
        }
    }
    // In an object, a secret may be indented line by line, escaped between quotes, or begin at any place in base64.
    let other_forms = |text: &String| {
        let quoted = fitout_yaml::to_json(&text.as_str().into());
        let lines = text.lines().filter(|line| line.trim().len() >= SHORTEST_LINE).map(String::from);
        let whole_triples = (0..3).filter_map(|skip| text.get(skip..skip + text.len().saturating_sub(skip) / 3 * 3));
        let in_base64 = whole_triples.filter(|part| part.len() > SHORTEST_LINE).map(String::from);
        lines.chain(in_base64).chain([quoted[1..quoted.len() - 1].into(), text.replace('\'', "''")]).collect::<Vec<_>>()
    };
    texts.extend(texts.iter().flat_map(other_forms).collect::<Vec<_>>());
    Secrets::with_texts(records, &inputs.value, &texts)
}
