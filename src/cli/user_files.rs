//! The disk, as `kustomize` and `tasks` read it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::arguments::LoadRestrictor;
use super::disk;
use super::disk::ConfigFolder;
use super::errors::finding_of;
use crate::diagnostics::Finding;
use crate::kustomize::{Disk, File, Flags};

pub(super) struct UserFiles {
    pub(super) restrictor: LoadRestrictor,
}

/// kustomize's flags and the user's files. A load restrictor that is lifted for one is lifted for both.
pub(super) fn for_builds(build_flags: &[String], restrictor: LoadRestrictor) -> Result<(Flags, UserFiles), Finding> {
    let mut flags = Flags::new(build_flags)?;
    if restrictor == LoadRestrictor::None {
        flags.lift_restriction();
    }
    let restrictor = if flags.is_unrestricted() { LoadRestrictor::None } else { restrictor };
    Ok((flags, UserFiles { restrictor }))
}

impl Disk for UserFiles {
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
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
