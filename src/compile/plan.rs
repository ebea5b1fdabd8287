//! The files that compiling, or undoing it, would change.

use std::path::Path;

use serde_json::Value;

use super::sources;
use super::sources::Source;
use crate::diagnostics::{Finding, Location, Rule, Severity};
use crate::kustomize::{ChangeSet, Disk, FileChange, compiled};

pub(super) struct CompiledFile {
    pub(super) text: String,
    /// The entry of `configMapGenerator` that brings its sources into the build.
    pub(super) generator: Option<Value>,
}

#[derive(Default)]
pub(crate) struct CompilePlan {
    /// In an order in which no kustomization ever lists a file that is not there.
    pub(crate) changes: ChangeSet,
    /// What is out of step, for `--check`.
    pub(crate) staleness: Vec<Finding>,
    pub(crate) sources: usize,
    pub(crate) builds: usize,
}

impl CompilePlan {
    /// There is one file for each source.
    pub(super) fn compiling(sources: &[Source], files: &[CompiledFile], disk: &dyn Disk) -> Result<Self, Finding> {
        let mut plan = Self { sources: sources.len(), ..Self::default() };
        for (source, file) in sources.iter().zip(files) {
            let path = disk.shown(&source.compiled);
            let is_current = source.stored.as_deref().is_some_and(|stored| compiled::is_same(stored, &file.text));
            plan.staleness.extend(staleness(source, is_current, &path));
            if !is_current {
                plan.changes.set(&path, &file.text, disk);
            }
        }
        let generators: Vec<_> = files.iter().map(|file| file.generator.as_ref()).collect();
        let listings = sources::listed_as_compiled(sources, &generators, disk)?;
        if plan.staleness.is_empty() {
            let outdated = |change: &FileChange| {
                let message = "its configMapGenerator does not name the sources of its compiled files";
                Finding::new(Severity::Warning, Rule::CompiledFile, message)
                    .at(Location::of_path(&change.path))
                    .help(COMPILE)
            };
            plan.staleness.extend(listings.iter().map(outdated));
        }
        plan.changes.extend(listings);
        Ok(plan)
    }

    pub(super) fn undoing(sources: &[Source], disk: &dyn Disk) -> Result<Self, Finding> {
        let mut changes = sources::listed_as_sources(sources, disk)?;
        for source in sources {
            if let Some(stored) = &source.stored {
                changes.remove(&disk.shown(&source.compiled), stored);
            }
        }
        Ok(Self { changes, ..Self::default() })
    }
}

const COMPILE: &str = "run `krm-patch compile`, and commit what it writes";
const EDITED: &str = "it was edited by hand, or compile did not write it";
const KEEP_THE_EDIT: &str = "put any change that should stay in the config, delete this file, and run this again";

pub(super) fn edited(source: &Source, disk: &dyn Disk) -> Finding {
    Finding::error(Rule::CompiledFile, EDITED).help(KEEP_THE_EDIT).at(Location::of_path(&disk.shown(&source.compiled)))
}

fn staleness(source: &Source, is_current: bool, path: &Path) -> Option<Finding> {
    let warning = |message: &str| Finding::new(Severity::Warning, Rule::CompiledFile, message);
    if source.is_edited() {
        return Some(warning(EDITED).help(KEEP_THE_EDIT).at(Location::of_path(path)));
    }
    let finding = match &source.stored {
        None => warning("it is missing").at(Location::of_path(path)),
        Some(stored) if compiled::is_first_format(stored) => {
            warning("it has an older format, with fewer guards").at(Location::of_path(path))
        }
        Some(_) if !is_current => {
            warning("it is stale, as its config or a base has changed").at(Location::of_path(path))
        }
        Some(_) => {
            let behind = source.listings.iter().find(|it| it.entry.text(&[]) != Some(&it.as_compiled))?;
            warning("this names the config, and not its compiled file").at(behind.entry.location())
        }
    };
    Some(finding.help(COMPILE))
}
