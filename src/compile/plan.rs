//! The files that compiling, or undoing it, would change.

use std::path::Path;

use super::sources;
use super::sources::{Listing, Source};
use crate::diagnostics::{Finding, Location, Rule, Severity};
use crate::kustomize::{ChangeSet, Disk, compiled};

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
    pub(super) fn compiling(
        sources: &[Source],
        texts: &[String],
        builds: usize,
        disk: &dyn Disk,
    ) -> Result<Self, Finding> {
        let mut plan = Self { sources: sources.len(), builds, ..Self::default() };
        for (source, text) in sources.iter().zip(texts) {
            let path = disk.shown(&source.compiled);
            let is_current = source.stored.as_deref().is_some_and(|stored| compiled::is_same(stored, text));
            plan.staleness.extend(staleness(source, is_current, &path));
            if !is_current {
                plan.changes.set(&path, text, disk);
            }
        }
        plan.relist(sources, |listing| &listing.as_compiled, disk)?;
        Ok(plan)
    }

    pub(super) fn undoing(sources: &[Source], disk: &dyn Disk) -> Result<Self, Finding> {
        let mut plan = Self::default();
        plan.relist(sources, |listing| &listing.as_source, disk)?;
        for source in sources {
            if let Some(stored) = &source.stored {
                plan.changes.remove(&disk.shown(&source.compiled), stored);
            }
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
            self.changes.replace(&disk.shown(&kustomization.absolute_file()), kustomization.text(), &text);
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
