//! The patches that kubeadm applies to the Pods that it generates.

use std::collections::BTreeMap;

use crate::diagnostics::{Policy, Report, Rule};
use crate::function::Loader;
use crate::krm::Document;
use crate::kubeadm::patches::stock::StockPatch;
use crate::kubeadm::patches::{PatchTarget, folder};

/// Where kubeadm's documents name the folder.
const DIRECTORY_FIELDS: [&[&str]; 3] =
    [&["patches", "directory"], &["apply", "patches", "directory"], &["node", "patches", "directory"]];

pub(super) struct StockPatches(BTreeMap<PatchTarget, Vec<StockPatch>>);

impl StockPatches {
    pub(super) fn load(directory: &str, named_by: &Document, loader: &mut Loader<'_>) -> Self {
        let mut patches: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for file in folder::in_directory(directory, named_by, loader) {
            for document in file.documents {
                let patch = loader.report.ok(document.written.value());
                let patch = patch.map(|value| StockPatch::new(document.patch_type(), value));
                patches.entry(file.target).or_default().extend(patch);
            }
        }
        Self(patches)
    }

    /// The folder that one of kubeadm's own documents names, if it can be read. It may well be on another machine, so
    /// nothing about it is a finding.
    pub(super) fn named_in(documents: &[Document], loader: &Loader<'_>) -> Option<Self> {
        let named =
            |document: &Document| DIRECTORY_FIELDS.iter().find_map(|keys| Some(document.text(keys)?.to_owned()));
        let directory = documents.iter().find_map(named)?;
        let mut report = Report::default();
        let lenient = Policy::skipping(Some(vec![Rule::PatchFileName].into()));
        let patches =
            loader.reporting_to(&mut report).under(lenient, |quiet| Self::load(&directory, loader.document, quiet));
        (!report.has_errors()).then_some(patches)
    }

    pub(super) fn of(&self, target: PatchTarget) -> &[StockPatch] {
        self.0.get(&target).map_or(&[], Vec::as_slice)
    }
}
