//! A copy of the kustomization's folder, in which kustomize builds what may never be written.
//!
//! It stands at the folder's own path below a temporary root, with links to all that surrounds the original, so that
//! `../../base` leads to the real base. Links alone would not do: kustomize refuses a file that is really elsewhere.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::component::Files;

pub(super) struct Scratch {
    temporary: TempDir,
    /// What stands for `/`.
    mirror: PathBuf,
    pub(super) copy: PathBuf,
}

impl Scratch {
    /// `original` is a real path.
    pub(super) fn copy_of(original: &Path) -> Result<Self> {
        Self::make(original).context("cannot copy the kustomization to a temporary folder; check TMPDIR")
    }

    fn make(original: &Path) -> Result<Self> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let temporary = tempfile::Builder::new().prefix("krm-patch-").permissions(private).tempdir()?;
        let mirror = temporary.path().canonicalize()?.join("mirror");
        let mut scratch = Self { temporary, mirror, copy: PathBuf::new() };
        scratch.copy = scratch.twin(original);
        fs::create_dir_all(&scratch.copy)?;
        for ancestor in original.ancestors().skip(1) {
            scratch.link_contents(ancestor)?;
        }
        scratch.copy_contents(original)?;
        Ok(scratch)
    }

    fn twin(&self, real: &Path) -> PathBuf {
        self.mirror.join(real.strip_prefix("/").unwrap_or(real))
    }

    fn link_contents(&self, folder: &Path) -> Result<()> {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let twin = self.twin(&entry.path());
            if !twin.exists() {
                symlink(entry.path(), twin)?;
            }
        }
        Ok(())
    }

    /// What cannot be read is left out. If the build needs it, kustomize says so.
    fn copy_contents(&self, original: &Path) -> Result<()> {
        let is_wanted =
            |entry: &walkdir::DirEntry| entry.file_name() != ".git" && !self.mirror.starts_with(entry.path());
        for entry in WalkDir::new(original).min_depth(1).into_iter().filter_entry(is_wanted).flatten() {
            let (path, twin) = (entry.path(), self.twin(entry.path()));
            if entry.file_type().is_dir() {
                fs::create_dir(twin)?;
            } else if entry.file_type().is_file() && fs::File::open(path).is_ok() {
                fs::copy(path, twin)?;
            } else if let Some(real) = path.canonicalize().ok().filter(|_| entry.path_is_symlink()) {
                symlink(if real.starts_with(original) { self.twin(&real) } else { real }, twin)?;
            }
        }
        Ok(())
    }

    /// A place for a file that is no part of the copy.
    pub(super) fn beside(&self, name: &str) -> PathBuf {
        self.temporary.path().join(name)
    }

    /// A message with the originals' paths.
    pub(super) fn as_if_original(&self, message: &str) -> String {
        message.replace(&*self.mirror.to_string_lossy(), "")
    }

    pub(super) fn replace(&self, file: &str, text: &str) -> Result<()> {
        let path = self.copy.join(file);
        fs::remove_file(&path).and_then(|()| fs::write(&path, text)).context("cannot write to the temporary folder")
    }
}

/// Makes or fills a folder.
pub(super) fn write_files(folder: &Path, files: &Files) -> Result<()> {
    for (name, file) in files {
        let path = folder.join(name);
        let written =
            fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, &file.text)).and_then(
                |()| file.permissions.clone().map_or(Ok(()), |permissions| fs::set_permissions(&path, permissions)),
            );
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
