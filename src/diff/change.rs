//! One thing that differs between two builds of a deployment.

use serde_json::Value;

use crate::diagnostics::Location;
use crate::krm::Identity;

pub(crate) struct Change {
    /// A generated resource that is on both sides has no hash in this name.
    pub(crate) resource: Identity,
    /// As findings write it, with a flag as `args[--v]`. `None` for a resource that comes or goes.
    pub(crate) field: Option<String>,
    pub(crate) kind: ChangeKind,
    /// As they may be shown, so without a Secret's values.
    pub(crate) old: Option<Value>,
    pub(crate) new: Option<Value>,
    pub(crate) cause: Option<CausingLine>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    /// A list's entry has its index in the new list.
    Added {
        index: Option<usize>,
    },
    Removed,
    Changed,
    /// With the names of the entries that both lists have, in each list's order.
    Reordered {
        old: Vec<String>,
        new: Vec<String>,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct CausingLine {
    pub(crate) location: Location,
    /// Whether the line counts in the earlier version of a file that has changed since.
    pub(crate) is_old: bool,
}

impl ChangeKind {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Added { .. } => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Reordered { .. } => "reordered",
        }
    }
}
