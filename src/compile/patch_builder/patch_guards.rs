//! The guards under which kustomize may apply a patch by itself.

use serde_json::Value;

use super::repeats::{MarkPath, unmark};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PatchGuards {
    /// Without these, kustomize's result could come to differ from ours.
    pub(crate) before: Vec<Value>,
    /// These places get a mark between `before` and the patch, which `after` takes away.
    pub(crate) marks: Vec<MarkPath>,
    pub(crate) after: Vec<Value>,
    /// These only notice a change that is likely a mistake, so they may be left out.
    pub(crate) optional: Vec<Value>,
}

impl PatchGuards {
    /// Also marks the resource itself, so that it can be found if `after` does not reach it.
    pub(crate) fn mark_the_resource(&mut self) {
        self.marks.push(MarkPath::annotations());
        self.after.push(unmark("/metadata/annotations"));
    }
}
