//! The files that Flux leaves out of a source: its defaults, and those that `.sourceignore` files name.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::kustomize::Disk;

/// The names that Flux leaves out by default, as far as they can be or hold a manifest.
const DEFAULTS: [&str; 12] = [
    ".github",
    ".circleci",
    ".travis.yml",
    ".gitlab-ci.yml",
    "appveyor.yml",
    ".drone.yml",
    "cloudbuild.yaml",
    "codeship-services.yml",
    "codeship-steps.yml",
    ".goreleaser.yml",
    ".sops.yaml",
    ".flux.yaml",
];

pub(super) struct SourceIgnore<'a> {
    root: &'a Path,
    /// The source's `spec.ignore`, which follows the patterns of all files.
    of_source: Option<Vec<IgnorePattern>>,
    disk: &'a dyn Disk,
    /// The patterns of each folder that was asked about.
    read: RefCell<HashMap<PathBuf, Vec<IgnorePattern>>>,
}

/// A line in the syntax of `.gitignore`.
struct IgnorePattern {
    glob: GlobMatcher,
    is_negated: bool,
    is_for_folders: bool,
}

impl<'a> SourceIgnore<'a> {
    pub(super) fn new(root: &'a Path, of_source: Option<&str>, disk: &'a dyn Disk) -> Self {
        let of_source = of_source.map(patterns);
        Self { root, of_source, disk, read: RefCell::default() }
    }

    /// The last pattern that matches decides. Unlike in git, it may take back a file whose folder is excluded.
    pub(super) fn excludes(&self, real: &Path) -> bool {
        let Ok(from_root) = real.strip_prefix(self.root) else { return false };
        let is_default = |name: &OsStr| DEFAULTS.iter().any(|it| name == *it);
        let mut is_excluded = self.of_source.is_none() && from_root.iter().any(is_default);

        let is_folder = self.disk.is_folder(real);
        let mut read = self.read.borrow_mut();
        let folders: Vec<_> = real.ancestors().skip(1).take_while(|folder| folder.starts_with(self.root)).collect();
        for folder in folders.into_iter().rev() {
            let patterns = read.entry(folder.to_owned()).or_insert_with(|| self.patterns_in(folder));
            let path = real.strip_prefix(folder).unwrap_or(real);
            if let Some(pattern) = patterns.iter().rfind(|pattern| pattern.matches(path, is_folder)) {
                is_excluded = !pattern.is_negated;
            }
        }
        let of_source = self.of_source.iter().flatten().rfind(|pattern| pattern.matches(from_root, is_folder));
        of_source.map_or(is_excluded, |pattern| !pattern.is_negated)
    }

    fn patterns_in(&self, folder: &Path) -> Vec<IgnorePattern> {
        self.disk.read(&folder.join(".sourceignore")).map(|file| patterns(&file.text)).unwrap_or_default()
    }
}

fn patterns(text: &str) -> Vec<IgnorePattern> {
    text.lines().filter_map(IgnorePattern::parse).collect()
}

impl IgnorePattern {
    fn parse(line: &str) -> Option<Self> {
        let line = line.trim_end();
        if line.is_empty() || line.starts_with('#') {
            return None;
        }
        let (is_negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let (is_for_folders, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let glob = if line.contains('/') { line.trim_start_matches('/').to_owned() } else { format!("**/{line}") };
        let glob = GlobBuilder::new(&glob).literal_separator(true).build().ok()?.compile_matcher();
        Some(Self { glob, is_negated, is_for_folders })
    }

    /// Whether it matches the path, or a folder above it.
    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let skipped = usize::from(self.is_for_folders && !is_folder);
        path.ancestors().skip(skipped).any(|step| !step.as_os_str().is_empty() && self.glob.is_match(step))
    }
}
