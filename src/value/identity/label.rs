//! What a message calls an entry of a list.

use serde_json::Value;

use super::key::{Key, KeyRole, Reading};
use crate::value::path::scalar_text;

/// The keys that the entry states, the exact ones first. An exact key that is nested, a list or a map is led by a
/// field's name.
pub(super) fn parts(keys: &[Key], entry: &Value) -> Option<Vec<String>> {
    let part = |key: &Key| {
        let value = key.stated(entry)?;
        let lead = match key.field.split_once('.') {
            _ if key.reading == Reading::Presence => return Some(key.field.to_owned()),
            Some((holder, _)) if key.role == KeyRole::Exact => holder,
            _ if key.role == KeyRole::Exact && (value.is_array() || value.is_object()) => key.field,
            _ => return Some(plain_text(value)),
        };
        Some(format!("{lead} {}", plain_text(value)))
    };
    let stated = |role| keys.iter().filter(move |key| key.role == role).filter_map(part);
    let mut parts = stated(KeyRole::Exact).peekable();
    parts.peek()?;
    Some(parts.chain(stated(KeyRole::Optional)).collect())
}

/// `spot`, or `spot (NoSchedule, Exists)`.
pub(super) fn joined(parts: &[String]) -> String {
    match parts {
        [first, others @ ..] if !others.is_empty() => format!("{first} ({})", others.join(", ")),
        _ => parts.concat(),
    }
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
