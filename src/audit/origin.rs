//! Finds a built resource in its own file.

use std::path::Path;

use super::steps::Lineage;
use crate::diagnostics::{Lines, Location};
use crate::krm::{Document, Identity, Input};
use crate::kustomize::Disk;
use crate::value::FieldPath;

/// The line of a field in the file that kustomize read the resource from, or the file that generates the resource.
/// Nothing for one from a remote base. `top` is the folder that was built.
pub(super) fn locate(lineage: &Lineage, path: &FieldPath, top: &Path, disk: &dyn Disk) -> Option<Location> {
    let origin = Input::parse("", lineage.origin.clone()?, Lines::OWN).ok()?.documents().next()?;
    let written = origin.text(&["path"]).or(origin.text(&["configuredIn"])).filter(|_| origin.get("repo").is_none())?;
    let real = disk.real_path(&top.join(written))?;
    let input = Input::parse(&disk.shown(&real).to_string_lossy(), disk.read(&real).ok()?.text, Lines::OWN).ok()?;

    let [kind, name, namespace] = lineage.names.first()?;
    let is_it = |document: &Document| {
        let has = Identity::of_document(document);
        (&has.kind, &has.name, has.effective_namespace()) == (kind, name, namespace.as_str())
    };
    let own = input.documents().flat_map(Document::flatten).find(is_it);
    Some(own.map_or_else(|| generator(&input, name), |document| document.location_of(path)))
}

/// The entry of that name in one of a kustomization's lists, else its first line.
fn generator(input: &Input, name: &str) -> Location {
    let lists = input.source().documents().flat_map(|root| root.entries());
    let mut entries = lists.flat_map(|(_, list)| list.elements());
    let entry = entries.find(|entry| entry.get("name").and_then(|name| name.scalar()) == Some(name));
    input.location(entry.map_or(1, |entry| entry.line()))
}
