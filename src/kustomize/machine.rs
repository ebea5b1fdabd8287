//! The disk, the temporary folder and the kustomize program, as traits that `cli` implements.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::Flags;
use crate::diagnostics::{Finding, Rule};

#[derive(Clone)]
pub(crate) struct File {
    pub(crate) text: String,
    /// The original's permission bits, so that the copy of a private file is private.
    pub(crate) mode: Option<u32>,
}

impl From<String> for File {
    fn from(text: String) -> Self {
        Self { text, mode: None }
    }
}

/// Files by their paths in a folder.
pub(crate) type Files = BTreeMap<String, File>;

/// The user's files, to be read only. A real path is an absolute one with every link followed.
pub(crate) trait Disk: Sync {
    /// `None` if nothing is at the path.
    fn real_path(&self, path: &Path) -> Option<PathBuf>;

    /// Whether the path exists and has no link in it.
    fn is_real(&self, path: &Path) -> bool {
        self.real_path(path).is_some_and(|real| real == path)
    }

    /// The real path of a folder that the user named. The caller adds the help to the error.
    fn real_folder(&self, path: &Path) -> Result<PathBuf, Finding> {
        let real = self.real_path(path).filter(|real| self.is_folder(real));
        real.ok_or_else(|| Finding::error(Rule::Usage, format!("{} is not a folder", path.display())))
    }

    /// A real path as a message should name it.
    fn shown(&self, real: &Path) -> PathBuf;

    /// The real path of a file that the kustomization file `named_in` names, if the load restrictor allows it.
    fn resolve(&self, named_in: &Path, path: &str) -> Result<PathBuf, Finding>;

    /// The real path of a file that `named_in` names, if that is in or below its own folder.
    fn real_path_beside(&self, named_in: &Path, path: &str) -> Option<PathBuf> {
        let folder = self.real_path(&named_in.with_file_name("."))?;
        self.real_path(&folder.join(path)).filter(|real| real.starts_with(folder))
    }

    fn is_folder(&self, path: &Path) -> bool;

    fn is_file(&self, path: &Path) -> bool;

    /// The paths of all that a folder holds, broken links included. Empty if it cannot be read.
    fn children(&self, folder: &Path) -> Vec<PathBuf>;

    fn read(&self, path: &Path) -> Result<File, Finding>;

    /// Where to copy a file or folder from, given its real path.
    fn storage(&self, real: &Path) -> Storage {
        Storage::At(real.to_owned())
    }
}

/// Where the content of a file is kept.
pub(crate) enum Storage {
    /// At this path of the machine.
    At(PathBuf),
    /// Only in memory, as a change that is not yet written.
    Pending(File),
    /// It is a folder whose children are kept in different places.
    Scattered,
}

/// A private, temporary folder, the user's kustomize with this program and the capture script as its plugins, and git.
pub(crate) trait Scratch: Sync {
    /// The real path of a folder that is empty at first.
    fn root(&self) -> &Path;

    fn make_folder(&self, path: &Path) -> Result<(), Finding>;

    /// A file that cannot be read is left out. If a build needs it, kustomize says so.
    fn copy(&self, original: &Path, path: &Path) -> Result<(), Finding>;

    fn link(&self, target: &Path, path: &Path) -> Result<(), Finding>;

    /// Takes the place of any file or link at `path`, and makes the folders above it.
    fn write(&self, path: &Path, file: &File) -> Result<(), Finding>;

    /// Removes a folder with all that it holds, and follows no link.
    fn remove(&self, folder: &Path);

    /// Runs `kustomize build`. Runs share nothing but the root, so several can go at once.
    fn run_kustomize(&self, folder: &Path, flags: &Flags) -> Result<Ran, Finding>;

    /// The URLs of a checkout's remotes.
    fn git_remotes(&self, checkout: &Path) -> Vec<String>;

    /// Those of the real paths that git ignores, or would if they were there. None outside a checkout.
    fn ignored_by_git(&self, paths: &[PathBuf]) -> HashSet<PathBuf>;
}

/// Tells someone who waits how far many builds have come.
pub(crate) trait Progress: Sync {
    fn show(&self, activity: &str, done: usize, total: usize);

    fn clear(&self);
}

/// What one run of kustomize left.
pub(crate) struct Ran {
    /// What it printed, or how it ended if it failed.
    pub(crate) stdout: Result<String, String>,
    pub(crate) stderr: String,
    /// Whether it tried to start a container, which the user has not allowed.
    pub(crate) wanted_container: bool,
    /// The findings of this program as a plugin, as `PluginFinding::to_line` writes them.
    pub(crate) findings: String,
    /// The text of each file that the capture script wrote, by its name.
    pub(crate) captures: BTreeMap<String, String>,
}
