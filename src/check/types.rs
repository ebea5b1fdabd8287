//! `wrong-type`: a value that the API server cannot decode as its field's type.

use serde_json::Value;

use super::cursor::Cursor;
use super::overlays;
use super::violations::Violations;
use crate::diagnostics::{Rule, Severity, type_name};
use crate::schema::placeholders::is_unresolved;
use crate::schema::{SchemaTrust, ValueType};

pub(super) fn check_type(place: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(expected) = unmet_expectation(place.schema.value_type(), place.value) else { return };
    let Some(severity) = severity_of_mismatch(place, violations) else { return };
    let found = if place.value.is_f64() && expected.contains("whole") { "a fraction" } else { type_name(place.value) };
    violations.add_as(
        severity,
        Rule::WrongType,
        place,
        format!("found {found} where {expected} belongs"),
        advice(place),
    );
}

/// What belongs in place of `value`, if it does not fit. Null fits everywhere, as the server reads it as unset.
pub(super) fn unmet_expectation(expected: ValueType, value: &Value) -> Option<&'static str> {
    // kubectl sends 80.0 as 80.
    let is_whole = || value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let (fits, expectation) = match expected {
        ValueType::Any => return None,
        ValueType::String => (value.is_string(), "a string"),
        ValueType::Integer => (is_whole(), "a whole number"),
        ValueType::Number => (value.is_number(), "a number"),
        ValueType::Boolean => (value.is_boolean(), "a boolean"),
        ValueType::IntOrString => (value.is_string() || is_whole(), "a whole number or a string"),
        ValueType::Quantity => (value.is_string() || value.is_number(), "a quantity"),
        ValueType::Map => (value.is_object(), "a map"),
        ValueType::List => (value.is_array(), "a list"),
    };
    (!fits && !value.is_null()).then_some(expectation)
}

fn severity_of_mismatch(place: &Cursor<'_>, violations: &Violations<'_>) -> Option<Severity> {
    if is_unresolved(place.value) || (place.schema.holds_bytes() && is_byte_list(place.value)) {
        return None;
    }
    let trust = place.schema.trust();
    let is_stated = place.schema.type_is_stated();
    // Beyond a container's own lists, what merely looks like a pod spec may have fields of other types.
    let in_container_list =
        || place.ancestors().skip(1).any(|part| matches!(part.key(), Some("command" | "args" | "env")));
    if trust == SchemaTrust::Recognised && !is_stated && !in_container_list() && !overlays::is_in_complete_spec(place) {
        return None;
    }
    let is_refused = trust == SchemaTrust::Builtin || (is_stated && violations.is_validated(place));
    Some(if is_refused { Severity::Error } else { Severity::Warning })
}

/// Go decodes `[104, 105]` and "aGk=" to the same bytes.
fn is_byte_list(value: &Value) -> bool {
    let is_byte = |number: f64| number.fract() == 0.0 && (0.0..=255.0).contains(&number);
    value.as_array().is_some_and(|list| list.iter().all(|byte| byte.is_null() || byte.as_f64().is_some_and(is_byte)))
}

fn advice(place: &Cursor<'_>) -> &'static str {
    let is_element = place.parent().is_some_and(|parent| parent.value.is_array());
    match (place.schema.value_type(), place.value) {
        (_, Value::Array(_)) if is_element => "add its elements to the outer list one by one",
        (ValueType::String, Value::Object(_)) if is_element => "quote an entry that holds \": \"",
        (ValueType::String, Value::Number(_) | Value::Bool(_)) => "put it in quotes",
        (ValueType::Integer | ValueType::Number, Value::String(_)) => "write a number, without quotes",
        (ValueType::Boolean, _) => "write true or false, without quotes",
        (ValueType::List, _) => "begin each element with \"- \", or write [] for none",
        (ValueType::Map, _) => "write `key: value` lines without a dash, or {} for none",
        _ => "correct the value or its indentation",
    }
}
