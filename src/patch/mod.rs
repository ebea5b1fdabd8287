//! The Patch kind: kustomize's `patches:`, merged as their authors meant.
//!
//! `function` loads a config into entries, an `entry` finds its resources, and each `document` of it applies through
//! one of the engines: `strategic`, `json`, or `embedded` for the text inside a field.

mod config;
mod document;
mod embedded;
mod entry;
pub(crate) mod flag_intent;
mod function;
mod identity;
pub(crate) mod json;
mod scalars;
mod shadowed_data;
pub(crate) mod strategic;
pub(crate) mod strategic_diff;
mod text;

pub(crate) use self::config::{Options, PatchType};
pub(crate) use self::document::{PatchDocument, Role, Subject};
pub(crate) use self::embedded::is_restored_in_text;
pub(crate) use self::function::KIND;
