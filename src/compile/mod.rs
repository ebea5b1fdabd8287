//! `compile`: configs turned into kustomize's own transformers, so that a build needs no plugin.
//!
//! After any later change of a base or of a source, the stock build must give what the configs would, or fail.
//!
//! 1. `sources` finds the configs, and `targets` the deployments that run them.
//! 2. Each is built with a capture point before each config, and `invocation` runs the config on what was captured.
//! 3. `solve` finds transformers that do the same at every invocation, with the guards of `patch_builder` and
//!    `source_guard`.
//! 4. `proof` has the real kustomize show that they do.

mod config_files;
mod indexes;
mod invocation;
mod leftovers;
mod patch_builder;
mod plan;
mod proof;
mod solve;
mod source_guard;
mod sources;
mod targets;
mod transformer;
mod translation;

use std::collections::HashSet;
use std::path::PathBuf;

pub(crate) use self::plan::CompilePlan;
use self::proof::Prover;
use self::sources::Source;
use self::targets::BuildTargets;
use self::translation::Translation;
use crate::diagnostics::{Finding, Location, Report, Rule, Severity};
use crate::kustomize::{Graph, Kustomization, Session};

/// What `compile --check` says of these compiled files, which kustomizations of `graph` list. A config's own findings
/// are left to the caller, which runs it too.
pub(crate) fn stale_files(
    graph: &Graph,
    files: &HashSet<PathBuf>,
    session: Session<'_>,
) -> Result<Vec<Finding>, Finding> {
    let mut report = Report::default();
    let plan = Compiler::of_compiled_files(graph, files, session)?.compile(&mut report)?;
    let refusals = report.findings().into_iter().filter(|finding| finding.rule == Rule::NotCompilable);
    Ok(plan.map_or_else(|| refusals.cloned().collect(), |plan| plan.staleness))
}

/// Some sources, and the commands on them.
pub(crate) struct Compiler<'a> {
    /// The real paths of the folders that hold them.
    scope: Vec<PathBuf>,
    sources: Vec<Source>,
    session: Session<'a>,
}

impl<'a> Compiler<'a> {
    /// Takes the sources that the kustomizations under `paths` list.
    pub(crate) fn under(paths: &[PathBuf], session: Session<'a>) -> Result<Self, Finding> {
        let scope: Result<Vec<_>, Finding> = paths.iter().map(|path| session.disk.real_folder(path)).collect();
        let scope = scope.map_err(|error| error.help("name one that holds kustomizations, such as the repository"))?;
        let graph = Graph::below(&scope, session.disk);
        let in_scope: Vec<_> = graph.all().filter(|it| scope.iter().any(|top| it.folder.starts_with(top))).collect();
        if in_scope.is_empty() {
            let unreadable = graph.unreadable().next().map(|(_, why)| why.clone());
            let none = Finding::error(Rule::Usage, "no kustomization was found");
            return Err(unreadable.unwrap_or(none.help("name a folder that holds some, such as the repository")));
        }
        Ok(Self { sources: sources::listed_in(&in_scope, session.disk)?, scope, session })
    }

    /// Takes the sources of the kustomizations in `graph` that list one of these compiled files.
    fn of_compiled_files(graph: &Graph, files: &HashSet<PathBuf>, session: Session<'a>) -> Result<Self, Finding> {
        let lists_one = |kustomization: &&Kustomization| {
            let entries = kustomization.list("transformers").unwrap_or_default();
            let mut paths = entries.iter().filter_map(|entry| entry.text(&[]));
            paths.any(|path| {
                session.disk.real_path(&kustomization.folder.join(path)).is_some_and(|it| files.contains(&it))
            })
        };
        let listing: Vec<_> = graph.all().filter(lists_one).collect();
        let mut sources = sources::listed_in(&listing, session.disk)?;
        sources.retain(|source| source.stored.is_some());
        Ok(Self { scope: listing.iter().map(|it| it.folder.clone()).collect(), sources, session })
    }

    /// A refusal for each compiled file that was edited by hand.
    pub(crate) fn edited(&self) -> impl Iterator<Item = Finding> {
        self.sources.iter().filter(|source| source.is_edited()).map(|source| plan::edited(source, self.session.disk))
    }

    /// Reports the configs that will still need the plugin.
    pub(crate) fn report_leftovers(&self, report: &mut Report) {
        leftovers::report(&self.scope, self.session.disk, report);
    }

    pub(crate) fn undo(&self) -> Result<CompilePlan, Finding> {
        CompilePlan::undoing(&self.sources, self.session.disk)
    }

    /// Returns no plan if the report has an error that says why.
    pub(crate) fn compile(mut self, report: &mut Report) -> Result<Option<CompilePlan>, Finding> {
        if self.sources.is_empty() || report.has_errors() {
            return Ok((!report.has_errors()).then(CompilePlan::default));
        }
        let targets = BuildTargets::find(&self.scope, &self.sources, self.session)?;
        self.drop_unused_sources(&targets, report);
        let mut translations = Vec::new();
        for (number, source) in self.sources.iter().enumerate() {
            let Some(home) = source.listings.first() else { continue };
            translations.push(Translation::load(source, home, number, self.session.disk, report));
        }
        if report.has_errors() {
            return Ok(None);
        }
        let prover = Prover { sources: &self.sources, targets: &targets, session: self.session };
        let Some(files) = prover.proven_files(&mut translations, report)? else { return Ok(None) };
        let plan = CompilePlan::compiling(&self.sources, &files, self.session.disk)?;
        Ok(Some(CompilePlan { builds: targets.builds.len(), ..plan }))
    }

    /// Reports the sources that no build runs, and leaves them out from now on.
    fn drop_unused_sources(&mut self, targets: &BuildTargets, report: &mut Report) {
        let severity = if targets.builds.is_empty() { Severity::Error } else { Severity::Warning };
        let is_unused =
            |source: &mut Source| targets.builds.iter().all(|it| !it.compiled_files.contains(&source.compiled));
        for source in self.sources.extract_if(.., is_unused) {
            let message = "no deployment uses its Component, so it is not compiled";
            let finding =
                Finding::new(severity, Rule::NotCompilable, message).at(Location::of_file(source.input.name()));
            report.add(finding.help("list it in an overlay, or in the `components` of a Flux or Argo CD object"));
        }
    }
}
