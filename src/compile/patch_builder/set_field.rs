//! The guards on a field that a JSON operation sets, against a base that comes to have a field which rules it out.
//!
//! A JSON Patch drops no rival. We refuse such a result, and kustomize would write both.

use serde_json::{Map, Value};

use super::guards::{has_no_misfits, has_no_rivals, rivals};
use crate::kustomize::stock;
use crate::schema::Schema;
use crate::value::pointer_steps;

pub(super) struct SetField<'a> {
    key: String,
    holder: &'a Map<String, Value>,
    schema: Schema<'a>,
}

impl<'a> SetField<'a> {
    /// The field of `resource` at the operation's path. `None` unless the operation sets a key of a map.
    pub(super) fn of(operation: &Value, resource: &'a Value, root: Schema<'a>) -> Option<Self> {
        ["add", "replace", "copy", "move"].iter().find(|op| operation["op"] == **op)?;
        let steps = pointer_steps(operation["path"].as_str()?);
        let (key, to_holder) = steps.split_last()?;
        let (mut value, mut schema, mut name) = (resource, root, "");
        for step in to_holder {
            (value, schema) = match value {
                Value::Array(list) => (&list[stock::index_in(list.len(), step)?], schema.entry(name)),
                Value::Object(fields) => (fields.get(step)?, schema.recognising(fields).field(step)),
                _ => return None,
            };
            name = step;
        }
        let holder = value.as_object()?;
        Some(Self { key: key.clone(), holder, schema: schema.recognising(holder) })
    }

    pub(super) fn value(&self) -> Option<&'a Value> {
        self.holder.get(&self.key)
    }

    pub(super) fn has_a_rival(&self) -> bool {
        rivals(self.schema, &self.key).iter().any(|rival| self.holder.contains_key(*rival))
    }

    /// `path` is the pointer by which the compiled patch reaches the field.
    pub(super) fn guards(&self, path: &str) -> Vec<Value> {
        let (holder, chosen) = (path.rsplit_once('/').map_or("", |(holder, _)| holder), [self.key.as_str()]);
        let mut guards = has_no_rivals(holder, self.holder, &chosen, &[], self.schema);
        guards.extend(has_no_misfits(holder, self.holder, &chosen, self.schema));
        guards
    }
}
