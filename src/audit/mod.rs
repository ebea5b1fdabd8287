//! Finds what stock kustomize does to a repository's patches that their authors did not mean.
//!
//! `survey` says what to build, and `site` builds it in a private copy, with the capture points of each `layer`. `steps`
//! replays each patch with our engine. `judge` holds what Check and `merge` find to a patch's line, and `fix` tries the
//! mends out. Nothing here writes to the user's folder.

mod blame;
mod draft;
mod entry;
mod examination;
mod fix;
mod hosts;
mod judge;
mod layer;
mod mend;
mod merge;
mod origin;
mod rewrite;
mod run;
mod site;
mod steps;
mod survey;
mod symptom;
mod usage;
mod values;

pub(crate) use self::run::{Audit, Fixed};
