//! What the user asked to have audited, and how.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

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
        !self.exclusions.0.is_empty() && real().is_some_and(|real| self.exclusions.cover(&real))
    }

    pub(super) fn excludes(&self, deployment: &Deployment) -> bool {
        // The last step lets `west/**` match a folder that has no kustomization.
        self.exclusions.cover(&deployment.folder.join("*")) || self.excludes_file(&deployment.location.file)
    }
}

/// The globs of `--exclude`, each with the real path of a folder that it starts from.
pub(crate) struct Exclusions(Vec<(PathBuf, GlobMatcher)>);

impl Exclusions {
    /// A glob starts from the working directory, and from each PATH.
    pub(crate) fn new(written: &[String], paths: &[PathBuf], disk: &dyn Disk) -> Result<Self, Finding> {
        let mut globs = Vec::new();
        for written in written {
            // A leading `/` or `..` only moves the start.
            let (mut lead, mut names) = (PathBuf::new(), PathBuf::new());
            for step in Path::new(written).components() {
                let is_lead = names.as_os_str().is_empty() && !matches!(step, Component::Normal(_));
                if is_lead { lead.push(step) } else { names.push(step) }
            }
            let glob = GlobBuilder::new(&names.to_string_lossy()).literal_separator(true).build();
            let glob = glob.map_err(|error| Finding::error(Rule::Usage, error.to_string()).context("--exclude"))?;
            let folders = paths.iter().map(PathBuf::as_path).chain([Path::new(".")]);
            let starts: HashSet<_> = folders.filter_map(|folder| disk.real_folder(&folder.join(&lead)).ok()).collect();
            globs.extend(starts.into_iter().map(|start| (start, glob.compile_matcher())));
        }
        Ok(Self(globs))
    }

    /// Whether a glob matches a real path, or a folder above it.
    fn cover(&self, real: &Path) -> bool {
        self.0.iter().any(|(start, glob)| {
            let mut steps = real.strip_prefix(start).into_iter().flat_map(Path::ancestors);
            steps.any(|path| path.file_name().is_some() && glob.is_match(path))
        })
    }
}
