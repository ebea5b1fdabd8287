//! The user's files as they will be once a set of changes is written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::{ChangeSet, Disk, File, FileChange, Storage};
use crate::diagnostics::{Finding, Location, Rule};

pub(crate) struct OverlayDisk<'a> {
    below: &'a dyn Disk,
    /// By the real paths of their files.
    changes: BTreeMap<PathBuf, &'a FileChange>,
    /// The real paths of the folders that only the new files bring.
    new_folders: BTreeSet<PathBuf>,
}

impl ChangeSet {
    /// `disk` with these changes made.
    pub(crate) fn over<'a>(&'a self, disk: &'a dyn Disk) -> OverlayDisk<'a> {
        let mut overlay = OverlayDisk { below: disk, changes: BTreeMap::new(), new_folders: BTreeSet::new() };
        for change in self.iter() {
            let follows_link = change.old.is_some() && change.new.is_some();
            let followed = follows_link.then(|| disk.real_path(&change.path)).flatten();
            let Some(real) = followed.or_else(|| in_real_folder(&change.path, disk)) else { continue };
            let missing = real.ancestors().skip(1).take_while(|folder| !disk.is_folder(folder));
            overlay.new_folders.extend(missing.map(Path::to_owned));
            overlay.changes.insert(real, change);
        }
        overlay
    }
}

/// Follows the links in those folders of `path` that exist, but not a link that is the path itself.
fn in_real_folder(path: &Path, disk: &dyn Disk) -> Option<PathBuf> {
    let parent = path.parent()?;
    let parent = if parent.as_os_str().is_empty() { Path::new(".") } else { parent };
    let folder = disk.real_path(parent).or_else(|| (parent != path).then(|| in_real_folder(parent, disk))?)?;
    match path.components().next_back()? {
        Component::ParentDir => Some(folder.parent()?.to_owned()),
        step => Some(folder.join(step)),
    }
}

impl OverlayDisk<'_> {
    fn change_at(&self, path: &Path) -> Option<&FileChange> {
        if self.changes.is_empty() {
            return None;
        }
        let own = in_real_folder(path, self.below).and_then(|own| self.changes.get(&own));
        own.or_else(|| self.changes.get(&self.below.real_path(path)?)).copied()
    }

    fn pending_file(&self, change: &FileChange) -> Option<File> {
        let mode = change.mode.or_else(|| self.below.read(&change.path).ok()?.mode);
        Some(File { text: change.new.clone()?, mode })
    }
}

impl Disk for OverlayDisk<'_> {
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let real = self.below.real_path(path).or_else(|| {
            let planned = (!self.changes.is_empty()).then(|| in_real_folder(path, self.below))??;
            let is_new = self.changes.contains_key(&planned) || self.new_folders.contains(&planned);
            // A path may lead into a new folder and out again.
            if is_new { Some(planned) } else { self.below.real_path(&planned) }
        })?;
        let is_removed = self.changes.get(&real).is_some_and(|change| change.new.is_none());
        (!is_removed).then_some(real)
    }

    fn shown(&self, real: &Path) -> PathBuf {
        self.below.shown(real)
    }

    fn resolve(&self, named_in: &Path, path: &str) -> Result<PathBuf, Finding> {
        self.real_path_beside(named_in, path).map_or_else(|| self.below.resolve(named_in, path), Ok)
    }

    fn is_folder(&self, path: &Path) -> bool {
        let is_folder = |real: PathBuf| self.new_folders.contains(&real) || self.below.is_folder(&real);
        self.below.is_folder(path) || !self.new_folders.is_empty() && self.real_path(path).is_some_and(is_folder)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.change_at(path).map_or_else(|| self.below.is_file(path), |change| change.new.is_some())
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let mut children: BTreeSet<_> = self.below.children(folder).into_iter().collect();
        let real = self.real_path(folder);
        let child = |path: &Path| Some(folder.join(path.file_name()?)).filter(|_| path.parent() == real.as_deref());
        children.extend(self.new_folders.iter().filter_map(|path| child(path)));
        for (path, change) in &self.changes {
            match child(path) {
                Some(child) if change.new.is_some() => children.insert(child),
                Some(child) => children.remove(&child),
                None => continue,
            };
        }
        children.into_iter().collect()
    }

    fn read(&self, path: &Path) -> Result<File, Finding> {
        let Some(change) = self.change_at(path) else { return self.below.read(path) };
        let removed = || Finding::error(Rule::FileAccess, "it would be removed").at(Location::of_path(path));
        self.pending_file(change).ok_or_else(removed)
    }

    fn storage(&self, real: &Path) -> Storage {
        let pending = self.changes.get(real).and_then(|change| self.pending_file(change));
        pending.map_or_else(|| self.below.storage(real), Storage::Pending)
    }
}
