//! `krm-patch check`: Check without a config.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::Result;

use super::manifests::{Manifest, read_each, read_manifests, resources_of};
use super::{arguments, disk};
use crate::diagnostics::{Finding, Location, Report, Rule, Severity};
use crate::function::Declarations;
use crate::pipeline::Pipeline;

pub(super) fn check(arguments: &arguments::Check, report: &mut Report) -> Result<()> {
    let declarations = declarations_of(&arguments.cluster, report);
    let outcomes = read_input(arguments, report);
    let is_all_read = outcomes.iter().all(Option::is_some);
    let (kustomizations, manifests): (Vec<_>, Vec<_>) =
        outcomes.into_iter().flatten().partition(Manifest::is_kustomization);
    if let Some(first) = kustomizations.first() {
        let unbuilt = Finding::new(Severity::Advice, Rule::InvalidInput, "check does not build a kustomization");
        let hint = "run `krm-patch audit` on its folder, or `kustomize build | krm-patch check`";
        report.add(unbuilt.help(hint).at(Location::of_file(first.input.name())));
    }

    let mut resources = resources_of(&manifests);
    let count = resources.iter().count();
    report.note_looked_at("resource", count);
    report.note_looked_at("file", manifests.len());
    if count == 0 && is_all_read && !arguments.allow_empty {
        let hint = "see whether the command that made it failed, or pass --allow-empty";
        report.add(Finding::error(Rule::InvalidInput, "the input has no resource").help(hint));
    }
    Pipeline::of_check_by(declarations).apply(&mut resources, report);
    Ok(())
}

pub(super) fn declarations_of(cluster: &arguments::Cluster, report: &mut Report) -> Declarations {
    let mut declarations = Declarations::default();
    declarations.releases = cluster.kubernetes_version.unwrap_or_default();
    for path in &cluster.schemas {
        read_schemas(path, &mut declarations, report);
    }
    declarations
}

/// A folder of CRDs may well hold other files too.
fn read_schemas(path: &PathBuf, declarations: &mut Declarations, report: &mut Report) {
    let Some(files) = read_manifests(slice::from_ref(path), &HashSet::new(), report) else { return };
    let documents = files.iter().flat_map(|file| file.input.documents()).collect();
    if report.ok(declarations.add_file(documents)) == Some(false) {
        let message = format!("{} has no CustomResourceDefinition and no OpenAPI v2 definitions", path.display());
        report.add(Finding::error(Rule::Usage, message).help("give --schemas a file or folder that does"));
    }
}

fn read_input(arguments: &arguments::Check, report: &mut Report) -> Vec<Option<Manifest>> {
    let is_empty_folder = |path: &Path| path.is_dir() && disk::manifests_in(path).is_ok_and(|files| files.is_empty());
    let mut paths = arguments.paths.clone();
    paths.retain(|path| !(arguments.allow_empty && is_empty_folder(path)));
    // Without any path, stdin would be read.
    if paths.is_empty() && !arguments.paths.is_empty() {
        Vec::new()
    } else {
        read_each(&paths, &HashSet::new(), report)
    }
}
