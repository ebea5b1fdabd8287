//! Decides what a patch's plain scalars mean, by the type of the field that each is for.
//!
//! A value has forgotten that it was spelled `1.10` or `on`, so this reads the patch's text beside it.

use serde_json::Value;

use super::strategic::{directed_list, looks_like_directive};
use crate::schema::{KindSchema, Schema, ValueType};
use crate::value::{field_of, spelled};
use crate::yaml::{Dialect, Node};

/// `base` is what the resource has at the same place, or at a like one in a list.
pub(super) fn type_by_field(patch: &mut Value, written: Node<'_>, base: &Value, schema: Schema<'_>) {
    match patch {
        Value::Object(fields) => {
            let schema = base.as_object().map_or(schema, |base| schema.recognising(base)).recognising(fields);
            for (key, written) in written.entries() {
                let name = directed_list(key).unwrap_or(key);
                if let Some(field) = fields.get_mut(key).filter(|_| !looks_like_directive(name)) {
                    type_by_field(field, written, field_of(base, name), schema.field(name));
                }
            }
        }
        Value::Array(elements) => {
            let like = Some(&base[0]).filter(|first| first.is_object()).unwrap_or(&Value::Null);
            for (element, written) in elements.iter_mut().zip(written.elements()) {
                type_by_field(element, written, like, schema.element());
            }
        }
        Value::Null => {}
        scalar => {
            let boolean = || written.to_value(Dialect::Kubectl).ok().filter(Value::is_boolean);
            let is_bare_word = spelled::bare_text(scalar).is_some_and(|text| !spelled::starts_with_placeholder(text));
            let typed = match schema.value_type() {
                ValueType::String if !scalar.is_string() || is_bare_word => written.scalar().map(Value::from),
                ValueType::Boolean => boolean(),
                // Without a schema, what the field holds now is the only sign of its type.
                ValueType::Any if base.is_boolean() => boolean(),
                _ => None,
            };
            if let Some(typed) = typed {
                *scalar = typed;
            }
        }
    }
}

/// A JSON Patch is literal, except that kustomize makes every annotation a string, which its users count on.
pub(super) fn annotations_as_strings(operations: &mut [Value], written: Node<'_>) {
    let any_resource = KindSchema::new("v1", "ConfigMap");
    let annotations = any_resource.root().field("metadata").field("annotations");
    for (operation, written) in operations.iter_mut().zip(written.elements()) {
        let schema = match operation["path"].as_str().and_then(|path| path.strip_prefix("/metadata/annotations")) {
            Some("") => annotations,
            Some(key) if key.starts_with('/') => annotations.field(key),
            _ => continue,
        };
        if let Some((value, written)) = operation.get_mut("value").zip(written.get("value")) {
            type_by_field(value, written, &Value::Null, schema);
        }
    }
}
