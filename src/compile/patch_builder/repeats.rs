//! The guard against a base that comes to repeat a variable or a host alias that a strategic patch sets.
//!
//! kustomize's merge patches the first of the two, and then keeps only the last. So the first gets a mark before the
//! merge, and the build fails if that mark is gone after it.

use serde_json::{Map, Value};

use super::guards::{REMEDY, exists, join, remove};
use crate::schema::CONTAINER_LISTS;

/// The API server refuses a key twice in these lists and among containers, or else the two say the same.
const NEVER_REPEATED: [&str; 3] = ["volumes", "volumeMounts", "imagePullSecrets"];

pub(crate) const GUARD_MARKS: &str = "Guard: marks what is set below. If the base repeats a name, \
    kustomize's merge loses both the mark and the new value.";

/// Whether a list of this name needs a guard against a repeated key.
pub(super) fn may_repeat(list: &str) -> bool {
    !NEVER_REPEATED.contains(&list) && !CONTAINER_LISTS.contains(&list)
}

/// The way to a place by keys, as a ValueAddTransformer reads it. That takes the first element with a key, and makes
/// one if there is none. Each step ends in a slash.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MarkPath(String);

impl MarkPath {
    pub(super) fn field(&self, key: &str) -> Self {
        Self(format!("{}{}/", self.0, key.replace('/', r"\/")))
    }

    pub(super) fn element(&self, key: &str, name: &Value) -> Option<Self> {
        let name = name.as_str().filter(|name| !name.is_empty() && !name.contains('\\'))?;
        Some(self.field(&format!("[{key}={name}]")))
    }

    /// The field that marks the map at this place.
    pub(crate) fn field_path(&self) -> String {
        format!("{}{REMEDY}", self.0)
    }

    /// A mark here lets a target find the resource.
    pub(super) fn annotations() -> Self {
        Self::default().field("metadata").field("annotations")
    }
}

/// Takes the mark from the map at `pointer`, and fails if it has none.
pub(crate) fn unmark(pointer: &str) -> Value {
    remove(&join(pointer, REMEDY))
}

/// Fails if the last marked element has only its key. An element that a mark has made stays so, at the end of its list,
/// once an edit has taken it out of the patch. `None` if the patch itself gives it no more.
pub(super) fn is_filled(pointer: &str, written: &Map<String, Value>, key: &str) -> Option<Value> {
    let (field, _) = written.iter().find(|(field, value)| *field != key && !value.is_null())?;
    Some(exists(&join(pointer, field)))
}
