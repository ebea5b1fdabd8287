//! Runs git, and keeps the variables that git gives a hook from every program that we start.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::io::{ErrorKind, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};

use crate::diagnostics::{Finding, Rule};

/// What `git rev-parse --local-env-vars` lists. With these, the git that kustomize starts for a remote base would work on the
/// user's repository.
const REPOSITORY_VARIABLES: [&str; 16] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Without these, even a git command that only reads may run a hook or write below `.git`.
const READ_ONLY_SETTINGS: [&str; 3] = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false"];
const READ_ONLY_VARIABLES: [(&str, &str); 3] =
    [("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_LFS_SKIP_SMUDGE", "1")];

/// The way to start any program.
pub(super) fn child_process(program: &str) -> Command {
    let mut command = Command::new(program);
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    command.stdin(Stdio::null());
    command
}

/// A git command in a folder, which changes nothing in the repository.
pub(super) struct Git(Command);

impl Git {
    pub(super) fn new(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = child_process("git");
        command.current_dir(folder).envs(READ_ONLY_VARIABLES);
        command.args(READ_ONLY_SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        Self(command)
    }

    pub(super) fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.0.arg(argument);
        self
    }

    /// Uses this file in place of the repository's index.
    pub(super) fn with_index(mut self, index: &Path) -> Self {
        self.0.env("GIT_INDEX_FILE", index);
        self
    }

    /// Gives it the paths on stdin, each ended by a NUL.
    pub(super) fn with_paths(mut self, paths: &[PathBuf]) -> Result<Self> {
        let mut list = tempfile::tempfile()?;
        list.write_all(
            &paths.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"]).collect::<Vec<_>>().concat(),
        )?;
        list.rewind()?;
        self.0.stdin(list);
        Ok(self)
    }

    /// What it printed, or its own message if it failed. The outer error says that git cannot be run.
    pub(super) fn run(mut self) -> Result<Result<Vec<u8>, String>> {
        let ran = self.0.output();
        if ran.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            bail!(Finding::error(Rule::Usage, "git is not on PATH").help("install it, then run this again"));
        }
        let Output { status, stdout, stderr } = ran.context("cannot run git")?;
        let message = || String::from_utf8_lossy(&stderr).lines().next().unwrap_or_default().to_owned();
        Ok(if status.success() { Ok(stdout) } else { Err(message()) })
    }

    /// The line that it printed, if it succeeded.
    pub(super) fn line(self) -> Result<Option<String>> {
        Ok(self.run()?.ok().map(|stdout| String::from_utf8_lossy(&stdout).trim_end().to_owned()))
    }
}

/// The URLs of a checkout's remotes. There are none if git is not installed.
pub(super) fn remotes(checkout: &Path) -> Vec<String> {
    let listing = Git::new(checkout, &["config", "--get-regexp", r"^remote\..*\.url$"]).line().ok().flatten();
    let lines = listing.iter().flat_map(|listing| listing.lines());
    lines.filter_map(|line| Some(line.split_once(' ')?.1.to_owned())).collect()
}

/// Those of the real paths that git ignores. A tracked file is never ignored, and nor is one outside a checkout.
pub(super) fn ignored(paths: &[PathBuf]) -> HashSet<PathBuf> {
    let mut by_checkout = BTreeMap::<_, Vec<_>>::new();
    for path in paths {
        by_checkout.entry(checkout_of(path)).or_default().push(path.clone());
    }
    let ignored_in = |(checkout, paths): (Option<&Path>, Vec<PathBuf>)| {
        // git fails if it ignores none.
        Git::new(checkout?, &["check-ignore", "-z", "--stdin"]).with_paths(&paths).ok()?.run().ok()?.ok()
    };
    by_checkout.into_iter().filter_map(ignored_in).flat_map(|listing| paths_in(&listing)).collect()
}

/// The root of the nearest checkout that holds a real path.
pub(super) fn checkout_of(real: &Path) -> Option<&Path> {
    real.ancestors().find(|folder| folder.join(".git").exists())
}

/// The records of a listing that git printed with `-z`.
pub(super) fn paths_in(listing: &[u8]) -> Vec<PathBuf> {
    let records = listing.split(|byte| *byte == 0).filter(|record| !record.is_empty());
    records.map(|record| PathBuf::from(OsStr::from_bytes(record))).collect()
}
