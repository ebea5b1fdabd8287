//! A guess at the key of a list that we know nothing of. It is only ever offered, and never merged by.

use std::collections::HashMap;

use serde_json::Value;

use super::has_distinct;
use crate::value::path::field_of;

/// Fields that sort entries into classes, so that two entries often share them.
const CLASSES: [&str; 12] = [
    "type",
    "kind",
    "apiVersion",
    "group",
    "namespace",
    "action",
    "op",
    "operator",
    "protocol",
    "mode",
    "effect",
    "from",
];
const KEY_NAMES: [&str; 7] = ["name", "id", "key", "host", "hostname", "path", "url"];
const KEY_ENDINGS: [&str; 5] = ["Name", "Id", "ID", "_name", "_id"];

/// The field by which the entries of an unknown list seem to be told apart. It is written first or is named like a key,
/// each entry has its own value in it, and it leads from some entry of `new` to one of `old` that differs.
pub(crate) fn likely_key<'a>(old: &[Value], new: &'a [Value]) -> Option<&'a str> {
    let fields = new.first()?.as_object()?;
    let is_named_like_a_key = |field: &&String| {
        KEY_NAMES.contains(&field.as_str()) || KEY_ENDINGS.iter().any(|ending| field.ends_with(ending))
    };
    let first = fields.iter().next().filter(|(field, value)| value.is_string() && !CLASSES.contains(&field.as_str()));
    let field = fields.keys().find(is_named_like_a_key).or(first.map(|(field, _)| field))?.as_str();
    let by_value: HashMap<&Value, &Value> = old.iter().map(|entry| (field_of(entry, field), entry)).collect();
    let changes_one = |entry: &Value| by_value.get(field_of(entry, field)).is_some_and(|old| *old != entry);
    (has_distinct(field, old) && has_distinct(field, new) && new.iter().any(changes_one)).then_some(field)
}
