//! One deployment, and what its tool does before kustomize runs.

use std::path::PathBuf;
use std::sync::Arc;

use super::deployer::{AddedPatch, Deployer, Tool};
use super::encrypted::without_encrypted_patches;
use super::fields::KustomizationFields;
use super::{argo, flux};
use crate::diagnostics::{Lines, Location};
use crate::krm::Document;
use crate::kustomize::kustomization::file_in;
use crate::kustomize::{ChangeSet, Disk, Flags, Graph, Kustomization};

/// One build as its tool makes it: a kustomization that nothing uses, a Flux Kustomization, or an Argo CD Application.
#[derive(Clone)]
pub(crate) struct Deployment {
    /// The folder as messages name it, or the name of the Flux or Argo CD object. Where two objects share a name, what
    /// tells them apart follows in brackets.
    pub(crate) name: String,
    /// The real path of the folder that is built.
    pub(crate) folder: PathBuf,
    /// Where a finding about the whole build stands.
    pub(crate) location: Location,
    pub(in crate::kustomize) deployer: Option<Arc<Deployer>>,
    /// The real paths of the folders whose builds hold its object, or of the file that does if no build does.
    pub(in crate::kustomize) holders: Vec<PathBuf>,
    /// Flux lets a kustomization name files outside its folder.
    pub(in crate::kustomize) is_under_flux: bool,
}

impl Deployment {
    /// What `kustomize build` makes of a kustomization.
    pub(crate) fn plain(kustomization: &Kustomization) -> Self {
        Self {
            name: kustomization.shown.display().to_string(),
            folder: kustomization.folder.clone(),
            location: Location::new(kustomization.file().to_string_lossy().into(), Lines::OWN, 1),
            deployer: None,
            holders: Vec::new(),
            is_under_flux: false,
        }
    }

    /// The name of its Flux or Argo CD object.
    pub(crate) fn object_name(&self) -> Option<&str> {
        Some(&self.deployer.as_ref()?.name)
    }

    /// Where its object says what goes to a key of the top kustomization, such as `namespace`. A list has one for each entry.
    pub(crate) fn written_settings(&self, key: &str) -> Vec<Document> {
        let all = self.deployer.iter().flat_map(|deployer| &deployer.written_settings);
        all.filter(|(goes_to, _)| *goes_to == key).map(|(_, written)| written.clone()).collect()
    }

    /// The kustomizations of this build, the top one with its tool's settings.
    pub(crate) fn graph(&self, disk: &dyn Disk) -> Graph {
        Graph::of(std::slice::from_ref(&self.folder), &self.top_as_deployed(disk).over(disk))
    }

    /// What the tool changes in its own checkout before it runs kustomize.
    pub(in crate::kustomize) fn changes_before_build(&self, disk: &dyn Disk) -> ChangeSet {
        let mut changes = self.top_as_deployed(disk);
        if self.decrypts() {
            for kustomization in self.graph(disk).all() {
                if let Some(text) = without_encrypted_patches(kustomization, disk) {
                    changes.create(&kustomization.absolute_file(), &text, None);
                }
            }
        }
        changes
    }

    /// Empty if the tool leaves the top kustomization as it is.
    fn top_as_deployed(&self, disk: &dyn Disk) -> ChangeSet {
        let mut changes = ChangeSet::default();
        let Some(deployer) = &self.deployer else { return changes };
        let file = file_in(&self.folder, disk);
        let own = Kustomization::read(&disk.shown(&self.folder), disk).and_then(|own| own.root.value());
        let own = own.ok().and_then(|value| value.as_object().cloned()).map(KustomizationFields);
        // A kustomization that cannot be read is left for kustomize to refuse.
        if own.is_none() && disk.is_file(&file) {
            return changes;
        }
        let deployed = match deployer.tool {
            Tool::Flux => flux::kustomization(deployer, &self.folder, own.clone(), disk),
            Tool::Argo => argo::kustomization(deployer, &self.folder, own.clone(), disk),
        };
        if own.as_ref() != Some(&deployed) {
            changes.create(&file, &deployed.into_text(), None);
        }
        changes
    }

    pub(in crate::kustomize) fn decrypts(&self) -> bool {
        self.deployer.as_ref().is_some_and(|it| it.tool == Tool::Flux && it.settings["decryption"].is_object())
    }

    pub(in crate::kustomize) fn has_jsonnet(&self, disk: &dyn Disk) -> bool {
        self.deployer.as_ref().is_some_and(|it| it.tool == Tool::Argo && argo::has_jsonnet(it, &self.folder, disk))
    }

    pub(in crate::kustomize) fn flags(&self, given: &Flags) -> Flags {
        let mut flags = given.clone();
        if self.is_under_flux {
            flags.lift_restriction();
        }
        flags
    }

    /// The real paths of the files that hold its object's patches and overrides, which kustomize does not read.
    pub(in crate::kustomize) fn setting_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.deployer.iter().flat_map(|it| it.patches.iter().map(|patch| &patch.file).chain(&it.override_files))
    }

    pub(in crate::kustomize) fn added_patches(&self) -> Vec<AddedPatch> {
        self.deployer.as_ref().map(|deployer| deployer.patches.clone()).unwrap_or_default()
    }
}
