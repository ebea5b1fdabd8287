//! `unknown-field`: how sure we are that a field which its type lacks is a mistake.
//!
//! A newer cluster or CRD may have the field, so it is a warning. It is an error if the field is misspelt, or stands a
//! level too high or too low.

use serde_json::Value;

use super::cursor::Cursor;
use super::types::unmet_expectation;
use super::violations::Violations;
use super::wording::either_of;
use crate::diagnostics::{Message, Rule, Severity};
use crate::schema::{Schema, ValueType};
use crate::value::is_misspelling;

/// Fields that only wrap another resource's content. Authors skip or repeat them, so they count as no level.
const WRAPPERS: [&str; 3] = ["spec", "template", "jobTemplate"];

/// Reports `key`, which `map` has and its type lacks. `names` are the fields that the type has.
pub(super) fn report<'n>(
    map: &Cursor<'_>,
    key: &str,
    fault: String,
    names: impl Iterator<Item = &'n str>,
    violations: &mut Violations<'_>,
) {
    let names: Vec<&str> = names.collect();
    let field = map.field(key);
    let (severity, help) = if let Some(change) = map.schema.change_of(key) {
        (Severity::Warning, format!("it {change}"))
    } else if let Some(help) = correction(map, key, &names) {
        (if violations.is_validated(&field) { Severity::Error } else { Severity::Warning }, help)
    } else {
        let nearest = violations.nearest_name(key, names.into_iter());
        (Severity::Warning, nearest.map_or("check its spelling and indentation".to_owned(), did_you_mean))
    };
    violations.add_message(severity, Rule::UnknownField, &field, Message::new(fault, help));
}

fn did_you_mean(name: &str) -> String {
    format!("did you mean {name}?")
}

/// What the author must have meant, if we can tell. An exact name in another place beats a similar one here.
fn correction(map: &Cursor<'_>, key: &str, names: &[&str]) -> Option<String> {
    let below = || path_below(map.schema, key, &map[key], names).map(|path| format!("move it under {path}"));
    let above = || owner_above(map, key).map(|inner| format!("move it out of {inner}"));
    below().or_else(above).or_else(|| misspelt_name(key, names).map(did_you_mean))
}

fn misspelt_name<'n>(key: &str, names: &[&'n str]) -> Option<&'n str> {
    names.iter().copied().find(|name| name.eq_ignore_ascii_case(key) || is_misspelling(key, name))
}

fn takes(owner: Schema<'_>, key: &str, value: &Value) -> bool {
    owner.has_field(key) && unmet_expectation(owner.field(key).value_type(), value).is_none()
}

/// The fields below `owner` that have `key`, as in `spec.template` or `containers or initContainers`.
fn path_below(owner: Schema<'_>, key: &str, value: &Value, names: &[&str]) -> Option<String> {
    let holds_key = |name: &&str| {
        let child = owner.field(name);
        takes(if child.value_type() == ValueType::List { child.element() } else { child }, key, value)
    };
    // What the server fills in is no place for an author's field.
    let holders: Vec<&str> = names.iter().copied().filter(|name| *name != "status").filter(holds_key).collect();
    if !holders.is_empty() {
        return Some(either_of(&holders));
    }
    WRAPPERS.iter().filter(|wrapper| owner.has_field(wrapper)).find_map(|wrapper| {
        let inner = owner.field(wrapper);
        let path = path_below(inner, key, value, &["metadata", "spec", "template"])?;
        Some(format!("{wrapper}.{path}"))
    })
}

/// The outermost field that `key` must leave to reach a type that has it.
fn owner_above<'a>(map: &'a Cursor<'a>, key: &str) -> Option<&'a str> {
    // The elements of a list have no key, and share their list's level.
    for inner in map.ancestors().filter(|part| part.key().is_some()) {
        let name = inner.key()?;
        if takes(inner.parent()?.schema, key, &map[key]) {
            return Some(name);
        }
        if !WRAPPERS.contains(&name) {
            break;
        }
    }
    None
}
