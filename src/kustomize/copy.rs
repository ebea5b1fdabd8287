//! A private copy of kustomizations, in which kustomize builds what may never be written.
//!
//! Each file stands at its own real path below the scratch folder's root, so that `../../base` leads to the base.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::layout::Layout;
use super::{Build, Disk, File, Flags, Graph, Scratch};
use crate::diagnostics::{Finding, Rule};

/// Its methods take the real paths of the originals.
pub(crate) struct PrivateCopy<'a> {
    scratch: &'a dyn Scratch,
    root: PathBuf,
    layout: Layout,
}

impl<'a> PrivateCopy<'a> {
    /// Holds every kustomization of the graph.
    pub(crate) fn of(graph: &Graph, disk: &dyn Disk, scratch: &'a dyn Scratch) -> Result<Self, Finding> {
        Self::at(scratch.root().to_owned(), graph, disk, scratch)
    }

    /// As `of`, for one of several copies that share a scratch folder.
    pub(crate) fn apart(graph: &Graph, disk: &dyn Disk, scratch: &'a dyn Scratch) -> Result<Self, Finding> {
        static COPIES: AtomicUsize = AtomicUsize::new(0);
        let number = COPIES.fetch_add(1, Ordering::Relaxed);
        Self::at(scratch.root().join(number.to_string()), graph, disk, scratch)
    }

    fn at(root: PathBuf, graph: &Graph, disk: &dyn Disk, scratch: &'a dyn Scratch) -> Result<Self, Finding> {
        let copy = Self { scratch, root, layout: Layout::of(graph, disk) };
        // Listed first, since the scratch folder may be among them.
        let neighbours = copy.layout.linked(disk);
        for folder in &copy.layout.folders {
            scratch.make_folder(&copy.twin(folder))?;
        }
        for file in &copy.layout.files {
            scratch.copy(file, &copy.twin(file))?;
        }
        for neighbour in neighbours {
            let Some(real) = disk.real_path(&neighbour) else { continue };
            let target = if copy.layout.holds(&real) { copy.twin(&real) } else { real };
            scratch.link(&target, &copy.twin(&neighbour))?;
        }
        Ok(copy)
    }

    fn twin(&self, real: &Path) -> PathBuf {
        self.root.join(real.strip_prefix("/").unwrap_or(real))
    }

    /// Whether the folder of this file is a copied one.
    pub(crate) fn has_room_for(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| self.layout.folders.contains(folder))
    }

    /// Puts a file in the place of a copied one, or adds it to a copied folder or to new folders in that.
    pub(crate) fn overlay(&self, path: &Path, file: &File, disk: &dyn Disk) -> Result<(), Finding> {
        // Any other folder is a link to the user's own.
        let nearest = path.ancestors().skip(1).find(|folder| disk.is_folder(folder));
        if !nearest.is_some_and(|folder| self.layout.folders.contains(folder)) {
            let message = format!("{} is in no folder that a kustomization names", path.display());
            return Err(Finding::error(Rule::FileAccess, message));
        }
        self.scratch.write(&self.twin(path), file)
    }

    /// Builds the kustomization in a folder, with the overlays so far. Several builds can go at once.
    pub(crate) fn build(&self, folder: &Path, flags: &Flags) -> Result<Build, Finding> {
        let ran = self.scratch.run_kustomize(&self.twin(folder), flags)?;
        Ok(Build::of(ran, &self.root.to_string_lossy()))
    }
}
