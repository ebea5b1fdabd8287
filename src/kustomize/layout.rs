//! What a private copy holds.
//!
//! Links alone would not do: kustomize refuses a file that is really outside its kustomization's folder. So what the
//! build names is copied. If it runs Helm or a repository's plugins, which may read more than their configs say, all that stands beside those
//! files is linked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::graph::{folders_below, is_git_data};
use super::{Disk, Graph, Kustomization, field, file_names_in, named_paths};

/// Where Helm finds charts, and puts those that it pulls, unless `helmGlobals` says otherwise.
const CHART_HOME: &str = "charts";

/// Real paths of the originals.
#[derive(Default)]
pub(super) struct Layout {
    /// Each comes after those above it.
    pub(super) folders: BTreeSet<PathBuf>,
    pub(super) files: BTreeSet<PathBuf>,
    /// Each path that the build passes through, with the links in its folder resolved but not a link that it is itself.
    passed: BTreeSet<PathBuf>,
    /// Whether the build may read files that no kustomization names.
    pub(super) may_read_more: bool,
}

impl Layout {
    pub(super) fn of(graph: &Graph, has_other_plugins: bool, disk: &dyn Disk) -> Self {
        let mut layout = Self { may_read_more: has_other_plugins, ..Self::default() };
        for (folder, _) in graph.unreadable() {
            layout.may_read_more = true;
            for name in file_names_in(folder, disk) {
                let real = layout.add_way_to(&folder.join(name), disk);
                layout.files.extend(real);
            }
        }
        for kustomization in graph.all() {
            layout.add_kustomization(kustomization, graph, disk);
        }
        layout
    }

    fn add_kustomization(&mut self, kustomization: &Kustomization, graph: &Graph, disk: &dyn Disk) {
        self.may_read_more |= field(&kustomization.root, "helmCharts").is_some();
        let folder = &kustomization.folder;
        let chart_home = kustomization.chart_home().unwrap_or_else(|| CHART_HOME.to_owned());
        let mut paths = named_paths(kustomization, graph, disk);
        paths.extend([kustomization.file_name, &chart_home].map(PathBuf::from));

        for path in paths.iter().filter(|path| path.is_relative()) {
            let Some(real) = self.add_way_to(&folder.join(path), disk) else { continue };
            let is_own_data = real.starts_with(folder) && graph.get(&real).is_none();
            if disk.is_file(&real) {
                self.files.insert(real);
            } else if disk.is_folder(&real) && (is_own_data || path == Path::new(&chart_home)) {
                self.add_whole_folder(real, disk);
            }
        }
    }

    /// Adds each folder that a path passes through, links followed. Returns its real path.
    fn add_way_to(&mut self, path: &Path, disk: &dyn Disk) -> Option<PathBuf> {
        let real = disk.real_path(path);
        if real.as_ref().is_some_and(|real| real.ancestors().any(is_git_data)) {
            return None;
        }
        for step in path.ancestors() {
            let Some(folder) = step.parent().and_then(|parent| disk.real_path(parent)) else { continue };
            self.passed.extend(step.file_name().map(|name| folder.join(name)));
            self.add_folder(&folder);
            // Above a real folder there is no link left to find.
            if step.parent() == Some(&folder) {
                break;
            }
        }
        if let Some(folder) = real.as_deref().and_then(Path::parent) {
            self.add_folder(folder);
        }
        real
    }

    fn add_folder(&mut self, real: &Path) {
        if !self.folders.contains(real) {
            self.folders.extend(real.ancestors().map(Path::to_owned));
        }
    }

    fn add_whole_folder(&mut self, top: PathBuf, disk: &dyn Disk) {
        let is_real_file = |path: &PathBuf| disk.is_file(path) && disk.is_real(path);
        for folder in folders_below(top, disk) {
            let children = disk.children(&folder).into_iter().filter(|it| !is_git_data(it));
            let (files, others): (Vec<_>, Vec<_>) = children.partition(is_real_file);
            self.files.extend(files);
            self.passed.extend(others);
            self.folders.insert(folder);
        }
    }

    pub(super) fn holds(&self, real: &Path) -> bool {
        self.folders.contains(real) || self.files.contains(real)
    }

    /// Whether the build names this real path, a link on the way to it, or a folder that holds it.
    pub(super) fn leads_to(&self, real: &Path) -> bool {
        let is_linked = |path: &Path| self.passed.contains(path) && !self.folders.contains(path);
        self.files.contains(real) || real.ancestors().any(is_linked)
    }

    /// What the copy has as links.
    pub(super) fn linked(&self, disk: &dyn Disk) -> Vec<PathBuf> {
        let mut paths: Vec<_> = if self.may_read_more {
            self.folders.iter().flat_map(|folder| disk.children(folder)).collect()
        } else {
            self.passed.iter().cloned().collect()
        };
        paths.retain(|path| !self.holds(path) && !is_git_data(path));
        paths
    }
}
