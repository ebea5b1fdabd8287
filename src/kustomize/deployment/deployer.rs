//! The Flux or Argo CD object that has a folder built.

use std::path::PathBuf;

use serde_json::Value;

use crate::krm::Document;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::kustomize) enum Tool {
    Flux,
    Argo,
}

/// A Flux Kustomization, or one source of an Argo CD Application.
///
/// ```yaml
/// apiVersion: kustomize.toolkit.fluxcd.io/v1
/// kind: Kustomization
/// metadata: {name: shop}
/// spec:
///   path: ./apps/shop
///   targetNamespace: prod
/// ```
pub(in crate::kustomize) struct Deployer {
    pub(in crate::kustomize) tool: Tool,
    pub(in crate::kustomize) name: String,
    pub(in crate::kustomize) namespace: String,
    /// The real path of the folder that the object's `path` starts from.
    pub(in crate::kustomize) root: PathBuf,
    /// Flux's `spec`, or Argo CD's `source`, after the patches of overlays and parents.
    pub(in crate::kustomize) settings: Value,
    /// The real paths of Argo CD's `.argocd-source` files, which `settings` has taken in.
    pub(in crate::kustomize) override_files: Vec<PathBuf>,
    /// The `spec.ignore` of Flux's source, which takes the place of Flux's default patterns.
    pub(in crate::kustomize) source_ignore: Option<String>,
    pub(in crate::kustomize) patches: Vec<AddedPatch>,
    /// Where the other settings are written, by the kustomization's key that each goes to. A list has one for each entry.
    pub(in crate::kustomize) written_settings: Vec<(&'static str, Document)>,
}

/// An entry of the `patches` of a Flux or Argo CD object.
#[derive(Clone)]
pub(crate) struct AddedPatch {
    pub(crate) written: Document,
    /// The real path of the file that it is written in.
    pub(crate) file: PathBuf,
    /// Whether `written` is a node of that file. It is not if it stands inside another inline patch, or if a template made it.
    pub(crate) is_editable: bool,
}

impl Tool {
    /// The settings besides `patches` that change a build: the kustomization's key, and the object's.
    pub(in crate::kustomize) fn settings(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Flux => &[
                ("namespace", "targetNamespace"),
                ("namePrefix", "namePrefix"),
                ("nameSuffix", "nameSuffix"),
                ("images", "images"),
                ("components", "components"),
            ],
            Self::Argo => &[
                ("namespace", "namespace"),
                ("namePrefix", "namePrefix"),
                ("nameSuffix", "nameSuffix"),
                ("images", "images"),
                ("components", "components"),
                ("replicas", "replicas"),
                ("commonLabels", "commonLabels"),
                ("commonAnnotations", "commonAnnotations"),
            ],
        }
    }

    /// The map among an object's settings that has those keys, and `patches`.
    pub(in crate::kustomize) fn options(self, settings: &Value) -> &Value {
        match self {
            Self::Flux => settings,
            Self::Argo => &settings["kustomize"],
        }
    }
}
