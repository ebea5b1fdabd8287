//! `run --patch`: the Patch config that the flags stand for.

use std::path::Path;

use serde_json::{Value, json};

use super::arguments::PatchFlags;
use super::disk;
use super::errors::finding_of;
use crate::diagnostics::{Finding, Rule};
use crate::function::Folder;
use crate::krm::API_VERSION;

/// A config with one entry, for the patch file at `path`.
pub(super) fn config_for(path: &str, flags: &PatchFlags) -> Value {
    let mut entry = json!({"path": path});
    if let Some(target) = &flags.target {
        entry["target"] = match target.split_once('/') {
            Some((kind, name)) => json!({"kind": kind, "name": name}),
            None => json!({"kind": target}),
        };
    }
    json!({"apiVersion": API_VERSION, "kind": "Patch", "options": {"lists": flags.lists}, "patches": [entry]})
}

/// The files that users name themselves, which may be anywhere, and may be pipes.
pub(super) struct NamedFiles;

impl Folder for NamedFiles {
    fn read(&self, path: &str) -> Result<String, Finding> {
        if disk::looks_like_yaml(path) && !Path::new(path).exists() {
            let refusal = Finding::error(Rule::FileAccess, "found YAML text where a file's path should be");
            return Err(refusal.help("save the patch in a file, and name that"));
        }
        disk::read_file(Path::new(path)).map_err(finding_of)
    }

    fn list(&self, path: &str) -> Result<Vec<String>, Finding> {
        Err(Finding::error(Rule::FileAccess, format!("{path} is not a patch file")))
    }
}
