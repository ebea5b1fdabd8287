//! What an edit did, and what its author asked for.

use serde_json::{Map, Value};

use crate::kustomize::stock;
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::COMMAND_LINE;
use crate::value::scalar_text;

/// One resource before and after an edit. Both have `metadata.annotations`, as a resource has while kustomize patches it.
pub(crate) struct ResourceChange {
    pub(crate) before: Value,
    pub(crate) after: Value,
    /// The places whose old values decided the result, beyond those that a patch names.
    pub(crate) relies_on: Vec<Reliance>,
}

impl ResourceChange {
    pub(crate) fn new(before: Value, after: Value) -> Self {
        Self { before: with_annotations(before), after: with_annotations(after), relies_on: Vec::new() }
    }

    /// Whether kustomize makes this change of a JSON Patch.
    pub(super) fn is_made_by(&self, operations: &[Value]) -> bool {
        stock::apply_operations(&self.before, operations).is_some_and(|result| self.leads_to(result))
    }

    pub(super) fn leads_to(&self, result: Value) -> bool {
        with_annotations(result) == self.after
    }
}

/// A place that an edit read, such as an embedded text or a command line.
pub(crate) struct Reliance {
    /// The steps of a pointer, which may be `*` or `[name=app]`.
    pub(crate) steps: Vec<String>,
    /// The flags that matter, if the place is a command line whose other flags do not.
    pub(crate) flags: Option<Vec<FlagMention>>,
}

/// A flag as an edit names it: `--v=2`, or `--trace`.
#[derive(Clone)]
pub(crate) struct FlagMention {
    pub(crate) word: String,
    /// Whether the flag gets this value whatever its old one is.
    pub(crate) is_set: bool,
}

#[derive(Default)]
pub(crate) enum WrittenPatch {
    /// The edit is no patch of the resource's fields: it is for flags, or for embedded text.
    #[default]
    None,
    /// A strategic or merge patch, without the resource's identity.
    Fields(Value),
    Operations(Vec<Value>),
}

/// A patch as its author wrote it, and the options that it was applied with.
#[derive(Default)]
pub(crate) struct Intent {
    pub(crate) patch: WrittenPatch,
    /// The entry's options over its config's, and its `type`.
    options: Map<String, Value>,
}

impl Intent {
    pub(crate) fn new(patch: Value, options: Map<String, Value>) -> Self {
        let patch = match patch {
            Value::Array(operations) => WrittenPatch::Operations(operations),
            Value::Object(fields) => WrittenPatch::Fields(without_identity(fields).into()),
            _ => WrittenPatch::None,
        };
        Self { patch, options }
    }

    fn option(&self, name: &str) -> Option<String> {
        self.options.get(name).and_then(scalar_text)
    }

    pub(crate) fn has_option(&self, name: &str, value: &str) -> bool {
        self.option(name).is_some_and(|own| own == value)
    }

    /// Whether the list without a merge key that has this name is taken from the patch, whatever the base has.
    pub(super) fn replaces_list(&self, name: &str) -> bool {
        self.has_option("type", "merge") || self.list_mode(name).is_some_and(|mode| mode == "replace")
    }

    pub(super) fn merges_list(&self, name: &str) -> bool {
        self.list_mode(name).is_some_and(|mode| mode == "merge")
    }

    fn list_mode(&self, name: &str) -> Option<String> {
        self.option("args").filter(|_| COMMAND_LINE.contains(&name)).or_else(|| self.option("lists"))
    }

    pub(super) fn puts_listed_first(&self) -> bool {
        self.has_option("order", "kustomize")
    }

    pub(super) fn adds_containers(&self) -> bool {
        self.option("missingContainer").is_none_or(|choice| choice == "add")
    }

    pub(super) fn moves_or_deletes_elements(&self) -> bool {
        self.puts_listed_first() || matches!(&self.patch, WrittenPatch::Fields(fields) if deletes_an_element(fields))
    }

    /// Whether a directive such as `$patch: replace` stands on the resource itself, or on its metadata.
    pub(super) fn replaces_the_resource(&self) -> bool {
        let WrittenPatch::Fields(fields) = &self.patch else { return false };
        let frames = [fields, &fields["metadata"], &fields["metadata"]["annotations"]];
        frames.iter().any(|map| map.get(PATCH_DIRECTIVE).is_some() || map.get("$retainKeys").is_some())
    }
}

fn deletes_an_element(patch: &Value) -> bool {
    match patch {
        Value::Object(fields) => fields.values().any(deletes_an_element),
        Value::Array(elements) => elements.iter().any(|it| it[PATCH_DIRECTIVE] == "delete" || deletes_an_element(it)),
        _ => false,
    }
}

fn without_identity(mut fields: Map<String, Value>) -> Map<String, Value> {
    fields.retain(|key, _| key != "apiVersion" && key != "kind");
    if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
        metadata.retain(|key, _| key != "name" && key != "namespace");
        if metadata.is_empty() {
            fields.shift_remove("metadata");
        }
    }
    fields
}

/// kustomize keeps its own notes in the annotations, and makes a string of each value there.
fn with_annotations(mut resource: Value) -> Value {
    if let Some(Value::Object(metadata)) = resource.get_mut("metadata") {
        match metadata.entry("annotations").or_insert(Value::Null) {
            Value::Object(annotations) => {
                for value in annotations.values_mut().filter(|value| value.is_number() || value.is_boolean()) {
                    *value = value.to_string().into();
                }
            }
            absent => *absent = Map::new().into(),
        }
    }
    resource
}
