//! What the user asked to have audited, and how.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::diagnostics::{Finding, Rule};
use crate::function::Declarations;
use crate::kustomize::{Deployment, Disk, Graph, Session};

/// Gives what `compile --check` says of some compiled files, which kustomizations of the graph list.
type CompiledCheck = fn(&Graph, &HashSet<PathBuf>, Session<'_>) -> Result<Vec<Finding>, Finding>;

#[derive(Clone, Copy)]
pub(crate) struct Audit<'a> {
    pub(crate) paths: &'a [PathBuf],
    pub(crate) exclusions: &'a Exclusions,
    /// The schemas and the release that Check goes by.
    pub(crate) declarations: &'a Declarations,
    pub(crate) stale_files: CompiledCheck,
    pub(crate) session: Session<'a>,
}

impl<'a> Audit<'a> {
    /// The same audit of other files.
    pub(super) fn reading(self, disk: &'a dyn Disk) -> Self {
        Self { session: self.session.reading(disk), ..self }
    }

    /// Whether `--exclude` covers a file, by its name in messages.
    pub(super) fn excludes_file(&self, shown: &str) -> bool {
        let real = || self.session.disk.real_path(Path::new(shown));
        !self.exclusions.globs.is_empty() && real().is_some_and(|real| self.exclusions.cover(&real))
    }

    pub(super) fn excludes(&self, deployment: &Deployment) -> bool {
        // The last step lets `west/**` match a folder that has no kustomization.
        self.exclusions.cover(&deployment.folder.join("*")) || self.excludes_file(&deployment.location.file)
    }
}

/// The globs of `--exclude`.
pub(crate) struct Exclusions {
    globs: GlobSet,
    /// The real paths of the folders that a glob starts from: the working directory, and each PATH.
    starts: Vec<PathBuf>,
}

impl Exclusions {
    pub(crate) fn new(written: &[String], paths: &[PathBuf], disk: &dyn Disk) -> Result<Self, Finding> {
        let refusal = |error: globset::Error| Finding::error(Rule::Usage, error.to_string()).context("--exclude");
        let mut globs = GlobSetBuilder::new();
        for glob in written.iter().map(|glob| glob.trim_start_matches("./").trim_end_matches('/')) {
            globs.add(GlobBuilder::new(glob).literal_separator(true).build().map_err(refusal)?);
        }
        let starts = paths.iter().map(PathBuf::as_path).chain([Path::new(".")]);
        let starts = starts.filter_map(|path| disk.real_folder(path).ok()).collect();
        Ok(Self { globs: globs.build().map_err(refusal)?, starts })
    }

    /// Whether a glob matches a real path, or a folder above it.
    fn cover(&self, real: &Path) -> bool {
        let relative = self.starts.iter().filter_map(|start| real.strip_prefix(start).ok());
        let mut steps = relative.chain([real]).flat_map(Path::ancestors);
        steps.any(|path| path.file_name().is_some() && self.globs.is_match(path))
    }
}
