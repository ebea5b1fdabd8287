//! The user's files, as the commands on a repository read them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::arguments::LoadRestrictor;
use super::disk;
use super::disk::ConfigFolder;
use super::errors::finding_of;
use super::real_folders::RealFolders;
use crate::diagnostics::Finding;
use crate::kustomize::{Disk, File};

pub(super) struct UserFiles {
    pub(super) restrictor: LoadRestrictor,
    real_folders: RealFolders,
}

impl UserFiles {
    pub(super) fn new(restrictor: LoadRestrictor) -> Self {
        Self { restrictor, real_folders: RealFolders::default() }
    }
}

impl Disk for UserFiles {
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let Some((parent, name)) = RealFolders::split(path) else { return path.canonicalize().ok() };
        let candidate = self.real_folders.get(parent, self)?.join(name);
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
