//! What each kind of step in a build writes, and from which lines.
//!
//! Stock kustomize has made every value that is compared here. These models only say which line a value came from, and
//! a line counts only if it has the value that the build has.

pub(super) mod configs;
mod flags;
pub(super) mod generators;
pub(super) mod images;
pub(super) mod merge;
pub(super) mod operations;
pub(super) mod replacements;
pub(super) mod settings;
