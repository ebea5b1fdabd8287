//! The operations of a JSON Patch, read from a value.

use serde_json::{Map, Value};

use super::pointer::Pointer;
use crate::diagnostics::{Message, Remarks, Rule, type_name};
use crate::limits::JSON_PATCH_OPERATIONS;
use crate::value::Segment;
use crate::value::field_mask::FieldMask;

#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub(super) path: Pointer,
    pub(super) action: Action,
    /// Whether its `value` is null beside keys that no operation has, as when a map is indented too little.
    pub(super) has_slipped_value: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Add(Value),
    Remove,
    Replace(Value),
    Move { from: Pointer },
    Copy { from: Pointer },
    Test(Value),
}

impl Operation {
    /// What a whole patch can change.
    pub(crate) fn field_mask_of_all(operations: &[Self]) -> FieldMask {
        let mut mask = FieldMask::nothing();
        for Self { path, action, .. } in operations {
            mask.add(path.steps.iter().map(String::as_str));
            if let Action::Move { from } = action {
                mask.add(from.steps.iter().map(String::as_str));
            }
        }
        mask
    }

    /// Reads a whole patch. A remark's path is a place in the patch.
    pub(crate) fn parse_all(patch: &[Value], remarks: &mut Remarks) -> Vec<Self> {
        if patch.len() > JSON_PATCH_OPERATIONS {
            let count = patch.len();
            let message =
                format!("the JSON Patch has {count} operations, over the limit of {JSON_PATCH_OPERATIONS} operations");
            remarks.error(Rule::Limit, message).help("split it");
            return Vec::new();
        }
        let parsed = patch.iter().enumerate().filter_map(|(index, written)| {
            remarks.within(|| Segment::Index(index), |remarks| remarks.ok(Rule::InvalidPatch, Self::parse(written)))
        });
        parsed.collect()
    }

    /// The steps of its path, and of its source if it has one.
    pub(super) fn steps(&self) -> impl Iterator<Item = &str> {
        let source = match &self.action {
            Action::Move { from } | Action::Copy { from } => from.steps.as_slice(),
            _ => &[],
        };
        self.path.steps.iter().chain(source).map(String::as_str)
    }

    /// Whether it writes `key` in the top-level map `map`.
    pub(crate) fn sets(&self, map: &str, key: &str) -> bool {
        match (&self.action, self.path.steps.as_slice()) {
            (Action::Remove | Action::Test(_), _) => false,
            (Action::Add(value) | Action::Replace(value), [only]) => only == map && value.get(key).is_some(),
            (_, steps) => steps == [map, key],
        }
    }

    fn parse(written: &Value) -> Result<Self, Message> {
        if !written.is_object() {
            return Err(format!("an operation must be a map with op and path, but is {}", type_name(written)).into());
        }
        let text = |key: &str| written[key].as_str().ok_or_else(|| format!("the operation needs {key}, as a string"));
        let pointer = |key: &str| Pointer::parse(text(key)?);
        let (op, path) = (text("op")?, pointer("path")?);
        let value = || written.get("value").cloned().ok_or_else(|| format!("{op} {} needs a value", path.written));
        let action = match op {
            "add" => Action::Add(value()?),
            "remove" => Action::Remove,
            "replace" => Action::Replace(value()?),
            "move" => Action::Move { from: pointer("from")? },
            "copy" => Action::Copy { from: pointer("from")? },
            "test" => Action::Test(value()?),
            _ => {
                return Err(Message::new(format!("unknown op {op:?}"), "use add, remove, replace, move, copy or test"));
            }
        };
        let mut keys = written.as_object().into_iter().flat_map(Map::keys);
        let has_slipped_value = matches!(action, Action::Add(Value::Null) | Action::Replace(Value::Null))
            && keys.any(|key| !["op", "path", "from", "value"].contains(&key.as_str()));
        Ok(Self { path, action, has_slipped_value })
    }
}

impl std::fmt::Display for Operation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let path = &self.path.written;
        match &self.action {
            Action::Add(_) => write!(f, "add {path}"),
            Action::Remove => write!(f, "remove {path}"),
            Action::Replace(_) => write!(f, "replace {path}"),
            Action::Move { from } => write!(f, "move {} to {path}", from.written),
            Action::Copy { from } => write!(f, "copy {} to {path}", from.written),
            Action::Test(_) => write!(f, "test {path}"),
        }
    }
}
