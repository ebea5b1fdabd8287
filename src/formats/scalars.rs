//! Converts the scalars that a patch spelled in YAML into those of another format.

use std::collections::HashSet;

use serde_json::Value;

use super::Error;
use crate::diagnostics::Message;
use crate::value::{Segment, spelled};
use crate::yaml::Dialect;

/// A scalar that is to be written.
pub(super) struct Scalar<'a> {
    pub(super) value: &'a Value,
    /// What the text has at the same place, else null.
    pub(super) old: &'a Value,
    /// Whether the text already has this scalar without quotes, which shows that its reader accepts that.
    pub(super) is_known: bool,
}

/// Applies `convert` to each scalar of `wanted` that differs from the one in `old`. Tags are refused.
pub(super) fn convert_changed(
    old: &Value,
    wanted: &Value,
    format: &str,
    convert: impl Fn(Scalar<'_>) -> Result<Value, Message>,
) -> Result<Value, Error> {
    let mut known = HashSet::new();
    collect_bare(old, &mut known);
    Converter { format, known, convert }.value(old, wanted)
}

fn collect_bare<'a>(value: &'a Value, known: &mut HashSet<&'a str>) {
    match value {
        Value::Array(list) => list.iter().for_each(|element| collect_bare(element, known)),
        Value::Object(map) => map.values().for_each(|field| collect_bare(field, known)),
        scalar => known.extend(spelled::bare_text(scalar)),
    }
}

struct Converter<'a, F> {
    format: &'a str,
    known: HashSet<&'a str>,
    convert: F,
}

impl<F: Fn(Scalar<'_>) -> Result<Value, Message>> Converter<'_, F> {
    fn value(&self, old: &Value, wanted: &Value) -> Result<Value, Error> {
        match wanted {
            _ if spelled::tag(wanted).is_some() => {
                let text = format!("the value has a tag, which {} cannot hold", self.format);
                let helps = ["put it in quotes", "if the text is YAML, give this entry `format: yaml`"];
                Err(Error::new(Message::from(text).with_helps(helps)))
            }
            Value::Array(list) => {
                let converted =
                    |(index, element)| self.value(&old[index], element).map_err(|it| it.under(Segment::Index(index)));
                list.iter().enumerate().map(converted).collect()
            }
            Value::Object(map) => {
                let converted = |(key, field): (&String, _)| {
                    Ok((key.clone(), self.value(&old[key], field).map_err(|error| error.under_key(key))?))
                };
                map.iter().map(converted).collect()
            }
            value if value == old && !value.is_null() => Ok(value.clone()),
            value => {
                let is_known = spelled::bare_text(value).is_some_and(|text| self.known.contains(text));
                (self.convert)(Scalar { value, old, is_known }).map_err(Error::new)
            }
        }
    }
}

/// Makes a boolean of each plain `yes`, `off` and the like.
pub(super) fn old_booleans(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(old_booleans),
        Value::Object(map) => map.values_mut().for_each(old_booleans),
        scalar => {
            let meant = spelled::bare_text(scalar).and_then(|text| Dialect::Kubectl.read_plain(text));
            if let Some(boolean @ Value::Bool(_)) = meant {
                *scalar = boolean;
            }
        }
    }
}

/// Converts a plain YAML scalar that the format cannot spell: a number keeps its value, and anything else is a string.
pub(super) fn respell(text: &str, format: &str) -> Result<Value, Message> {
    let has_leading_zero = matches!(text.trim_start_matches(['+', '-']).as_bytes(), [b'0', b'0'..=b'9' | b'_', ..]);
    match Dialect::Kustomize.read_plain(text) {
        Some(Value::Number(_)) if has_leading_zero => Err(Message::new(
            format!("the number starts with a zero, which {format} does not allow"),
            "put it in quotes to make it a string, or write it in decimal",
        )),
        Some(Value::Number(number)) if !text.contains(['.', 'e', 'E']) || text.contains(['x', 'X']) => {
            if number.is_f64() { Err(unspellable(format)) } else { Ok(Value::Number(number)) }
        }
        Some(Value::Number(number)) => Ok(spelled::number(&format!("{:?}", number.as_f64().unwrap_or_default()))),
        Some(_) if text.starts_with(|first: char| first.is_ascii_digit()) && text.parse::<f64>().is_ok() => {
            Err(unspellable(format))
        }
        Some(other) => Ok(other),
        None => Err(unspellable(format)),
    }
}

fn unspellable(format: &str) -> Message {
    Message::new(format!("{format} cannot hold this number"), "put it in quotes to make it a string")
}

/// The text of a value in a format that has nothing but text.
pub(super) fn flat_text<'a>(value: &'a Value, format: &str, hint_for_a_map: &str) -> Result<&'a str, Error> {
    let (found, hint) = match value {
        _ if spelled::tag(value).is_some() => ("a tag", "put the value in quotes"),
        Value::String(text) => return Ok(text),
        Value::Object(_) => ("a map here", hint_for_a_map),
        Value::Array(_) => ("a list", "write it as one string, in the form that the application reads"),
        _ => ("null", "write \"\" for an empty value, or remove the key"),
    };
    Err(Error::new(Message::new(format!("{format} cannot hold {found}"), hint)))
}

/// The top-level map, in a format whose texts are always maps.
pub(super) fn root<'a>(value: &'a Value, format: &str) -> Result<&'a serde_json::Map<String, Value>, Error> {
    let map = value.as_object().filter(|_| spelled::tag(value).is_none());
    map.ok_or_else(|| Error::new(Message::new(format!("{format} is always a map of keys"), "patch its keys")))
}
