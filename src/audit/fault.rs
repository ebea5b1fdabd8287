//! A finding of one deployment, with what `--fix` needs to know of it.

use super::fix::Fix;
use crate::diagnostics::Finding;
use crate::krm::{Document, Identity};
use crate::kustomize::capture::{PatchSource, StockPatch};

#[derive(Clone)]
pub(super) struct Fault {
    pub(super) finding: Finding,
    /// The faulty resource, as the finished build names it. The finding names it as the patch saw it.
    pub(super) resource: Identity,
    pub(super) fix: Option<PatchFix>,
}

/// A fault that is about no one resource.
impl From<Finding> for Fault {
    fn from(finding: Finding) -> Self {
        Self { finding, resource: Identity::default(), fix: None }
    }
}

/// A fix, and the patch that it is for.
#[derive(Clone)]
pub(super) struct PatchFix {
    pub(super) source: PatchSource,
    pub(super) document: Document,
    pub(super) fix: Fix,
}

impl PatchFix {
    /// `None` for a patch that SOPS encrypted, as any change to it breaks its checksum, and for one that
    /// is no node of its file.
    pub(super) fn new(patch: StockPatch<'_>, fix: Fix) -> Option<Self> {
        let is_encrypted = patch.document.get("sops").is_some();
        (patch.entry.source.is_editable && !is_encrypted).then(|| Self {
            source: patch.entry.source.clone(),
            document: patch.document.clone(),
            fix,
        })
    }
}
