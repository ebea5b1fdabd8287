//! The quotes that patches put around placeholders. With them, what another tool later fills in stays a string.

use std::collections::HashMap;

use serde_json::Value;

use crate::schema::placeholders::has_placeholder;
use crate::schema::{KindSchema, Schema, ValueType};
use crate::value::{pointer_step, pointer_steps};
use crate::yaml::{Node, Quote};

/// The keys on the way to a string, and its text. Positions in lists are left out, as a merge changes them.
type Place = (Vec<String>, String);

/// One placeholder may be quoted in a label and bare in `replicas`, so each is known by its place.
#[derive(Clone, Default)]
pub(crate) struct QuotedPlaceholders(HashMap<Place, Quote>);

impl QuotedPlaceholders {
    pub(crate) fn of_patch(patch: Node<'_>) -> Self {
        let mut found = Self::default();
        if patch.is_map() {
            found.gather(patch, &mut Vec::new());
        }
        for operation in patch.elements() {
            let pointer = operation.get("path").and_then(Node::scalar).unwrap_or_default();
            if let Some(value) = operation.get("value") {
                found.gather(value, &mut pointer_steps(pointer));
            }
        }
        found
    }

    fn gather(&mut self, node: Node<'_>, keys: &mut Vec<String>) {
        if let Some((text, quote)) = node.scalar().filter(|text| has_placeholder(text)).zip(node.quote()) {
            self.0.insert(place(keys, text), quote);
        }
        node.elements().for_each(|element| self.gather(element, keys));
        for (key, value) in node.entries() {
            keys.push(key.to_owned());
            self.gather(value, keys);
            keys.pop();
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What a later patch says of a place wins.
    pub(super) fn extend(&mut self, later: &Self) {
        self.0.extend(later.0.clone());
    }

    /// Those that `resource` has, by JSON Pointer.
    pub(super) fn found_in(&self, resource: &Value) -> Vec<(String, Quote)> {
        let mut found = Vec::new();
        if !self.is_empty() {
            self.find(resource, KindSchema::of(resource).root(), &mut Vec::new(), &mut found);
        }
        found
    }

    fn find(&self, value: &Value, schema: Schema<'_>, steps: &mut Vec<String>, found: &mut Vec<(String, Quote)>) {
        let mut descend = |step: String, child: &Value, schema: Schema<'_>| {
            steps.push(step);
            self.find(child, schema, steps, found);
            steps.pop();
        };
        match value {
            // In JSON and inside `{ }` there is no way around quotes, and a number's field would refuse a string.
            Value::String(text) if has_placeholder(text) && takes_any_string(schema) => {
                if let Some(quote) = self.0.get(&place(steps, text)) {
                    found.push((steps.iter().map(|step| pointer_step(step)).collect(), *quote));
                }
            }
            Value::Array(list) => {
                for (position, element) in list.iter().enumerate() {
                    descend(position.to_string(), element, schema.element());
                }
            }
            Value::Object(map) => {
                let schema = schema.recognising(map);
                map.iter().for_each(|(key, value)| descend(key.clone(), value, schema.field(key)));
            }
            _ => {}
        }
    }
}

fn takes_any_string(schema: Schema<'_>) -> bool {
    matches!(schema.value_type(), ValueType::String | ValueType::Quantity | ValueType::Any)
}

fn place(keys: &[String], text: &str) -> Place {
    let picks_element =
        |step: &str| matches!(step, "-" | "*") || step.starts_with('[') || step.parse::<isize>().is_ok();
    (keys.iter().filter(|key| !picks_element(key)).cloned().collect(), text.to_owned())
}
