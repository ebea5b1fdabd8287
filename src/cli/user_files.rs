//! The user's files, as the commands on a repository read them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::arguments::LoadRestrictor;
use super::disk;
use super::disk::ConfigFolder;
use super::errors::finding_of;
use crate::diagnostics::Finding;
use crate::kustomize::{Disk, File};

/// Any string of a kustomization is tried as a path, so this bounds the recursion over its steps.
const LONGEST_PATH: usize = 1024;

pub(super) struct UserFiles {
    pub(super) restrictor: LoadRestrictor,
    /// The real paths of folders, by their paths as given. To resolve a path anew asks about each of its steps, which was
    /// most of the time of a search through a large checkout.
    real_folders: Mutex<HashMap<OsString, PathBuf>>,
}

impl UserFiles {
    pub(super) fn new(restrictor: LoadRestrictor) -> Self {
        Self { restrictor, real_folders: Mutex::default() }
    }

    fn real_parent(&self, parent: &Path) -> Option<PathBuf> {
        let known = || self.real_folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(real) = known().get(parent.as_os_str()) {
            return Some(real.clone());
        }
        let real = self.real_path(if parent.as_os_str().is_empty() { Path::new(".") } else { parent })?;
        known().insert(parent.into(), real.clone());
        Some(real)
    }
}

impl Disk for UserFiles {
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let parts = path.parent().zip(path.file_name()).filter(|_| path.as_os_str().len() < LONGEST_PATH);
        let Some((parent, name)) = parts else { return path.canonicalize().ok() };
        let candidate = self.real_parent(parent)?.join(name);
        if candidate.symlink_metadata().ok()?.is_symlink() { candidate.canonicalize().ok() } else { Some(candidate) }
    }

    fn shown(&self, real: &Path) -> PathBuf {
        let here = std::env::current_dir().ok();
        match here.and_then(|here| real.strip_prefix(here).ok()) {
            Some(inside) if inside.as_os_str().is_empty() => PathBuf::from("."),
            inside => inside.unwrap_or(real).to_owned(),
        }
    }

    fn resolve(&self, named_in: &Path, path: &str) -> Result<PathBuf, Finding> {
        ConfigFolder::of_config(named_in, self.restrictor).resolve(path).map_err(finding_of)
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(listing) = fs::read_dir(folder) else { return Vec::new() };
        listing.flatten().map(|child| child.path()).collect()
    }

    fn read(&self, path: &Path) -> Result<File, Finding> {
        let text = disk::read_file(path).map_err(finding_of)?;
        let mode = fs::metadata(path).ok().map(|metadata| metadata.permissions().mode());
        Ok(File { text, mode })
    }
}
