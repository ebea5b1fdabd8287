//! The environment variables, which stand in for flags where we run as a plugin.

use std::env;
use std::path::PathBuf;

use clap::ValueEnum;

use super::arguments::LoadRestrictor;

pub(super) const LOG: &str = "KRM_PATCH_LOG";
pub(super) const EXPLAIN: &str = "KRM_PATCH_EXPLAIN";
pub(super) const NO_COLOUR: &str = "NO_COLOR";
pub(super) const LOAD_RESTRICTOR: &str = "KRM_PATCH_LOAD_RESTRICTOR";

/// An empty variable counts as unset.
pub(super) fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Whether explanations are asked for, or turned off.
pub(super) fn explain() -> Option<bool> {
    match env::var(EXPLAIN).ok()?.as_str() {
        "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => None,
    }
}

/// A value that is not understood lifts nothing.
pub(super) fn load_restrictor() -> LoadRestrictor {
    let value = env::var(LOAD_RESTRICTOR).unwrap_or_default();
    LoadRestrictor::from_str(&value, false).unwrap_or_default()
}
