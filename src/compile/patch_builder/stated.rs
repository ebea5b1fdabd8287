//! What an edit's author wrote of each place in a resource.

use serde_json::{Map, Value};

use crate::patch::json::{EVERY_ELEMENT, Pointer, selector};
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{ListRule, Schema};
use crate::value::scalar_text;

/// A patch as its author wrote it, and how it was applied. The default states nothing, as an edit of flags does.
#[derive(Default)]
pub(crate) struct Intent {
    /// A strategic or merge patch, without the resource's identity.
    pub(super) fields: Option<Value>,
    /// The steps of each operation of a JSON Patch, and the value that it sets. None removes.
    operations: Vec<(Vec<String>, Option<Value>)>,
    /// `type: merge`
    pub(crate) replaces_lists: bool,
    /// `args: merge`
    pub(crate) merges_flags: bool,
    /// `order: kustomize`
    pub(crate) puts_listed_first: bool,
    /// A `missingContainer` other than `add`
    pub(crate) adds_no_containers: bool,
}

impl Intent {
    pub(crate) fn of_patch(patch: Value) -> Self {
        match patch {
            Value::Array(operations) => {
                Self { operations: operations.iter().filter_map(setting).collect(), ..Self::default() }
            }
            Value::Object(fields) => Self { fields: Some(without_identity(fields).into()), ..Self::default() },
            _ => Self::default(),
        }
    }
}

fn setting(operation: &Value) -> Option<(Vec<String>, Option<Value>)> {
    let steps = Pointer::parse(operation.get("path")?.as_str()?).ok()?.steps;
    match operation.get("op")?.as_str()? {
        "add" | "replace" => Some((steps, Some(operation.get("value")?.clone()))),
        "remove" => Some((steps, None)),
        _ => None,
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

#[derive(Clone, Copy)]
enum Part<'a> {
    Merged(&'a Value),
    /// The steps that are left of a pointer, and what holds at their end.
    Pointed(&'a [String], End<'a>),
}

#[derive(Clone, Copy, PartialEq)]
enum End<'a> {
    Set(&'a Value),
    Removed,
    FoundRight,
}

/// The parts of an intent that speak of one place. It is walked in step with the value.
#[derive(Clone)]
pub(super) struct Stated<'a> {
    pub(super) intent: &'a Intent,
    parts: Vec<Part<'a>>,
}

impl<'a> Stated<'a> {
    pub(super) fn of(intent: &'a Intent, found_right: &'a [Vec<String>]) -> Self {
        let mut parts: Vec<_> = intent.fields.iter().map(Part::Merged).collect();
        for (steps, value) in &intent.operations {
            parts.push(Part::Pointed(steps, value.as_ref().map_or(End::Removed, End::Set)));
        }
        parts.extend(found_right.iter().map(|steps| Part::Pointed(steps, End::FoundRight)));
        Self { intent, parts }
    }

    /// One part of a strategic or merge patch.
    pub(super) fn merged(intent: &'a Intent, part: &'a Value) -> Self {
        Self { intent, parts: vec![Part::Merged(part)] }
    }

    pub(super) fn field(&self, key: &str) -> Self {
        self.step(|map| map.get(key).into_iter().collect(), |step| step == key)
    }

    /// `keys` are pointers to the fields that tell this list's elements apart.
    pub(super) fn element(&self, index: usize, element: &Value, keys: &[String]) -> Self {
        let shares = |listed: &Value, key: &str| {
            let text = listed.pointer(key).and_then(scalar_text);
            text.is_some() && text == element.pointer(key).and_then(scalar_text)
        };
        // A port is also found by its name.
        let is_meant = |listed: &&Value| {
            listed["name"] == EVERY_ELEMENT
                || shares(listed, "/name")
                || keys.first().is_some_and(|key| shares(listed, key))
        };
        let selects = |step: &str| {
            let (key, value) = selector(step)?;
            Some(scalar_text(element.get(key)?)? == value)
        };
        self.step(
            |list| list.as_array().into_iter().flatten().filter(is_meant).collect(),
            |step| step == EVERY_ELEMENT || step.parse() == Ok(index) || selects(step) == Some(true),
        )
    }

    fn step(&self, children: impl Fn(&'a Value) -> Vec<&'a Value>, leads_here: impl Fn(&str) -> bool) -> Self {
        let mut parts = Vec::new();
        for part in &self.parts {
            match *part {
                Part::Merged(value) => parts.extend(children(value).into_iter().map(Part::Merged)),
                Part::Pointed([step, rest @ ..], end) if leads_here(step) => parts.push(Part::Pointed(rest, end)),
                Part::Pointed(..) => {}
            }
        }
        Self { intent: self.intent, parts }
    }

    pub(super) fn is_silent(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether the place gets `new` whatever the base has there.
    pub(super) fn sets(&self, new: &Value, schema: Schema<'_>) -> bool {
        self.parts.iter().any(|part| match *part {
            Part::Pointed(steps, end) => steps.is_empty() && end == End::Set(new),
            // After a delete, what is there was added again.
            Part::Merged(Value::Object(fields)) => {
                fields.get(PATCH_DIRECTIVE).is_some_and(|directive| directive != "merge")
            }
            Part::Merged(written @ Value::Array(elements)) => {
                let is_atomic = schema.list_rule() == ListRule::Atomic && !self.intent.merges_flags;
                elements.iter().any(replaces_its_list) || (written == new && (is_atomic || self.intent.replaces_lists))
            }
            // In a string field, `1.10` and `yes` have become strings with those spellings.
            Part::Merged(Value::Number(_) | Value::Bool(_)) => scalar_text(new).is_some(),
            Part::Merged(written) => scalar_text(written).is_some_and(|text| Some(text) == scalar_text(new)),
        })
    }

    pub(super) fn removes(&self) -> bool {
        self.parts.iter().any(|part| match *part {
            Part::Merged(written) => written.is_null() || written[PATCH_DIRECTIVE] == "delete",
            Part::Pointed(steps, end) => steps.is_empty() && end == End::Removed,
        })
    }

    /// The keys of a map that are to be absent.
    pub(super) fn removed_keys(&self) -> Vec<&'a str> {
        let mut keys = Vec::new();
        for part in &self.parts {
            match *part {
                Part::Merged(Value::Object(fields)) => keys.extend(fields.keys().map(String::as_str)),
                Part::Pointed([key], _) => keys.push(key),
                _ => {}
            }
        }
        keys.sort_unstable();
        keys.dedup();
        keys.retain(|key| self.field(key).removes());
        keys
    }

    /// Whether the result rests on all that the base has here.
    pub(super) fn rests_on_all(&self) -> bool {
        self.parts.iter().any(|part| match *part {
            Part::Merged(written) => written.get("$retainKeys").is_some(),
            Part::Pointed(steps, end) => steps.is_empty() && end == End::FoundRight,
        })
    }

    /// What a JSON Patch adds at the end of a list, whatever that holds.
    pub(super) fn appended(&self) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(|part| match *part {
            Part::Pointed([step], End::Set(value)) if step == "-" => Some(value),
            _ => None,
        })
    }
}

fn replaces_its_list(element: &Value) -> bool {
    element[PATCH_DIRECTIVE] == "replace" && element.as_object().is_some_and(|fields| fields.len() == 1)
}
