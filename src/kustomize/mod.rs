//! Kustomization files, who uses whom, and builds of them in a private copy.
//!
//! The user's files are reached through [`Disk`], and the temporary folder and kustomize itself through [`Scratch`].

mod build;
mod comparison;
mod copy;
mod flags;
mod graph;
mod keys;
mod kustomization;
mod layout;
mod machine;
mod many;
mod named;
mod patch_entry;
pub(crate) mod stock;

pub(crate) use build::{Build, CAPTURE_KIND, CAPTURE_SCRIPT, CAPTURE_VARIABLE, capture_point, resources_in};
pub(crate) use comparison::{Comparison, Difference};
pub(crate) use copy::PrivateCopy;
pub(crate) use flags::Flags;
pub(crate) use graph::{Graph, folders_below, holds_kustomization};
pub(crate) use keys::{field, spellings};
pub(crate) use kustomization::{FILE_NAMES, Kustomization, file_names_in, is_named_as_kustomization};
pub(crate) use machine::{Disk, File, Files, Progress, Ran, Scratch};
pub(crate) use many::build_each;
pub(crate) use named::{may_name_any, named_paths};
pub(crate) use patch_entry::{JSON_6902, PATCH_LISTS, PatchEntry};
