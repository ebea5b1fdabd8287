//! The one driver through which the commands on a repository find and build its deployments.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Build, ChangeSet, Deployment, Disk, Flags, Progress, Repository, Scratch, Workspace, location_of};
use crate::diagnostics::{Finding, Rule};
use crate::parallel;

#[derive(Clone, Copy)]
pub(crate) struct Session<'a> {
    pub(crate) disk: &'a dyn Disk,
    pub(crate) scratch: &'a dyn Scratch,
    pub(crate) progress: &'a dyn Progress,
    pub(crate) flags: &'a Flags,
}

impl<'a> Session<'a> {
    /// This session on other files, such as those of `ChangeSet::over`.
    pub(crate) fn reading(&self, disk: &'a dyn Disk) -> Self {
        Self { disk, ..*self }
    }

    /// The kustomizations in and below the folders that the user named, and the deployments that build them.
    pub(crate) fn find(&self, paths: &[PathBuf]) -> Result<Repository, Finding> {
        let scope: Result<_, Finding> = paths.iter().map(|path| self.disk.real_folder(path)).collect();
        let scope = scope.map_err(|error| error.help("name one that holds kustomizations"))?;
        Ok(Repository::below(scope, self.disk))
    }

    pub(crate) fn workspace(&self, deployment: &Deployment) -> Result<Workspace<'a>, Finding> {
        Workspace::new(deployment, self.disk, self.scratch, self.flags)
    }

    /// An error says that kustomize could not be run. A build that fails is an `Ok`.
    pub(crate) fn build(&self, deployment: &Deployment) -> Result<Build, Finding> {
        self.workspace(deployment)?.build()
    }

    /// Builds each deployment as it will be once `changes` are written.
    pub(crate) fn build_all(
        &self,
        activity: &str,
        deployments: &[&Deployment],
        changes: &ChangeSet,
    ) -> Result<Vec<Build>, Finding> {
        let disk = changes.over(self.disk);
        let changed = self.reading(&disk);
        self.each(activity, deployments, |deployment| changed.build(deployment)).into_iter().collect()
    }

    /// Does slow work on each item, on all cores, and shows how far it has come. The results keep the items' order.
    pub(crate) fn each<T: Sync, R: Send>(&self, activity: &str, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let done = AtomicUsize::new(0);
        self.progress.show(activity, 0, items.len());
        let results = parallel::map_slow(items, |item| {
            let result = work(item);
            self.progress.show(activity, done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
            result
        });
        self.progress.clear();
        results
    }

    /// The error of a build that failed. It stands at the lowest layer that kustomize names, so that a broken base is
    /// reported at one place.
    pub(crate) fn not_built(&self, deployment: &Deployment, build: &Build) -> Option<Finding> {
        let whole_reason = build.output.as_ref().err()?;
        let (location, reason) = match &build.failure_below {
            Some((folder, reason)) if self.disk.is_folder(folder) => (location_of(folder, self.disk), reason),
            _ => (deployment.location.clone(), whole_reason),
        };
        let folder = self.disk.shown(&deployment.folder);
        let message = format!("the build of {} fails: {}", folder.display(), self.with_relative_paths(reason));
        let error = Finding::error(Rule::NotBuilt, message).at(location);
        Some(error.help("run kustomize build for its whole message").help("give any flags that it needs after `--`"))
    }

    /// kustomize names files by their absolute paths, and our messages name them from the working directory.
    fn with_relative_paths(&self, kustomize_error: &str) -> String {
        match self.disk.real_path(Path::new(".")) {
            Some(here) if here.parent().is_some() => kustomize_error.replace(&format!("{}/", here.display()), ""),
            _ => kustomize_error.to_owned(),
        }
    }
}
