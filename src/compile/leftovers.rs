//! The configs that a build runs from anywhere but a file in `transformers:`. They would still need the plugin.

use std::path::PathBuf;

use super::sources::{documents, is_config, read_configs};
use crate::diagnostics::{Finding, Location, Report, Rule, Severity};
use crate::krm::Document;
use crate::kustomize::{Disk, Graph, Kustomization};

const MOVE_IT: &str = "put the config in a file that `transformers:` names";

/// Reports each config that a kustomization in the scope, or one that it uses, will go on running with the plugin.
pub(super) fn report(scope: &[PathBuf], disk: &dyn Disk, report: &mut Report) {
    let graph = Graph::below(scope, disk);
    for (folder, _) in graph.unreadable() {
        let message = "this kustomization cannot be read, so its build is not compared";
        let warning = Finding::new(Severity::Warning, Rule::InvalidKustomization, message);
        report.add(warning.at(Location::of_path(&disk.shown(folder))).help("`krm-patch audit` says what is wrong"));
    }
    for kustomization in graph.all() {
        if scope.iter().any(|top| kustomization.folder.starts_with(top)) {
            report.extend(misplaced(kustomization, &graph, disk));
            continue;
        }
        for entry in uncompiled(kustomization, disk) {
            let message = "this config is outside the paths given, so the builds that use it still need the plugin";
            let warning = Finding::new(Severity::Warning, Rule::NotCompilable, message).at(entry.location());
            report.add(warning.help("compile the whole repository"));
        }
    }
}

fn misplaced(kustomization: &Kustomization, graph: &Graph, disk: &dyn Disk) -> Vec<Finding> {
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
fn uncompiled(kustomization: &Kustomization, disk: &dyn Disk) -> Vec<Document> {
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
