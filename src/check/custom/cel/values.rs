//! A resource's values as CEL's, with the types that the server gives them by their schema.

use std::collections::HashMap;
use std::sync::Arc;

use cel::Value as Cel;
use chrono::{DateTime, NaiveTime};
use serde_json::Value;

use super::budget::Unreadable;
use super::program;
use crate::check::control_plane::is_duration;
use crate::check::custom::formats;
use crate::check::custom::node::CrdNode;
use crate::check::types;
use crate::schema::ValueType;
use crate::schema::placeholders::is_unresolved;
use crate::value::base64;

/// Gives nothing if a value has the wrong type, which is reported elsewhere.
pub(super) fn convert(value: &Value, node: Option<CrdNode<'_>>) -> Option<Cel> {
    let expected = node.map_or(ValueType::Any, CrdNode::value_type);
    if types::unmet_expectation(expected, value).is_some() && !is_unresolved(value) {
        return None;
    }
    Some(match value {
        Value::Null => Cel::Null,
        Value::Bool(flag) => Cel::Bool(*flag),
        Value::Number(number) => match number.as_i64().filter(|_| expected != ValueType::Number) {
            Some(whole) => Cel::Int(whole),
            None => Cel::Float(number.as_f64()?),
        },
        Value::String(text) => convert_text(text, node.and_then(|node| node.text("format"))),
        Value::Array(elements) => {
            let element = node.and_then(CrdNode::element);
            elements.iter().map(|value| convert(value, element)).collect::<Option<Vec<Cel>>>()?.into()
        }
        Value::Object(entries) => {
            // A map may hold null, but an object's field that does is absent.
            let is_object = node.is_some_and(|node| node.properties().is_some());
            let present = entries.iter().filter(|(_, value)| !(is_object && value.is_null()));
            let entry = |(key, value): (&String, &Value)| {
                Some((key.clone(), convert(value, node.and_then(|node| node.field(key)))?))
            };
            present.map(entry).collect::<Option<HashMap<String, Cel>>>()?.into()
        }
    })
}

fn convert_text(text: &str, format: Option<&str>) -> Cel {
    let typed = match format {
        Some("date-time") => DateTime::parse_from_rfc3339(text).ok().map(Cel::Timestamp),
        Some("date") => {
            formats::parse_date(text).map(|date| Cel::Timestamp(date.and_time(NaiveTime::MIN).and_utc().into()))
        }
        // CEL's parser would stop at a unit that only the format has, as in `2h 1d`.
        Some("duration") => program::duration(text).filter(|_| is_duration(text)),
        Some("byte") => base64::decode(text).map(|bytes| Cel::Bytes(Arc::new(bytes))),
        _ => return text.into(),
    };
    typed.unwrap_or_else(|| Cel::Opaque(Arc::new(Unreadable)))
}
