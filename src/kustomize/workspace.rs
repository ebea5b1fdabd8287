//! A private copy of one deployment, in which kustomize builds what may never be written.
//!
//! Each file stands at its own real path below the copy's root, so that `../../base` still leads to the base.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::deployment::encrypted_patches;
use super::graph::is_git_data;
use super::layout::Layout;
use super::plan::BuildPlan;
use super::plugins::DisabledPlugin;
use super::{AddedPatch, Build, Deployment, Disk, Flags, Kustomization, Scratch, Storage};
use crate::diagnostics::{Finding, Rule};
use crate::krm::Document;

/// Its methods take the real paths of the originals. The copy is removed when this is dropped.
pub(crate) struct Workspace<'a> {
    disk: &'a dyn Disk,
    scratch: &'a dyn Scratch,
    root: PathBuf,
    layout: Layout,
    /// The real path of the folder that is built.
    top: PathBuf,
    flags: Flags,
    layers: Vec<BuildLayer>,
    disabled_plugin: Option<DisabledPlugin>,
}

/// A kustomization that takes part in a build: the top one, a base or a Component.
#[derive(Clone)]
pub(crate) struct BuildLayer {
    /// What kustomize reads. In the top layer, it has the settings of Flux or Argo CD.
    pub(crate) built: Kustomization,
    /// What the user's file says. `None` if Flux generates the kustomization.
    pub(crate) written: Option<Kustomization>,
    /// The patches of Flux or Argo CD, which follow the `patches` of `written`.
    pub(crate) added_patches: Vec<AddedPatch>,
    /// The entries of `patches` in `written` that `built` lacks, as only Flux can decrypt them.
    pub(crate) encrypted_patches: Vec<Document>,
}

impl<'a> Workspace<'a> {
    pub(super) fn new(
        deployment: &Deployment,
        plan: BuildPlan,
        disk: &'a dyn Disk,
        scratch: &'a dyn Scratch,
        flags: &Flags,
    ) -> Result<Self, Finding> {
        static COPIES: AtomicUsize = AtomicUsize::new(0);
        let plan = plan.running_own_configs(deployment, flags, disk);
        let workspace = Self {
            disk,
            scratch,
            root: scratch.root().join(COPIES.fetch_add(1, Ordering::Relaxed).to_string()),
            top: deployment.folder.clone(),
            flags: deployment.flags(flags),
            layers: layers_of(deployment, &plan, disk),
            disabled_plugin: plan.disabled_plugin(flags),
            layout: plan.layout,
        };
        workspace.fill(&plan.changes.over(disk))?;
        Ok(workspace)
    }

    fn fill(&self, disk: &dyn Disk) -> Result<(), Finding> {
        // Listed first, since the scratch folder may be among them.
        let mut linked = self.layout.linked(disk);
        for folder in &self.layout.folders {
            self.scratch.make_folder(&self.copy_of(folder))?;
        }
        for file in &self.layout.files {
            match disk.storage(file) {
                Storage::At(original) => self.scratch.copy(&original, &self.copy_of(file))?,
                Storage::Pending(pending) => self.scratch.write(&self.copy_of(file), &pending)?,
                Storage::Scattered => {}
            }
        }
        while let Some(path) = linked.pop() {
            let Some(real) = disk.real_path(&path) else { continue };
            match disk.storage(&real) {
                _ if self.layout.holds(&real) => self.scratch.link(&self.copy_of(&real), &self.copy_of(&path))?,
                Storage::At(original) => self.scratch.link(&original, &self.copy_of(&path))?,
                Storage::Pending(pending) => self.scratch.write(&self.copy_of(&path), &pending)?,
                Storage::Scattered if real == path => {
                    self.scratch.make_folder(&self.copy_of(&path))?;
                    linked.extend(disk.children(&path).into_iter().filter(|child| !is_git_data(child)));
                }
                Storage::Scattered => self.scratch.link(&real, &self.copy_of(&path))?,
            }
        }
        Ok(())
    }

    fn copy_of(&self, real: &Path) -> PathBuf {
        self.root.join(real.strip_prefix("/").unwrap_or(real))
    }

    /// In the order in which kustomize gets to their patches, so the top one is last.
    pub(crate) fn layers(&self) -> Vec<BuildLayer> {
        self.layers.clone()
    }

    /// Replaces a copied file, or adds one to a copied folder or to new folders in that.
    pub(crate) fn write(&self, path: &Path, text: String) -> Result<(), Finding> {
        // Any other folder may be a link to the user's own.
        let is_copied = |folder: &Path| self.layout.folders.contains(folder);
        let nearest = path.ancestors().skip(1).find(|folder| is_copied(folder) || self.disk.is_folder(folder));
        if !nearest.is_some_and(is_copied) {
            let message = format!("{} is in no folder that a kustomization names", path.display());
            return Err(Finding::error(Rule::FileAccess, message));
        }
        self.scratch.write(&self.copy_of(path), &text.into())
    }

    /// Builds the copy as it now is.
    pub(crate) fn build(&self) -> Result<Build, Finding> {
        if let Some(plugin) = &self.disabled_plugin {
            return Ok(Build::refused(plugin.clone()));
        }
        let ran = self.scratch.run_kustomize(&self.copy_of(&self.top), &self.flags)?;
        Ok(Build::of(ran, &self.root.to_string_lossy()))
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        self.scratch.remove(&self.root);
    }
}

fn layers_of(deployment: &Deployment, plan: &BuildPlan, disk: &dyn Disk) -> Vec<BuildLayer> {
    let layer = |built: &Kustomization| {
        let written =
            if plan.changes.is_empty() { Some(built.clone()) } else { Kustomization::read(&built.shown, disk).ok() };
        let decrypted = written.iter().filter(|_| deployment.decrypts());
        BuildLayer {
            built: built.clone(),
            added_patches: if built.folder == deployment.folder { deployment.added_patches() } else { Vec::new() },
            encrypted_patches: decrypted.flat_map(|written| encrypted_patches(written, disk)).collect(),
            written,
        }
    };
    plan.graph.layers_in_build_order(&deployment.folder).into_iter().map(layer).collect()
}
