//! What a message calls an entry of a list.

use serde_json::Value;

use super::key::{Key, KeyRole};
use crate::value::path::scalar_text;

/// The first key that the entry states, and the others in brackets. A nested key, a list and a map are led by a
/// field's name.
pub(super) fn by_keys(keys: &[Key], entry: &Value) -> Option<String> {
    let part = |key: &Key| {
        let value = key.stated(entry)?;
        let lead = match key.field.split_once('.') {
            Some((holder, _)) => holder,
            None if value.is_array() || value.is_object() => key.field,
            None => return Some(plain_text(value)),
        };
        Some(format!("{lead} {}", plain_text(value)))
    };
    let stated = |role| keys.iter().filter(move |key| key.role == role).filter_map(part);
    let mut parts = stated(KeyRole::Exact).peekable();
    parts.peek()?;
    let parts: Vec<String> = parts.chain(stated(KeyRole::Optional)).collect();
    let (first, others) = parts.split_first()?;
    Some(if others.is_empty() { first.clone() } else { format!("{first} ({})", others.join(", ")) })
}

/// A value on one short line, in YAML's flow style without quotes.
pub(crate) fn plain_text(value: &Value) -> String {
    const MOST_CHARACTERS: usize = 60;
    let mut text = flow(value).replace(['\r', '\n'], " ");
    if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
        text.replace_range(end.., "...");
    }
    text
}

fn flow(value: &Value) -> String {
    match value {
        Value::Array(list) => format!("[{}]", list.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let fields: Vec<String> = map.iter().map(|(key, field)| format!("{key}: {}", flow(field))).collect();
            format!("{{{}}}", fields.join(", "))
        }
        scalar => scalar_text(scalar).filter(|text| !text.is_empty()).unwrap_or_else(|| scalar.to_string()),
    }
}
