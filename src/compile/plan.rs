//! The files that compiling, or undoing it, would change.

use std::path::{Path, PathBuf};

use super::sources::{Listing, Source};
use super::{sources, stored};
use crate::diagnostics::{Finding, Location, Rule, Severity};
use crate::kustomize::Disk;

#[derive(Default)]
pub(crate) struct Plan {
    /// In an order in which no kustomization ever lists a file that is not there.
    pub(crate) changes: Vec<FileChange>,
    /// What is out of step, for `--check`.
    pub(crate) staleness: Vec<Finding>,
    pub(crate) sources: usize,
    pub(crate) builds: usize,
}

/// A text is absent where the file is.
pub(crate) struct FileChange {
    /// As messages name it.
    pub(crate) path: PathBuf,
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
}

impl Plan {
    pub(super) fn compiling(
        sources: &[Source],
        texts: Vec<String>,
        builds: usize,
        disk: &dyn Disk,
    ) -> Result<Self, Finding> {
        let mut plan = Self { sources: sources.len(), builds, ..Self::default() };
        for (source, text) in sources.iter().zip(texts) {
            let path = disk.shown(&source.compiled);
            let is_current = source.stored.as_deref().is_some_and(|stored| stored::is_same(stored, &text));
            plan.staleness.extend(staleness(source, is_current, &path));
            if !is_current {
                plan.changes.push(FileChange { path, old: source.stored.clone(), new: Some(text) });
            }
        }
        plan.relist(sources, |listing| &listing.as_compiled, disk)?;
        Ok(plan)
    }

    pub(super) fn undoing(sources: &[Source], disk: &dyn Disk) -> Result<Self, Finding> {
        let mut plan = Self::default();
        plan.relist(sources, |listing| &listing.as_source, disk)?;
        for source in sources.iter().filter(|source| source.stored.is_some()) {
            plan.changes.push(FileChange { path: disk.shown(&source.compiled), old: source.stored.clone(), new: None });
        }
        Ok(plan)
    }

    fn relist(
        &mut self,
        sources: &[Source],
        wanted: impl Fn(&Listing) -> &str,
        disk: &dyn Disk,
    ) -> Result<(), Finding> {
        for (kustomization, text) in sources::relisted(sources, wanted)? {
            if text != kustomization.text() {
                let old = Some(kustomization.text().to_owned());
                let path = disk.shown(&kustomization.absolute_file());
                self.changes.push(FileChange { path, old, new: Some(text) });
            }
        }
        Ok(())
    }
}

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
        Some(_) if !is_current => {
            warning("it is stale, as its config or a base has changed").at(Location::of_path(path))
        }
        Some(_) => {
            let behind = source.listings.iter().find(|it| it.entry.text(&[]) != Some(&it.as_compiled))?;
            warning("this names the config, and not its compiled file").at(behind.entry.location())
        }
    };
    Some(finding.help("run `krm-patch compile`, and commit what it writes"))
}
