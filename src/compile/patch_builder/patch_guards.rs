//! The guards under which kustomize may apply a patch by itself.

use serde_json::Value;

use super::repeats::RepeatSearch;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PatchGuards {
    /// Without these, kustomize's result could come to differ from ours.
    pub(crate) before: Vec<Value>,
    /// It runs between `before` and the patch.
    pub(crate) repeats: RepeatSearch,
    pub(crate) after: Vec<Value>,
    /// These only notice a change that is likely a mistake, so they may be left out.
    pub(crate) optional: Vec<Value>,
}
