//! Moves kustomizations' patches into Components that run Patch.
//!
//! Everything is planned in memory and built in a private copy. Nothing here writes to the user's folder.

mod component;
mod generators;
mod migration;
mod rehearsal;
mod rewrite;
mod trial;

pub(crate) use self::migration::{Migration, unused_files};
pub(crate) use self::rehearsal::rehearse;
pub(crate) use self::trial::{Trial, TrialVerdict, try_out};
