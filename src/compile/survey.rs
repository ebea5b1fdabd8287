//! What there is to compile under some folders, and which builds run it.

use std::path::{Path, PathBuf};

use super::builds::Top;
use super::sources::Source;
use super::{leftovers, secrets, sources};
use crate::diagnostics::{Finding, Location, Report, Rule, Severity};
use crate::kustomize::{Disk, Graph, Kustomization};

pub(super) struct Survey {
    /// The real paths of the folders that were given.
    roots: Vec<PathBuf>,
    pub(super) graph: Graph,
    pub(super) sources: Vec<Source>,
}

impl Survey {
    pub(super) fn of(paths: &[PathBuf], disk: &dyn Disk) -> Result<Self, Finding> {
        let roots: Result<Vec<_>, Finding> = paths.iter().map(|path| disk.real_folder(path)).collect();
        let roots =
            roots.map_err(|error| error.help("name one that holds the kustomizations, such as the repository"))?;
        let mut survey = Self { graph: Graph::below(&roots, disk), roots, sources: Vec::new() };
        let own: Vec<_> = survey.graph.all().filter(|it| survey.covers(&it.folder)).collect();
        if own.is_empty() {
            let unreadable = survey.graph.unreadable().next().map(|(_, why)| why.clone());
            let none = Finding::error(Rule::Usage, "no kustomization was found");
            return Err(unreadable.unwrap_or(none.help("name a folder that holds some, such as the repository")));
        }
        survey.sources = sources::listed_in(&own, disk)?;
        Ok(survey)
    }

    fn covers(&self, folder: &Path) -> bool {
        self.roots.iter().any(|root| folder.starts_with(root))
    }

    /// Reports what will still need the plugin, and sets aside the sources that no build runs.
    pub(super) fn vet(&mut self, disk: &dyn Disk, report: &mut Report) {
        for (_, why) in self.graph.unreadable() {
            let message = format!("{}, so its build is not compared", why.message.text);
            let mut finding = Finding::new(Severity::Warning, Rule::InvalidKustomization, message);
            if let Some(location) = &why.location {
                finding = finding.at(location.clone());
            }
            report.add(finding.help("mend it, if it uses a config"));
        }
        for kustomization in self.graph.all() {
            if self.covers(&kustomization.folder) {
                report.extend(leftovers::misplaced(kustomization, &self.graph, disk));
                continue;
            }
            for entry in leftovers::uncompiled(kustomization, disk) {
                let message = "this config is outside the paths given, so the builds that use it still need the plugin";
                let finding = Finding::new(Severity::Warning, Rule::NotCompilable, message).at(entry.location());
                report.add(finding.help("compile the whole repository"));
            }
        }

        let run: Vec<usize> = self.tops(disk).into_iter().flat_map(|top| top.sources).collect();
        let severity = if run.is_empty() { Severity::Error } else { Severity::Warning };
        for (index, source) in std::mem::take(&mut self.sources).into_iter().enumerate() {
            if run.contains(&index) {
                self.sources.push(source);
                continue;
            }
            let message = "no kustomization under the paths given uses its Component, so it is not compiled";
            let finding =
                Finding::new(severity, Rule::NotCompilable, message).at(Location::of_file(source.input.name()));
            report.add(finding.help("also name a folder that holds the overlays which use it"));
        }
    }

    pub(super) fn tops(&self, disk: &dyn Disk) -> Vec<Top<'_>> {
        let all = self.graph.top_levels().into_iter().filter(|top| !top.is_component());
        all.map(|top| self.top(top, disk)).filter(|top| !top.sources.is_empty()).collect()
    }

    fn top<'a>(&self, kustomization: &'a Kustomization, disk: &dyn Disk) -> Top<'a> {
        let layers = self.graph.layers(&kustomization.folder, disk);
        let is_layer = |folder: &Path| layers.iter().any(|layer| layer.folder == folder);
        let is_run = |source: &Source| source.listings.iter().any(|listing| is_layer(&listing.kustomization.folder));
        let has_config = |layer: &Kustomization| {
            !leftovers::uncompiled(layer, disk).is_empty() || !leftovers::misplaced(layer, &self.graph, disk).is_empty()
        };
        Top {
            kustomization,
            sources: (0..self.sources.len()).filter(|index| is_run(&self.sources[*index])).collect(),
            needs_plugin: layers.iter().any(|layer| !self.covers(&layer.folder) && has_config(layer)),
            copies_secrets: layers.iter().any(|layer| secrets::are_copied_by(layer, disk)),
        }
    }
}
