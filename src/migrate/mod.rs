//! Moves kustomizations' patches into Components that run Patch.
//!
//! Everything is planned in memory and built in private copies. Nothing here writes to the user's folder.

mod block_ending;
mod component;
mod generators;
mod harm;
mod layer;
mod migration;
mod planner;
mod rehearsal;
mod rewrite;
mod trial;

pub(crate) use self::layer::PatchedLayer;
pub(crate) use self::migration::{Migration, unused_files};
pub(crate) use self::planner::{MigrationPlan, plan};
pub(crate) use self::trial::{Trial, TrialVerdict};
