//! Kustomizations, the deployments that build them, and those builds.
//!
//! A [`Session`] finds a [`Repository`]'s [`Deployment`]s and builds each in a [`Workspace`], which is a private copy. What
//! a command wants to write is a [`ChangeSet`], and can be built before it is written.
//!
//! The user's files are reached through [`Disk`], and the temporary folder and kustomize itself through [`Scratch`].

mod build;
pub(crate) mod capture;
mod changes;
mod comparison;
pub(crate) mod compiled;
mod deployment;
mod discovery;
mod failure;
mod flags;
mod graph;
mod keys;
mod kustomization;
mod layout;
mod machine;
mod named;
mod overlay;
mod patch_entry;
mod plan;
mod plugin_finding;
mod plugins;
mod public_text;
mod session;
mod since;
pub(crate) mod stock;
mod workspace;

pub(crate) use build::{Build, resources_in};
pub(crate) use capture::{CAPTURE_KIND, CAPTURE_SCRIPT, CAPTURE_VARIABLE, capture_point};
pub(crate) use changes::{ChangeSet, FileChange};
pub(crate) use comparison::{Comparison, Difference};
pub(crate) use deployment::{AddedPatch, Deployment};
pub(crate) use discovery::{NotJudged, Repository};
pub(crate) use flags::Flags;
pub(crate) use graph::{Graph, folders_below, holds_kustomization};
pub(crate) use keys::{field, spellings};
pub(crate) use kustomization::{FILE_NAMES, Kustomization, file_names_in, is_named_as_kustomization, location_of};
pub(crate) use machine::{Disk, File, Files, Progress, Ran, Scratch, Storage};
pub(crate) use named::{may_name_any, named_paths};
pub(crate) use patch_entry::{JSON_6902, PATCH_LISTS, PatchEntry};
pub(crate) use plugin_finding::PluginFinding;
pub(crate) use public_text::{PublicText, files_read, secret_words_among};
pub(crate) use session::{KeptBuilds, Session};
pub(crate) use since::{ChangedDeployments, DeploymentPair, EarlierFiles};
pub(crate) use workspace::{BuildLayer, Workspace};
