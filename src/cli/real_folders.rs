//! Remembers the real paths of folders. To resolve a path anew asks about each of its steps, which would be most of the time
//! of a search through a large checkout.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::kustomize::Disk;

/// Any string of a kustomization is tried as a path, so this bounds the recursion over its steps.
const LONGEST_PATH: usize = 1024;

/// By their paths as given.
#[derive(Default)]
pub(super) struct RealFolders(Mutex<HashMap<OsString, PathBuf>>);

impl RealFolders {
    /// A path's folder and its last step, unless it has to be resolved whole.
    pub(super) fn split(path: &Path) -> Option<(&Path, &OsStr)> {
        path.parent().zip(path.file_name()).filter(|_| path.as_os_str().len() < LONGEST_PATH)
    }

    pub(super) fn get(&self, folder: &Path, disk: &dyn Disk) -> Option<PathBuf> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(real) = known().get(folder.as_os_str()) {
            return Some(real.clone());
        }
        let real = disk.real_path(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })?;
        known().insert(folder.into(), real.clone());
        Some(real)
    }
}
