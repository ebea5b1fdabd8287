//! Keeps out of compiled files each value of a Secret that the config's author did not write.

use serde_json::Value;

use super::patch_builder::StockPatch;
use crate::function::LoggedEdit;
use crate::krm::{Document, Resource, Resources, secrets};
use crate::kustomize::{Disk, Kustomization};
use crate::value::{FieldPath, Segment, base64, scalar_text};
use crate::yaml::Node;

/// A shorter value, such as a port or `true`, is found inside other texts by chance.
const SHORTEST_TRACED: usize = 6;

/// Whether a layer's `replacements` may have copied a Secret's value into another resource.
pub(super) fn are_copied_by(layer: &Kustomization, disk: &dyn Disk) -> bool {
    let file_has = |path: Option<&str>, word: &str| {
        let path = path.map(|path| layer.folder.join(path)).filter(|path| disk.is_file(path));
        path.and_then(|path| disk.read(&path).ok()).is_some_and(|file| file.text.contains(word))
    };
    // A source without a kind may be anything.
    let reads_secret = |entry: &Document| match entry.get("source") {
        Some(source) => source.text(&["kind"]).is_none_or(|kind| kind == "Secret"),
        None => file_has(entry.text(&["path"]), "Secret"),
    };
    let replaces = |entry: &Document| {
        let has = |word| entry.text(&[]).is_some_and(|text| text.contains(word)) || file_has(entry.text(&[]), word);
        has("replacements") && has("Secret")
    };
    layer.list("replacements").unwrap_or_default().iter().any(reads_secret)
        || layer.list("transformers").unwrap_or_default().iter().any(replaces)
}

/// The values of all the Secrets, as they are stored and decoded.
pub(super) fn values_among(resources: &Resources) -> Vec<String> {
    let all = resources.iter().filter(|(_, resource)| secrets::is_secret(resource.identity()));
    let mut values: Vec<_> = all.flat_map(|(_, secret)| hidden_in(&secret.value().unwrap_or_default())).collect();
    let decode = |value: &String| String::from_utf8(base64::decode(value)?).ok();
    values.extend(values.iter().filter_map(decode).collect::<Vec<_>>());
    values.retain(|value| value.len() >= SHORTEST_TRACED);
    values
}

/// `copied` are the values that may stand in any resource.
pub(super) fn would_leak(patch: &StockPatch, edit: &LoggedEdit, resource: &Resource, copied: &[String]) -> bool {
    let is_secret = resource.identities().any(secrets::is_secret);
    if !is_secret && copied.is_empty() {
        return false;
    }
    let versions = [edit.before()].into_iter().chain(edit.after());
    let own: Vec<_> = versions.filter(|_| is_secret).flat_map(hidden_in).collect();
    let mut written = texts_in(&edit.by.value().unwrap_or_default());
    spellings_in(edit.by.node(), &mut written);

    let is_written = |value: &str| written.iter().any(|text| text.contains(value));
    let is_own = |text: &String| own.contains(text) && !written.contains(text);
    let holds_a_copy = |text: &str| copied.iter().any(|value| text.contains(value) && !is_written(value));
    patch.values().into_iter().flat_map(texts_in).any(|text| is_own(&text) || holds_a_copy(&text))
}

fn hidden_in(secret: &Value) -> Vec<String> {
    let mut hidden = Vec::new();
    let mut places = vec![(FieldPath::default(), secret)];
    while let Some((path, value)) = places.pop() {
        match value {
            _ if secrets::is_public(&path) => {}
            Value::Object(fields) => places.extend(fields.iter().map(|(key, it)| (path.join(Segment::key(key)), it))),
            _ => hidden.extend(texts_in(value)),
        }
    }
    hidden
}

fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        Value::Array(elements) => elements.iter().flat_map(texts_in).collect(),
        _ => scalar_text(value).into_iter().collect(),
    }
}

/// In a string field, a plain `0123` stays as it is spelled.
fn spellings_in(node: Node<'_>, spellings: &mut Vec<String>) {
    spellings.extend(node.scalar().map(str::to_owned));
    for child in node.elements().chain(node.entries().map(|(_, value)| value)) {
        spellings_in(child, spellings);
    }
}

#[cfg(test)]
mod tests {
    use crate::diagnostics::Lines;
    use crate::krm::{Input, Resources};

    #[test]
    fn a_value_is_traced_through_base64_that_is_wrapped() {
        let secret =
            "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  key: |\n    d2FscnVzLXVt\n    YnJlbGxh\n";
        let resources = Resources::of_streams([Input::parse("", secret.to_owned(), Lines::OWN).unwrap()]);
        assert!(super::values_among(&resources).contains(&"walrus-umbrella".to_owned()));
    }
}
