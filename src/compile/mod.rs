//! `compile`: configs turned into kustomize's own transformers, so that a build needs no plugin.
//!
//! 1. `targets` finds the sources and the builds that run them.
//! 2. Each build runs with a capture point before each config, and `invocation` runs the config on what was captured.
//! 3. `solve` finds transformers that do the same at every invocation, and `text` writes them.
//! 4. `proof` has the real kustomize show that they do.

mod address;
mod intent;
mod invocation;
mod leftovers;
mod patch_builder;
mod plan;
mod proof;
mod secrets;
mod solve;
mod sources;
mod targets;
mod text;
mod translation;

use std::path::PathBuf;

pub(crate) use self::plan::CompilePlan;
use self::solve::Forms;
use self::sources::Source;
use self::targets::{BuildTarget, BuildTargets};
use self::translation::Translation;
use crate::diagnostics::{Finding, Report};
use crate::function::Folder;
use crate::kustomize::{Build, ChangeSet, Kustomization, Session};

/// Gives the folder that the paths of a kustomization's configs start from.
pub(crate) type FolderOf<'a> = &'a dyn Fn(&Kustomization) -> Box<dyn Folder>;

/// The configs under some folders.
pub(crate) struct Compiler<'a> {
    targets: BuildTargets,
    session: Session<'a>,
}

impl<'a> Compiler<'a> {
    pub(crate) fn under(paths: &[PathBuf], session: Session<'a>) -> Result<Self, Finding> {
        Ok(Self { targets: BuildTargets::under(paths, session)?, session })
    }

    /// A refusal for each compiled file that was edited by hand.
    pub(crate) fn edited(&self) -> impl Iterator<Item = Finding> {
        let edited = self.targets.sources.iter().filter(|source| source.is_edited());
        edited.map(|source| plan::edited(source, self.session.disk))
    }

    pub(crate) fn undo(&self) -> Result<CompilePlan, Finding> {
        CompilePlan::undoing(&self.targets.sources, self.session.disk)
    }

    /// Returns no plan if the report has an error that says why.
    pub(crate) fn compile(
        mut self,
        folder_of: FolderOf<'_>,
        report: &mut Report,
    ) -> Result<Option<CompilePlan>, Finding> {
        let disk = self.session.disk;
        self.targets.report_leftovers(disk, report);
        self.targets.drop_unused_sources(disk, report);
        let (sources, builds) = (&self.targets.sources, self.targets.builds(disk));
        let mut translations = load(sources, folder_of, report);
        if report.has_errors() {
            return Ok(None);
        }
        let Some(meant) = self.rehearse(&mut translations, &builds, report)? else { return Ok(None) };
        let Some(texts) = self.prove(&mut translations, &builds, &meant, report)? else { return Ok(None) };
        CompilePlan::compiling(sources, &texts, builds.len(), disk).map(Some)
    }

    /// Builds with the configs, and runs each again here to see what it did. Returns each build's resources.
    fn rehearse(
        &self,
        translations: &mut [Translation<'_>],
        targets: &[BuildTarget],
        report: &mut Report,
    ) -> Result<Option<Vec<String>>, Finding> {
        let texts: Vec<_> = translations.iter().map(Translation::capturing).collect::<Result<_, _>>()?;
        let deployments: Vec<_> = targets.iter().map(|target| &target.deployment).collect();
        let builds = self.session.build_all("Building with the configs", &deployments, &self.changes_with(&texts)?)?;
        let pairs: Vec<(&BuildTarget, &Build)> = targets.iter().zip(&builds).collect();
        for translation in translations {
            translation.rehearse(&pairs, report)?;
        }
        // A config's own refusal fails its build too, and says more.
        if !report.has_errors() {
            report.extend(pairs.iter().filter_map(|(target, build)| self.session.not_built(&target.deployment, build)));
        }
        Ok((!report.has_errors()).then(|| builds.into_iter().flat_map(|build| build.output).collect()))
    }

    /// Returns the compiled files, once stock kustomize has built the `meant` resources from them.
    fn prove(
        &self,
        translations: &mut [Translation<'_>],
        targets: &[BuildTarget],
        meant: &[String],
        report: &mut Report,
    ) -> Result<Option<Vec<String>>, Finding> {
        let (mut tried, mut mismatches) = (None, Vec::new());
        loop {
            let texts: Vec<_> = translations.iter().filter_map(|it| report.ok(it.compiled())).collect();
            if report.has_errors() || tried.as_ref() == Some(&texts) {
                report.extend(mismatches);
                return Ok(None);
            }
            let builds = self.build_stock(targets, &self.changes_with(&texts)?)?;
            mismatches.clear();
            for ((target, meant), stock) in targets.iter().zip(meant).zip(&builds) {
                if let Some(mismatch) = proof::mismatch(&target.deployment, meant, stock)? {
                    mismatches.push(mismatch);
                    target.sources.iter().for_each(|index| translations[*index].forms = Forms::OperationsOnly);
                }
            }
            if mismatches.is_empty() {
                return Ok(Some(texts));
            }
            tried = Some(texts);
        }
    }

    fn build_stock(&self, targets: &[BuildTarget], changes: &ChangeSet) -> Result<Vec<Build>, Finding> {
        let (disk, stock_flags) = (changes.over(self.session.disk), self.session.flags.stock());
        let build = |target: &BuildTarget| {
            let flags = if target.needs_plugin { self.session.flags } else { &stock_flags };
            Session { flags, ..self.session.reading(&disk) }.build(&target.deployment)
        };
        self.session.each("Building without the configs", targets, build).into_iter().collect()
    }

    /// The changes that put these texts in the places of the compiled files.
    fn changes_with(&self, texts: &[String]) -> Result<ChangeSet, Finding> {
        Ok(CompilePlan::compiling(&self.targets.sources, texts, 0, self.session.disk)?.changes)
    }
}

fn load<'a>(sources: &'a [Source], folder_of: FolderOf<'_>, report: &mut Report) -> Vec<Translation<'a>> {
    let load = |(number, source): (usize, &'a Source)| {
        Some(Translation::load(source, number, &*folder_of(source.home()?), report))
    };
    sources.iter().enumerate().filter_map(load).collect()
}
