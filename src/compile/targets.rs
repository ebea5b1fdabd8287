//! What there is to compile under some folders, and which builds run it.

use std::path::PathBuf;

use super::sources::Source;
use super::{leftovers, secrets, sources};
use crate::diagnostics::{Finding, Location, Report, Rule, Severity};
use crate::kustomize::{Deployment, Disk, Kustomization, Repository, Session};

pub(super) struct BuildTargets {
    repository: Repository,
    pub(super) sources: Vec<Source>,
}

/// A deployment whose build runs some of the sources.
pub(super) struct BuildTarget {
    pub(super) deployment: Deployment,
    /// The indexes of those sources.
    pub(super) sources: Vec<usize>,
    /// Whether it also runs a config that is not being compiled.
    pub(super) needs_plugin: bool,
    /// Whether it may copy a Secret's value into another resource.
    pub(super) copies_secrets: bool,
}

impl BuildTargets {
    pub(super) fn under(paths: &[PathBuf], session: Session<'_>) -> Result<Self, Finding> {
        let repository = session.find(paths)?;
        let in_scope: Vec<_> = repository.graph.all().filter(|it| repository.covers(&it.folder)).collect();
        if in_scope.is_empty() {
            let unreadable = repository.graph.unreadable().next().map(|(_, why)| why.clone());
            let none = Finding::error(Rule::Usage, "no kustomization was found");
            return Err(unreadable.unwrap_or(none.help("name a folder that holds some, such as the repository")));
        }
        let sources = sources::listed_in(&in_scope, session.disk)?;
        Ok(Self { repository, sources })
    }

    /// Reports the configs that will still need the plugin.
    pub(super) fn report_leftovers(&self, disk: &dyn Disk, report: &mut Report) {
        let graph = &self.repository.graph;
        for (folder, _) in graph.unreadable() {
            let message = "this kustomization cannot be read, so its build is not compared";
            let warning = Finding::new(Severity::Warning, Rule::InvalidKustomization, message);
            report.add(warning.at(Location::of_path(&disk.shown(folder))).help("`krm-patch audit` says what is wrong"));
        }
        for kustomization in graph.all() {
            if self.repository.covers(&kustomization.folder) {
                report.extend(leftovers::misplaced(kustomization, graph, disk));
                continue;
            }
            for entry in leftovers::uncompiled(kustomization, disk) {
                let message = "this config is outside the paths given, so the builds that use it still need the plugin";
                let warning = Finding::new(Severity::Warning, Rule::NotCompilable, message).at(entry.location());
                report.add(warning.help("compile the whole repository"));
            }
        }
    }

    /// Reports the sources that no build runs, and leaves them out from now on.
    pub(super) fn drop_unused_sources(&mut self, disk: &dyn Disk, report: &mut Report) {
        let used: Vec<usize> = self.builds(disk).into_iter().flat_map(|build| build.sources).collect();
        let severity = if used.is_empty() { Severity::Error } else { Severity::Warning };
        for (index, source) in std::mem::take(&mut self.sources).into_iter().enumerate() {
            if used.contains(&index) {
                self.sources.push(source);
                continue;
            }
            let message = "no kustomization under the paths given uses its Component, so it is not compiled";
            let finding =
                Finding::new(severity, Rule::NotCompilable, message).at(Location::of_file(source.input.name()));
            report.add(finding.help("also name a folder that holds the overlays which use it"));
        }
    }

    pub(super) fn builds(&self, disk: &dyn Disk) -> Vec<BuildTarget> {
        let tops = self.repository.graph.top_levels().into_iter().filter(|top| !top.is_component());
        let builds = tops.map(|top| self.build_of(Deployment::plain(top), disk));
        builds.filter(|build| !build.sources.is_empty()).collect()
    }

    fn build_of(&self, deployment: Deployment, disk: &dyn Disk) -> BuildTarget {
        let graph = deployment.graph(disk);
        let layers = graph.layers(&deployment.folder);
        let is_layer = |kustomization: &Kustomization| layers.iter().any(|layer| layer.folder == kustomization.folder);
        let is_run = |source: &Source| source.listings.iter().any(|listing| is_layer(&listing.kustomization));
        let has_config = |layer: &Kustomization| {
            !leftovers::uncompiled(layer, disk).is_empty() || !leftovers::misplaced(layer, &graph, disk).is_empty()
        };
        BuildTarget {
            sources: (0..self.sources.len()).filter(|index| is_run(&self.sources[*index])).collect(),
            needs_plugin: layers.iter().any(|layer| !self.repository.covers(&layer.folder) && has_config(layer)),
            copies_secrets: layers.iter().any(|layer| secrets::are_copied_by(layer, disk)),
            deployment,
        }
    }
}
