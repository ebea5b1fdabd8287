//! The manifests that a command's paths stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::disk;
use super::errors::noted;
use crate::diagnostics::{Finding, Report, Rule};
use crate::krm::{Input, Resources};
use crate::kustomize::is_named_as_kustomization;

/// A file or standard input.
pub(super) struct Manifest {
    /// The file's real path, with every link followed.
    pub(super) path: Option<PathBuf>,
    pub(super) input: Input,
}

impl Manifest {
    /// It is no resource, and may have neither kind nor name. Flux's Kustomization is one, whatever its file is called.
    pub(super) fn is_kustomization(&self) -> bool {
        is_named_as_kustomization(self.input.name())
            && self.input.documents().all(|document| document.get("spec").is_none())
    }
}

pub(super) fn resources_of(manifests: &[Manifest]) -> Resources {
    Resources::of_streams(manifests.iter().map(|manifest| manifest.input.clone()))
}

/// Reads each file once, however many paths lead to it. `skipped` are real paths.
pub(super) fn read_manifests(
    paths: &[PathBuf],
    skipped: &HashSet<PathBuf>,
    report: &mut Report,
) -> Option<Vec<Manifest>> {
    read_each(paths, skipped, report).into_iter().collect()
}

/// As `read_manifests`, with nothing in the place of each file or folder that cannot be read.
pub(super) fn read_each(paths: &[PathBuf], skipped: &HashSet<PathBuf>, report: &mut Report) -> Vec<Option<Manifest>> {
    let stdin = [PathBuf::from("-")];
    let mut seen = skipped.clone();
    let mut manifests = Vec::new();
    for path in if paths.is_empty() { &stdin } else { paths } {
        if path == &stdin[0] {
            manifests.push(noted(disk::parse_stdin(), report).map(|input| Manifest { path: None, input }));
            continue;
        }
        let Some(files) = noted(files_at(path), report) else {
            manifests.push(None);
            continue;
        };
        for file in files {
            // A pipe, as from `<(helm template)`, has no real path.
            let real = file.canonicalize().ok();
            if real.as_ref().is_none_or(|real| seen.insert(real.clone())) {
                manifests.push(noted(disk::parse_file(&file), report).map(|input| Manifest { path: real, input }));
            }
        }
    }
    mark_unbuilt(manifests.iter_mut().flatten().collect());
    manifests
}

fn mark_unbuilt(manifests: Vec<&mut Manifest>) {
    let kustomizations = manifests.iter().filter(|manifest| manifest.is_kustomization());
    let folders: HashSet<PathBuf> =
        kustomizations.filter_map(|it| Some(it.path.as_ref()?.parent()?.to_owned())).collect();
    for Manifest { path, input } in manifests {
        if path.iter().flat_map(|path| path.ancestors()).any(|folder| folders.contains(folder)) {
            input.mark_unbuilt();
        }
    }
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let files = disk::manifests_in(path)?;
    if files.is_empty() {
        let refusal =
            Finding::error(Rule::InvalidInput, format!("{} has no .yaml, .yml or .json file", path.display()));
        bail!(refusal.help("name the files themselves"));
    }
    Ok(files)
}
