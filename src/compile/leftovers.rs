//! The configs that a build runs from anywhere but a file in `transformers:`. They would still need the plugin.

use super::sources::{documents, is_config, read_configs};
use crate::diagnostics::{Finding, Rule};
use crate::krm::Document;
use crate::kustomize::{Disk, Graph, Kustomization};

const MOVE_IT: &str = "put the config in a file that `transformers:` names";

pub(super) fn misplaced(kustomization: &Kustomization, graph: &Graph, disk: &dyn Disk) -> Vec<Finding> {
    let mut findings = Vec::new();
    for list in ["transformers", "validators", "generators"] {
        for entry in kustomization.list(list).unwrap_or_default() {
            let place = if is_inline_config(&entry) {
                "inline"
            } else if is_folder_of_configs(&entry, kustomization, graph, disk) {
                "built by a kustomization"
            } else if list != "transformers" && is_config_file(&entry, kustomization, disk) {
                &format!("in {list}")
            } else {
                continue;
            };
            let message = format!("a config that is {place} cannot be compiled");
            findings.push(entry.error(Rule::NotCompilable, message).help(MOVE_IT));
        }
    }
    findings
}

/// The entries of `transformers:` that name a config and not its compiled file.
pub(super) fn uncompiled(kustomization: &Kustomization, disk: &dyn Disk) -> Vec<Document> {
    let mut entries = kustomization.list("transformers").unwrap_or_default();
    entries.retain(|entry| is_config_file(entry, kustomization, disk));
    entries
}

fn is_inline_config(entry: &Document) -> bool {
    entry.parse_inline("").is_ok_and(|input| documents(&input).iter().any(is_config))
}

fn is_config_file(entry: &Document, kustomization: &Kustomization, disk: &dyn Disk) -> bool {
    entry.text(&[]).is_some_and(|path| matches!(read_configs(&kustomization.folder.join(path), disk), Ok(Some(_))))
}

fn is_folder_of_configs(entry: &Document, kustomization: &Kustomization, graph: &Graph, disk: &dyn Disk) -> bool {
    let Some(folder) = entry.text(&[]).and_then(|path| disk.real_path(&kustomization.folder.join(path))) else {
        return false;
    };
    graph.layers(&folder).into_iter().any(|layer| {
        layer.list("resources").unwrap_or_default().iter().any(|resource| is_config_file(resource, layer, disk))
    })
}
