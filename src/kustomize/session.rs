//! The one driver through which the commands on a repository find and build its deployments.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::discovery::{Explorer, Extent, FolderDeployments};
use super::plan::BuildPlan;
use super::{Build, ChangeSet, Deployment, Disk, Flags, Progress, Repository, Scratch, Workspace, location_of};
use crate::diagnostics::{Finding, Rule};
use crate::parallel;

#[derive(Clone, Copy)]
pub(crate) struct Session<'a> {
    pub(crate) disk: &'a dyn Disk,
    pub(crate) scratch: &'a dyn Scratch,
    pub(crate) progress: &'a dyn Progress,
    pub(crate) flags: &'a Flags,
    pub(crate) kept_builds: &'a KeptBuilds,
}

/// The builds that were made to find Flux and Argo CD objects: by their folders, and then by all that they read.
#[derive(Default)]
pub(crate) struct KeptBuilds(Mutex<HashMap<PathBuf, HashMap<u64, Build>>>);

impl KeptBuilds {
    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, HashMap<u64, Build>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Session<'a> {
    /// This session on other files, such as those of `ChangeSet::over`.
    pub(crate) fn reading(&self, disk: &'a dyn Disk) -> Self {
        Self { disk, ..*self }
    }

    /// The kustomizations in and below the folders that the user named, and the deployments that concern them.
    /// A file stands for the deployments that use it.
    pub(crate) fn find(&self, paths: &[PathBuf]) -> Result<Repository, Finding> {
        Repository::find(self.real_paths(paths)?, Extent::Below, self)
    }

    /// As `find`, and also the overlays elsewhere in the checkout that use a kustomization in those folders.
    pub(crate) fn find_with_users(&self, paths: &[PathBuf]) -> Result<Repository, Finding> {
        Repository::find(self.real_paths(paths)?, Extent::WithUsers, self)
    }

    /// The deployments that build this very folder. It is quicker than `find`, as it makes only the builds that lead to them.
    pub(crate) fn deployments_of(&self, folder: &Path) -> Result<FolderDeployments, Finding> {
        FolderDeployments::find(&self.disk.real_folder(folder)?, self)
    }

    pub(super) fn real_paths(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>, Finding> {
        let real = |path: &PathBuf| {
            let file = self.disk.real_path(path).filter(|real| self.disk.is_file(real));
            file.map_or_else(|| self.disk.real_folder(path), Ok)
        };
        let paths: Result<_, Finding> = paths.iter().map(real).collect();
        paths.map_err(|error| error.help("name one that holds kustomizations"))
    }

    pub(crate) fn workspace(&self, deployment: &Deployment) -> Result<Workspace<'a>, Finding> {
        self.workspace_for(deployment, BuildPlan::of(deployment, self.disk))
    }

    fn workspace_for(&self, deployment: &Deployment, plan: BuildPlan) -> Result<Workspace<'a>, Finding> {
        Workspace::new(deployment, plan, self.disk, self.scratch, self.flags)
    }

    /// An error says that kustomize could not be run. A build that fails is an `Ok`.
    pub(crate) fn build(&self, deployment: &Deployment) -> Result<Build, Finding> {
        let plan = BuildPlan::of(deployment, self.disk);
        let is_worth_keeping = self.kept_builds.lock().contains_key(&deployment.folder);
        let fingerprint = is_worth_keeping.then(|| plan.fingerprint(deployment, self.flags, self.disk)).flatten();
        let Some(fingerprint) = fingerprint else { return self.workspace_for(deployment, plan)?.build() };

        let kept = self.kept_builds.lock().get(&deployment.folder).and_then(|kept| kept.get(&fingerprint).cloned());
        let build = kept.map_or_else(|| self.workspace_for(deployment, plan)?.build(), Ok)?;
        self.kept_builds.lock().entry(deployment.folder.clone()).or_default().insert(fingerprint, build.clone());
        Ok(build)
    }

    /// As `build`, for a caller that has a fresh workspace of the deployment anyway.
    pub(crate) fn build_in(&self, workspace: &Workspace<'_>, deployment: &Deployment) -> Result<Build, Finding> {
        let may_be_kept = self.kept_builds.lock().contains_key(&deployment.folder);
        if may_be_kept { self.build(deployment) } else { workspace.build() }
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
        if items.is_empty() {
            return Vec::new();
        }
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
        let error = Finding::error(Rule::NotBuilt, message).at(build.disabled_plugin_at.clone().unwrap_or(location));
        Some(if build.needs_plugins {
            error.help("if you trust the repository's plugins, end the command with `-- --enable-alpha-plugins`")
        } else {
            error.help("run kustomize build for its whole message").help("give any flags that it needs after `--`")
        })
    }

    /// kustomize names files by their absolute paths, and our messages name them from the working directory.
    fn with_relative_paths(&self, kustomize_error: &str) -> String {
        match self.disk.real_path(Path::new(".")) {
            Some(here) if here.parent().is_some() => kustomize_error.replace(&format!("{}/", here.display()), ""),
            _ => kustomize_error.to_owned(),
        }
    }
}

impl Explorer for Session<'_> {
    fn disk(&self) -> &dyn Disk {
        self.disk
    }

    fn build_and_keep(&self, deployments: &[&Deployment]) -> Result<Vec<Build>, Finding> {
        for deployment in deployments {
            self.kept_builds.lock().entry(deployment.folder.clone()).or_default();
        }
        self.build_all("Looking for deployments", deployments, &ChangeSet::default())
    }

    fn git_remotes(&self, checkout: &Path) -> Vec<String> {
        self.scratch.git_remotes(checkout)
    }
}
