//! A built resource as it may be shown: without the values of a Secret that it is, holds or patches.

use std::sync::LazyLock;

use regex::RegexSet;
use serde_json::Value;

use super::{WITHHELD, has_public_keys, is_public};
use crate::value::{FieldPath, Segment};

/// What a line without a value, or with base64's padding, gives in a Secret's `data`.
const BLANK_VALUES: [&str; 2] = ["", "PQ=="];

/// Puts `WITHHELD` in the place of each value.
pub(crate) fn withhold_in(resource: &mut Value) {
    if resource["kind"] == "Secret" {
        withhold_in_secret(resource, &FieldPath::default());
    } else {
        withhold_embedded(resource);
    }
}

fn withhold_in_secret(value: &mut Value, path: &FieldPath) {
    let may_enter = has_public_keys(&path.0) && !(path.last_key() == "data" && has_lines_as_keys(value));
    match value {
        _ if is_public(path) => {}
        Value::Null => {}
        Value::Object(map) if may_enter => {
            map.iter_mut().for_each(|(key, child)| withhold_in_secret(child, &path.join(Segment::key(key))));
        }
        _ => *value = WITHHELD.into(),
    }
}

/// kustomize reads each line of an env file as `KEY=VALUE`, so the later lines of a long value become keys.
fn has_lines_as_keys(data: &Value) -> bool {
    let is_key = |key: &str| key.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
    let mut entries = data.as_object().into_iter().flatten();
    entries.any(|(key, value)| !is_key(key) || BLANK_VALUES.iter().any(|blank| value == blank))
}

/// A chart's values may hold a whole Secret, and a Flux or Argo CD object a patch for one.
fn withhold_embedded(value: &mut Value) {
    if value["kind"] == "Secret" && (value.get("data").is_some() || value.get("stringData").is_some()) {
        return withhold_in_secret(value, &FieldPath::default());
    }
    let targets_secret = value["target"]["kind"].as_str().is_some_and(|kind| kind.split('|').any(|it| it == "Secret"));
    if let Some(patch) = value.get_mut("patch").filter(|_| targets_secret) {
        *patch = WITHHELD.into();
    }
    match value {
        Value::Object(map) => map.values_mut().for_each(withhold_embedded),
        Value::Array(list) => list.iter_mut().for_each(withhold_embedded),
        Value::String(text) if spells_out_secret(text) => *value = WITHHELD.into(),
        _ => {}
    }
}

fn spells_out_secret(text: &str) -> bool {
    static PARTS: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
        RegexSet::new([r#"kind["']?: *["']?Secret(?-u:\b)"#, r#"(?-u:\b)(data|stringData)(["']?:|/)"#]).ok()
    });
    text.contains("Secret") && PARTS.as_ref().is_none_or(|parts| parts.matches(text).matched_all())
}
