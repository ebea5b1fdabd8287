//! Moves kustomizations' patches into Components that run Patch.
//!
//! Everything is planned in memory and built in a private copy. Nothing here writes to the user's folder.

mod builds;
mod component;
mod generators;
mod project;
mod rehearsal;
mod rewrite;

pub(crate) use self::builds::{Builds, Trial, Verdict};
pub(crate) use self::project::{Plan, unused_files};
pub(crate) use self::rehearsal::rehearse;
