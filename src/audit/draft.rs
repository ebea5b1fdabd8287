//! The user's files, as they would be with some of them rewritten.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostics::Finding;
use crate::kustomize::{Disk, File};

#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub(super) disk: &'a dyn Disk,
    /// By their real paths. A file may be new.
    pub(super) texts: BTreeMap<PathBuf, String>,
}

impl<'a> Draft<'a> {
    pub(super) fn of(disk: &'a dyn Disk) -> Self {
        Self { disk, texts: BTreeMap::new() }
    }

    /// Where a path leads, if that is one of the drafted files.
    fn drafted(&self, path: &Path) -> Option<PathBuf> {
        if self.texts.is_empty() {
            return None;
        }
        let own = self.disk.real_path(path.parent()?)?.join(path.file_name()?);
        [Some(own), self.disk.real_path(path)].into_iter().flatten().find(|real| self.texts.contains_key(real))
    }
}

impl Disk for Draft<'_> {
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.disk.real_path(path).or_else(|| self.drafted(path))
    }

    fn shown(&self, real: &Path) -> PathBuf {
        self.disk.shown(real)
    }

    fn resolve(&self, named_in: &Path, path: &str) -> Result<PathBuf, Finding> {
        self.disk.resolve(named_in, path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.disk.is_folder(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.disk.is_file(path) || self.drafted(path).is_some()
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        self.disk.children(folder)
    }

    fn read(&self, path: &Path) -> Result<File, Finding> {
        match self.drafted(path) {
            Some(real) => Ok(self.texts[&real].clone().into()),
            None => self.disk.read(path),
        }
    }
}
