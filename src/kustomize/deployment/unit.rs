//! One deployment, and what its tool does before kustomize runs.

use std::path::PathBuf;

use super::deployer::Deployer;
use crate::diagnostics::{Lines, Location};
use crate::krm::Document;
use crate::kustomize::kustomization::file_in;
use crate::kustomize::{ChangeSet, Disk, Flags, Graph, Kustomization};

/// One build as its tool makes it: a kustomization that nothing uses, a Flux Kustomization, or an Argo CD Application.
#[derive(Clone)]
pub(crate) struct Deployment {
    /// The folder as messages name it, or the name of the Flux or Argo CD object.
    pub(crate) name: String,
    /// The real path of the folder that is built.
    pub(crate) folder: PathBuf,
    /// Where a finding about the whole build stands.
    pub(crate) location: Location,
    pub(super) deployer: Option<Deployer>,
    /// Flux lets a kustomization name files outside its folder.
    pub(super) is_under_flux: bool,
}

/// An entry of the `patches` of a Flux or Argo CD object.
#[derive(Clone)]
pub(crate) struct AddedPatch {
    pub(crate) written: Document,
    /// The real path of the file that it is written in.
    pub(crate) file: PathBuf,
}

impl Deployment {
    /// What `kustomize build` makes of a kustomization.
    pub(crate) fn plain(kustomization: &Kustomization) -> Self {
        Self {
            name: kustomization.shown.display().to_string(),
            folder: kustomization.folder.clone(),
            location: Location::new(kustomization.file().to_string_lossy().into(), Lines::OWN, 1),
            deployer: None,
            is_under_flux: false,
        }
    }

    /// The kustomizations of this build, the top one with its tool's settings.
    pub(crate) fn graph(&self, disk: &dyn Disk) -> Graph {
        Graph::of(std::slice::from_ref(&self.folder), &self.changes_before_build(disk).over(disk))
    }

    /// What the tool changes in its own checkout before it runs kustomize.
    pub(in crate::kustomize) fn changes_before_build(&self, disk: &dyn Disk) -> ChangeSet {
        let mut changes = ChangeSet::default();
        let Some(deployer) = &self.deployer else { return changes };
        let (file, own) = (file_in(&self.folder, disk), Kustomization::read(&disk.shown(&self.folder), disk).ok());
        // A kustomization that cannot be read is left for kustomize to refuse.
        if (own.is_some() || !disk.is_file(&file))
            && let Ok(text) = deployer.kustomization(own.as_ref(), disk)
        {
            changes.create(&file, &text, None);
        }
        changes
    }

    pub(in crate::kustomize) fn flags(&self, given: &Flags) -> Flags {
        let mut flags = given.clone();
        if self.is_under_flux {
            flags.lift_restriction();
        }
        flags
    }

    pub(in crate::kustomize) fn added_patches(&self) -> Vec<AddedPatch> {
        let Some(deployer) = &self.deployer else { return Vec::new() };
        deployer
            .list("patches")
            .into_iter()
            .map(|written| AddedPatch { written, file: deployer.file.clone() })
            .collect()
    }
}
