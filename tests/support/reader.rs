//! Reads YAML 1.1, as Kubernetes does, without the product's loader. serde_yaml reads 1.2, and so cannot tell
//! `on` from `"on"` or `0400` from `"0400"`.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle};
use serde_json::Value;

/// The documents that are not empty.
pub(crate) fn documents(text: &str) -> Vec<Value> {
    let mut open: Vec<(usize, Vec<Value>)> = vec![(0, Vec::new())];
    let mut anchors = HashMap::new();
    for event in Parser::new_from_str(text) {
        let (anchor, value) = match event.unwrap_or_else(|error| panic!("{error} in:\n{text}")).0 {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                open.push((anchor_id, Vec::new()));
                continue;
            }
            Event::SequenceEnd { .. } => open.pop().map(|(anchor, list)| (anchor, Value::Array(list))).unwrap(),
            Event::MappingEnd { .. } => open.pop().map(|(anchor, pairs)| (anchor, map(&pairs))).unwrap(),
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, anchor_id, tag: None, .. } => {
                (anchor_id, plain(&value))
            }
            Event::Scalar { value, anchor_id, .. } => (anchor_id, Value::from(value)),
            Event::Alias { anchor_id, .. } => (0, Value::clone(&anchors[&anchor_id])),
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, value.clone());
        }
        open.last_mut().unwrap().1.push(value);
    }
    open.remove(0).1.into_iter().filter(|document| !document.is_null()).collect()
}

fn map(pairs: &[Value]) -> Value {
    let entries = pairs.chunks(2).flat_map(|pair| match (&pair[0], &pair[1]) {
        (key, Value::Object(inherited)) if key == "<<" => inherited.clone().into_iter().collect(),
        (key, value) => vec![(key.as_str().map_or_else(|| key.to_string(), str::to_owned), value.clone())],
    });
    Value::Object(entries.collect())
}

fn plain(text: &str) -> Value {
    let octal = text.strip_prefix('0').and_then(|digits| u64::from_str_radix(digits, 8).ok());
    match text.to_lowercase().as_str() {
        "" | "~" | "null" => Value::Null,
        "y" | "yes" | "on" | "true" => true.into(),
        "n" | "no" | "off" | "false" => false.into(),
        _ => octal.map(Value::from).or_else(|| text.parse().ok().map(Value::Number)).unwrap_or_else(|| text.into()),
    }
}
