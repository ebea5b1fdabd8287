//! What a config said about a program's flags by name, which the edited resource does not show.

use std::collections::HashSet;

/// Each set holds names of flags.
#[derive(Clone, Default)]
pub(crate) struct FlagIntent {
    /// Given whole, so that what they had before is meant to go.
    pub(crate) set: HashSet<String>,
    /// Given further items, so that the start of their lists stays kubeadm's.
    pub(crate) extended: HashSet<String>,
    pub(crate) removed: HashSet<String>,
    /// Whether single words were taken out by their position, which may have been any flag's.
    pub(crate) removes_by_position: bool,
}
