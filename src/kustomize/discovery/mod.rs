//! Finds a repository's deployments.
//!
//! `files` reads the Flux and Argo CD objects in a checkout, and `search` builds what holds them, since overlays and parents
//! patch them. `request` says what an object asks to have built, `sources` whether that is in this repository, and `origin`
//! where each of its settings is written. `repository` keeps what concerns the paths that the user named.

mod application_set;
mod files;
mod focus;
mod not_judged;
mod origin;
mod repository;
mod request;
mod search;
mod sources;

pub(crate) use self::not_judged::NotJudged;
pub(super) use self::repository::Extent;
pub(crate) use self::repository::{FolderDeployments, Repository};
pub(super) use self::search::Explorer;
