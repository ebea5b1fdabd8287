//! The files of an export: their names and their text. A later export reads both, so this is a stored format.

use serde_json::Value;

use super::plan::PatchPlan;
use crate::kubeadm::patches::file_name::type_name;
use crate::kubeadm::patches::{PatchTarget, seal};
use crate::patch::PatchType;
use crate::yaml;

/// What follows the target in the name of a file that `--keep` added.
const LATER: &str = "1_";

const HEADER: &str = "\
# Written by `krm-patch kubeadm export`. Export again to change it: once edited, it is no longer replaced.
";

const DELETES_BY_VALUE: &str = "\
# A flag is deleted by its exact value. If a later kubeadm generates another value, export again from its files.
";

/// A file in a patches folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StoredFile {
    /// The path relative to the folder.
    pub(crate) path: String,
    pub(crate) text: String,
}

impl StoredFile {
    /// The files of a target's first export are numbered 0 and 1. Those that `--keep` adds come in later rounds.
    pub(super) fn of_plan(plan: &PatchPlan, target: PatchTarget, round: usize) -> Result<Vec<Self>, yaml::Error> {
        let patches = [(&plan.strategic, PatchType::Strategic), (&plan.json, PatchType::Json)];
        let files = patches.into_iter().enumerate().filter_map(|(order, (patch, patch_type))| {
            // kubeadm applies them in byte order, in which `1_` follows `1+`.
            let number = if round == 0 { order.to_string() } else { format!("{LATER}{round:03}-{order}") };
            Some(Self::sealed(format!("{target}{number}+{}.yaml", type_name(patch_type)), patch.as_ref()?))
        });
        files.collect()
    }

    /// The number of the export that wrote this file: 0 for the first, and one more for each `--keep`.
    pub(super) fn round(&self, target: PatchTarget) -> usize {
        let number = self.path.strip_prefix(&format!("{target}{LATER}")).and_then(|rest| rest.split_once('-'));
        number.and_then(|(round, _)| round.parse().ok()).unwrap_or_default()
    }

    /// Makes a file whose last line is the seal. That line also keeps a final block scalar's line break, which kubeadm would trim.
    fn sealed(path: String, patch: &Value) -> Result<Self, yaml::Error> {
        let body = yaml::to_text(patch)?;
        let note = if body.contains("$deleteFromPrimitiveList/") { DELETES_BY_VALUE } else { "" };
        Ok(Self { text: seal::sealed(&path, &format!("{HEADER}{note}{body}")), path })
    }

    pub(super) fn is_ours(&self) -> bool {
        seal::is_intact(&self.path, &self.text)
    }
}
