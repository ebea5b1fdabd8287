//! Which kustomization uses which.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::kustomization::PLUGIN_LISTS;
use super::{Disk, Kustomization, file_names_in};
use crate::diagnostics::Finding;

/// The lists whose kustomizations bring resources, or act on them.
const LAYER_LISTS: [&str; 3] = ["resources", "bases", "components"];

/// Some kustomizations and all that they use, by the real paths of their folders. Remote ones are not in it.
pub(crate) struct Graph {
    read: BTreeMap<PathBuf, Result<Kustomization, Finding>>,
    /// The kustomizations that each one lists, as a layer or for the configs of its plugins.
    uses: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The kustomizations that each one lists as a base or a Component.
    layers_of: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Graph {
    /// Starts from the kustomizations in these folders, and not from those below them.
    pub(crate) fn of(folders: &[PathBuf], disk: &dyn Disk) -> Self {
        let mut graph = Self { read: BTreeMap::new(), uses: BTreeMap::new(), layers_of: BTreeMap::new() };
        graph.add(folders, disk);
        graph
    }

    /// Adds the kustomizations in these folders, and all that they use.
    pub(super) fn add(&mut self, folders: &[PathBuf], disk: &dyn Disk) {
        let mut waiting: Vec<_> = folders.iter().filter_map(|folder| disk.real_path(folder)).collect();
        while let Some(folder) = waiting.pop() {
            if self.read.contains_key(&folder) || !holds_kustomization(&folder, disk) {
                continue;
            }
            let read = Kustomization::read(&disk.shown(&folder), disk);
            if let Ok(kustomization) = &read {
                let mut used = kustomization.listed(&LAYER_LISTS, disk);
                used.retain(|listed| holds_kustomization(listed, disk));
                self.layers_of.insert(folder.clone(), used.clone());
                let configs = kustomization.listed(&PLUGIN_LISTS, disk);
                used.extend(configs.into_iter().filter(|listed| holds_kustomization(listed, disk)));
                waiting.extend(used.iter().cloned());
                self.uses.insert(folder.clone(), used);
            }
            self.read.insert(folder, read);
        }
    }

    /// Starts from every kustomization in and below these folders.
    pub(crate) fn below(folders: &[PathBuf], disk: &dyn Disk) -> Self {
        let real = folders.iter().filter_map(|folder| disk.real_path(folder));
        let all: Vec<_> = real.flat_map(|folder| folders_below(folder, disk)).collect();
        Self::of(&all, disk)
    }

    /// The kustomizations that can be read, in the order of their folders.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Kustomization> {
        self.read.values().flatten()
    }

    /// The folders of all its kustomizations, also of those that cannot be read.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.read.keys().map(PathBuf::as_path)
    }

    pub(crate) fn get(&self, folder: &Path) -> Option<&Kustomization> {
        self.read.get(folder)?.as_ref().ok()
    }

    /// The folders of the kustomizations that cannot be read, each with the error.
    pub(crate) fn unreadable(&self) -> impl Iterator<Item = (&Path, &Finding)> {
        self.read.iter().filter_map(|(folder, read)| Some((folder.as_path(), read.as_ref().err()?)))
    }

    /// The kustomizations and Components that no other uses. Of some that use each other in a circle, one is listed, so that
    /// kustomize gets to refuse it.
    pub(crate) fn top_levels(&self) -> Vec<&Kustomization> {
        let (mut tops, mut reached) = (Vec::new(), HashSet::new());
        for kustomization in self.lowest_first().into_iter().rev() {
            if !reached.contains(kustomization.folder.as_path()) {
                self.descend(&kustomization.folder, &mut reached, &mut Vec::new());
                tops.push(kustomization);
            }
        }
        tops.sort_by_key(|top| &top.folder);
        tops
    }

    /// The folders of all that the build of `folder` includes, in the order in which kustomize gets to their patches.
    pub(crate) fn build_order<'a>(&'a self, folder: &'a Path) -> Vec<&'a Path> {
        let mut order = Vec::new();
        self.descend(folder, &mut HashSet::new(), &mut order);
        order
    }

    /// The kustomizations that can be read, each after all that it uses.
    pub(crate) fn lowest_first(&self) -> Vec<&Kustomization> {
        let (mut order, mut reached) = (Vec::new(), HashSet::new());
        for folder in self.read.keys() {
            self.descend(folder, &mut reached, &mut order);
        }
        order.into_iter().filter_map(|folder| self.get(folder)).collect()
    }

    /// Adds what `folder` uses to `order`, and then `folder` itself. It skips the folders in `reached`.
    fn descend<'a>(&'a self, folder: &'a Path, reached: &mut HashSet<&'a Path>, order: &mut Vec<&'a Path>) {
        if reached.insert(folder) {
            for used in self.uses.get(folder).into_iter().flatten() {
                self.descend(used, reached, order);
            }
            order.push(folder);
        }
    }

    /// The kustomization in `folder`, then its bases and Components at any depth: the nearest first, and each once.
    pub(crate) fn layers(&self, folder: &Path) -> Vec<&Kustomization> {
        let mut waiting = VecDeque::from([folder.to_owned()]);
        let (mut layers, mut seen) = (Vec::new(), HashSet::new());
        while let Some(folder) = waiting.pop_front() {
            if let Some(layer) = self.get(&folder).filter(|_| seen.insert(folder)) {
                waiting.extend(self.layers_of.get(&layer.folder).into_iter().flatten().cloned());
                layers.push(layer);
            }
        }
        layers
    }

    /// The same layers, in the order in which kustomize gets to their patches.
    pub(super) fn layers_in_build_order(&self, folder: &Path) -> Vec<&Kustomization> {
        let order = self.build_order(folder);
        let mut layers = self.layers(folder);
        layers.sort_by_cached_key(|layer| order.iter().position(|folder| *folder == layer.folder));
        layers
    }
}

pub(crate) fn holds_kustomization(folder: &Path, disk: &dyn Disk) -> bool {
    file_names_in(folder, disk).next().is_some()
}

pub(super) fn is_git_data(path: &Path) -> bool {
    path.ends_with(".git")
}

/// A real folder and those below it. Links are not followed.
pub(crate) fn folders_below(top: PathBuf, disk: &dyn Disk) -> Vec<PathBuf> {
    let is_real_folder = |path: &PathBuf| disk.is_folder(path) && disk.is_real(path);
    let (mut folders, mut waiting) = (Vec::new(), vec![top]);
    while let Some(folder) = waiting.pop() {
        waiting.extend(disk.children(&folder).into_iter().filter(|path| !is_git_data(path) && is_real_folder(path)));
        folders.push(folder);
    }
    folders
}
