//! `invalid-value` for what the API server cannot even decode. A field's type says it all, so these need no rows.

use serde_json::Value;

use super::cursor::Cursor;
use super::quantity;
use super::violations::Violations;
use super::wording::quoted;
use crate::diagnostics::{Message, Rule, Severity};
use crate::schema::placeholders::is_unresolved;
use crate::schema::{SchemaTrust, ValueType};
use crate::value::base64;

pub(super) fn check(place: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(fault) = fault(place).filter(|_| !is_unresolved(place.value)) else { return };
    if place.schema.trust() == SchemaTrust::Builtin {
        // Even in the parts that the server drops afterwards.
        violations.add_message(Severity::Error, Rule::InvalidValue, place, fault);
    } else {
        violations.invalid(place, fault);
    }
}

fn fault(place: &Cursor<'_>) -> Option<Message> {
    let schema = place.schema;
    match place.value {
        Value::String(text) if schema.holds_bytes() => base64::decode(text).is_none().then(|| not_base64(place)),
        Value::String(text) if schema.holds_time() => (!is_time(text)).then(|| {
            Message::new(format!("{} is not a time", quoted(text)), "write it as 2025-01-31T12:00:00Z, or remove it")
        }),
        Value::String(text) if schema.value_type() == ValueType::Quantity => quantity::fault(text),
        // A CRD's integers have 64 bits.
        Value::Number(_) if schema.trust() != SchemaTrust::Builtin && schema.type_is_stated() => None,
        Value::Number(number) if schema.holds_int32() || schema.value_type() == ValueType::IntOrString => {
            let fits = (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&number.as_f64()?);
            let advice = || format!("write no more than {}", i32::MAX);
            (!fits).then(|| Message::new(format!("{number} does not fit in 32 bits"), advice()))
        }
        _ => None,
    }
}

/// The message does not quote the value, which may be a Secret's.
fn not_base64(place: &Cursor<'_>) -> Message {
    let is_secret_data = place.parent().is_some_and(|map| map.is_held_by("Secret"));
    let advice = if is_secret_data { "encode it, or move it to stringData" } else { "encode it" };
    Message::new("the value is not base64", advice)
}

/// Whether the text has the shape of RFC 3339. The calendar is not consulted.
fn is_time(text: &str) -> bool {
    let shape: String =
        text.chars().map(|character| if character.is_ascii_digit() { '0' } else { character }).collect();
    let clock = shape.strip_prefix("0000-00-00T").and_then(|rest| rest.trim_start_matches('0').strip_prefix(":00:00"));
    clock.is_some_and(|rest| matches!(rest.trim_start_matches(['.', ',', '0']), "Z" | "+00:00" | "-00:00"))
}
