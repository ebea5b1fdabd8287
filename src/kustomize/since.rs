//! The deployments that a change of the files reaches, known without building them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::plan::BuildPlan;
use super::{ChangeSet, Deployment, Disk, NotJudged, Repository, Session, holds_kustomization};
use crate::diagnostics::Finding;
use crate::parallel;

const AFTER_BUILD_SETTINGS: [&str; 2] = ["postBuild", "commonMetadata"];

/// The user's files as they were at an earlier commit. They have the same paths as they have now.
#[derive(Clone, Copy)]
pub(crate) struct EarlierFiles<'a> {
    pub(crate) disk: &'a dyn Disk,
    /// The real paths of the files that were changed, added or removed since.
    pub(crate) changed: &'a BTreeSet<PathBuf>,
}

pub(crate) struct ChangedDeployments {
    pub(crate) before: Repository,
    pub(crate) after: Repository,
    /// Those whose builds may differ. The others are not listed.
    pub(crate) reached: Vec<DeploymentPair>,
}

/// One deployment on both sides of a change. A new one has no `before`, and a removed one no `after`.
pub(crate) struct DeploymentPair {
    pub(crate) before: Option<Deployment>,
    pub(crate) after: Option<Deployment>,
}

impl Session<'_> {
    /// Build a pair's `before` with `self.reading(earlier.disk)`.
    pub(crate) fn find_changed(
        &self,
        paths: &[PathBuf],
        earlier: EarlierFiles<'_>,
    ) -> Result<ChangedDeployments, Finding> {
        let paths = self.real_paths(paths)?;
        let earlier_paths: Vec<_> = paths.iter().filter_map(|path| earlier.disk.real_path(path)).collect();
        let after = self.find(&paths)?;
        let before = self.reading(earlier.disk).find(&earlier_paths)?;

        let mut pairs = paired(&before.deployments, &after.deployments);
        for pair in &mut pairs {
            let other_sides =
                (still_there(pair.after.as_ref(), earlier.disk), still_there(pair.before.as_ref(), self.disk));
            pair.before = pair.before.take().or(other_sides.0);
            pair.after = pair.after.take().or(other_sides.1);
        }
        let removed: Vec<_> = earlier.changed.iter().filter(|file| !self.disk.is_file(file)).collect();
        let are_reached = parallel::map(&pairs, |pair| is_reached(pair, earlier, &removed, self.disk));
        let reached = pairs.into_iter().zip(are_reached).filter_map(|(pair, is_reached)| is_reached.then_some(pair));
        Ok(ChangedDeployments { reached: reached.collect(), before, after })
    }
}

impl Deployment {
    /// Whether the build may read one of these real paths, or takes a setting from it.
    pub(crate) fn reads_any(&self, files: &[PathBuf], disk: &dyn Disk) -> bool {
        self.setting_files().any(|file| files.contains(file)) || BuildPlan::of(self, disk).reads_any(files.iter())
    }
}

impl ChangedDeployments {
    /// The changed settings that act on a finished build, of the Flux objects that are themselves in no build.
    pub(crate) fn changed_after_build(&self, disk: &dyn Disk) -> Vec<NotJudged> {
        let mut changed = Vec::new();
        for pair in paired(&self.before.deployments, &self.after.deployments) {
            let Some((before, after)) = pair.before.zip(pair.after) else { continue };
            let Some((old, new)) = before.deployer.as_ref().zip(after.deployer.as_ref()) else { continue };
            let is_unseen =
                |key: &&str| old.settings[key] != new.settings[key] && after.holders.iter().all(|it| disk.is_file(it));
            changed.extend(
                AFTER_BUILD_SETTINGS.into_iter().filter(is_unseen).map(|key| NotJudged::after_build(&after, key)),
            );
        }
        changed
    }
}

/// A kustomization that gains its first user, or loses its last, has neither come nor gone, and nor has one that can no longer
/// be read. It is compared with itself.
fn still_there(deployment: Option<&Deployment>, other_side: &dyn Disk) -> Option<Deployment> {
    let plain = deployment.filter(|deployment| deployment.deployer.is_none())?;
    holds_kustomization(&plain.folder, other_side).then(|| plain.clone())
}

/// Pairs the most alike first, so that an object whose path or name was changed is still compared with its former self.
fn paired(before: &[Deployment], after: &[Deployment]) -> Vec<DeploymentPair> {
    type Likeness = fn(&Deployment, &Deployment) -> bool;
    fn is_same_object(one: &Deployment, other: &Deployment) -> bool {
        let id = |it: &Deployment| it.deployer.as_ref().map(|it| (it.name.clone(), it.namespace.clone()));
        id(one) == id(other)
    }
    let likenesses: [Likeness; 4] = [
        |old, new| old.folder == new.folder && is_same_object(old, new) && old.holders.first() == new.holders.first(),
        |old, new| old.folder == new.folder && is_same_object(old, new),
        |old, new| old.deployer.is_some() && is_same_object(old, new) && old.holders.first() == new.holders.first(),
        |old, new| old.folder == new.folder,
    ];
    let mut unpaired: Vec<_> = before.iter().collect();
    let mut pairs: Vec<_> = after.iter().map(|new| DeploymentPair { before: None, after: Some(new.clone()) }).collect();
    for is_alike in likenesses {
        for (pair, new) in pairs.iter_mut().zip(after).filter(|(pair, _)| pair.before.is_none()) {
            let position = unpaired.iter().position(|old| is_alike(old, new));
            pair.before = position.map(|position| unpaired.remove(position).clone());
        }
    }
    pairs.extend(unpaired.into_iter().map(|old| DeploymentPair { before: Some(old.clone()), after: None }));
    pairs
}

/// The old build comes to read other files than the new one only through a changed file, which the new one then reads too. So
/// the old one is asked only about `removed`.
fn is_reached(pair: &DeploymentPair, earlier: EarlierFiles<'_>, removed: &[&PathBuf], disk: &dyn Disk) -> bool {
    let (Some(before), Some(after)) = (&pair.before, &pair.after) else { return true };
    let new = BuildPlan::of(after, disk);
    let texts = |changes: &ChangeSet| changes.iter().map(|it| (it.path.clone(), it.new.clone())).collect::<Vec<_>>();
    before.folder != after.folder
        || before.is_under_flux != after.is_under_flux
        || before.deployer.is_some() != after.deployer.is_some()
        || new.reads_any(earlier.changed.iter())
        || texts(&before.changes_before_build(earlier.disk)) != texts(&new.changes)
        || !removed.is_empty() && BuildPlan::of(before, earlier.disk).reads_any(removed.iter().copied())
}
