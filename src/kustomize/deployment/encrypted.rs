//! The patch files that Flux decrypts before it builds. We have no key, so a build goes without them.

use super::fields::KustomizationFields;
use crate::diagnostics::Lines;
use crate::krm::{Document, Input};
use crate::kustomize::{Disk, Kustomization, field};

/// The entries of `patches` whose files SOPS encrypted.
pub(in crate::kustomize) fn encrypted_patches(kustomization: &Kustomization, disk: &dyn Disk) -> Vec<Document> {
    let mut entries = kustomization.list("patches").unwrap_or_default();
    entries.retain(|entry| names_encrypted_file(entry, kustomization, disk));
    entries
}

/// The text of a kustomization without those entries, if it has any.
pub(super) fn without_encrypted_patches(kustomization: &Kustomization, disk: &dyn Disk) -> Option<String> {
    let encrypted = encrypted_patches(kustomization, disk);
    let encrypted: Vec<_> = encrypted.iter().filter_map(|entry| entry.value().ok()).collect();
    if encrypted.is_empty() {
        return None;
    }
    let mut fields = KustomizationFields(kustomization.root.value().ok()?.as_object()?.clone());
    fields.list_mut("patches")?.retain(|entry| !encrypted.contains(entry));
    Some(fields.into_text())
}

fn names_encrypted_file(entry: &Document, kustomization: &Kustomization, disk: &dyn Disk) -> bool {
    let file = field(entry, "path").and_then(|path| disk.read(&kustomization.folder.join(path.text(&[])?)).ok());
    let input =
        file.filter(|file| file.text.contains("sops")).and_then(|file| Input::parse("", file.text, Lines::OWN).ok());
    input.is_some_and(|input| input.documents().any(|root| root.text(&["sops", "mac"]).is_some()))
}
