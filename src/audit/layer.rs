//! A kustomization's patches, and the same kustomization with capture points around them.
//!
//! Components run right before a kustomization's own patches, and take the same keys. So each round of patches moves into
//! a Component, which ends with a capture point.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::entry::StockEntry;
use super::hosts::Host;
use crate::diagnostics::Finding;
use crate::krm::{Document, Resource};
use crate::kustomize::{Disk, FILE_NAMES, Files, JSON_6902, Kustomization, PATCH_LISTS, PatchEntry, capture_point};

/// The keys that kustomize carries out between `patches` and `patchesJson6902`.
const BETWEEN_THE_LISTS: [&str; 6] =
    ["namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations"];

pub(super) struct Layer {
    /// Tells its capture points from another layer's.
    number: usize,
    pub(super) kustomization: Kustomization,
    /// Each has entries that cannot meet in one resource, so that what each did can be seen. A capture point costs about
    /// as much as a small build, which is too much for every entry.
    rounds: Vec<Vec<StockEntry>>,
}

/// Entries, and the capture points on either side of them.
pub(super) struct Round<'a> {
    pub(super) entries: &'a [StockEntry],
    pub(super) before: String,
    pub(super) after: String,
}

/// The entries of a kustomization as it is written, and those that a host adds, in kustomize's order.
pub(super) fn entries(
    own: Option<&Kustomization>,
    host: Option<&Host>,
    disk: &dyn Disk,
) -> Result<Vec<StockEntry>, Finding> {
    let mut entries = Vec::new();
    for (list, read) in PATCH_LISTS {
        entries.extend(own_entries(own, list, read, disk)?);
    }
    if let Some(host) = host {
        for written in host.list("patches") {
            entries.push(StockEntry::read("patches", PatchEntry::of_map(&written)?, &host.file, &host.folder, disk));
        }
    }
    entries.extend(own_entries(own, JSON_6902, PatchEntry::of_map, disk)?);
    Ok(entries)
}

fn own_entries(
    own: Option<&Kustomization>,
    list: &'static str,
    read: fn(&Document) -> Result<PatchEntry, Finding>,
    disk: &dyn Disk,
) -> Result<Vec<StockEntry>, Finding> {
    let Some(own) = own else { return Ok(Vec::new()) };
    let file = own.absolute_file();
    let file = disk.real_path(&file).unwrap_or(file);
    let mut entries = Vec::new();
    for written in own.list(list)? {
        entries.push(StockEntry::read(list, read(&written)?, &file, &own.folder, disk));
    }
    Ok(entries)
}

impl Layer {
    pub(super) fn new(number: usize, kustomization: Kustomization, entries: Vec<StockEntry>) -> Self {
        let mut rounds: Vec<Vec<StockEntry>> = Vec::new();
        for entry in entries {
            let is_apart = |earlier: &StockEntry| is_late(earlier) == is_late(&entry) && !earlier.may_affect(&entry);
            match rounds.last_mut() {
                Some(round) if round.iter().all(is_apart) => round.push(entry),
                _ => rounds.push(vec![entry]),
            }
        }
        Self { number, kustomization, rounds }
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &StockEntry> {
        self.rounds.iter().flatten()
    }

    pub(super) fn rounds(&self) -> impl Iterator<Item = Round<'_>> {
        self.rounds.iter().enumerate().map(|(index, entries)| {
            let before = match index.checked_sub(1) {
                Some(earlier) if is_late(&self.rounds[earlier][0]) == is_late(&entries[0]) => self.point(earlier),
                _ => self.point(format!("before-{index}")),
            };
            Round { entries, before, after: self.point(index) }
        })
    }

    fn point(&self, name: impl std::fmt::Display) -> String {
        format!("layer-{}-{name}", self.number)
    }

    /// Where a top level's resources are finished, but for the hashes in generated names.
    pub(super) fn end(&self) -> String {
        self.point("end")
    }

    /// An annotation, since two overlays of one base may meet in a build with nothing else to tell their resources apart.
    fn mark(&self) -> String {
        format!("internal.config.kubernetes.io/krm-patch-layer-{}", self.number)
    }

    /// Whether a captured resource has come by this layer's patches.
    pub(super) fn has_passed(&self, resource: &Resource) -> bool {
        resource.document().text(&["metadata", "annotations", &self.mark()]).is_some()
    }

    /// The files that put the capture points in, by their real paths.
    pub(super) fn capturing_files(&self, is_top: bool) -> Result<Vec<(PathBuf, String)>, Finding> {
        let mut fields = self.kustomization.root.value()?;
        let mut stages: Vec<Files> = Vec::new();
        let mut last_point = String::new();
        for Round { entries, before, after } in self.rounds() {
            if before != last_point {
                let mut stage = json!({"transformers": [self.marker(), capture_point(&before)]});
                for key in BETWEEN_THE_LISTS.iter().filter(|_| is_late(&entries[0])) {
                    stage[key] = take(&mut fields, key);
                }
                stages.push(component(stage, Files::new()));
            }
            stages.push(stage_of(entries, &after));
            last_point = after;
        }
        for entry in self.entries() {
            take(&mut fields, entry.list);
        }

        let (folder, mut files) = (&self.kustomization.folder, Vec::new());
        for (index, stage) in stages.into_iter().enumerate() {
            let name = format!("krm-patch-audit-{index}");
            files.extend(stage.into_iter().map(|(path, file)| (folder.join(&name).join(path), file.text)));
            append(&mut fields, "components", name);
        }
        if is_top {
            append(&mut fields, "transformers", capture_point(&self.end()));
            append(&mut fields, "buildMetadata", "originAnnotations".to_owned());
        }
        if is_top || !files.is_empty() {
            files.push((self.kustomization.absolute_file(), fields.to_string()));
        }
        Ok(files)
    }

    fn marker(&self) -> String {
        let path = "{path: metadata/annotations, create: true}";
        let header = "apiVersion: builtin\nkind: AnnotationsTransformer\nmetadata: {name: mark}";
        format!("{header}\nannotations: {{{}: passed}}\nfieldSpecs: [{path}]\n", self.mark())
    }
}

fn is_late(entry: &StockEntry) -> bool {
    entry.list == JSON_6902
}

/// A Component cannot name files outside its folder, so it gets copies.
fn stage_of(entries: &[StockEntry], point: &str) -> Files {
    let (mut stage, mut files) = (json!({"transformers": [capture_point(point)]}), Files::new());
    for (index, entry) in entries.iter().enumerate() {
        let mut value = entry.value.clone();
        if let Some((_, text)) = &entry.file {
            let name = format!("{index}.yaml");
            files.insert(name.clone(), text.clone().into());
            value["path"] = name.into();
        }
        let is_string = entry.written.text(&[]).is_some();
        let listed = if is_string { value.get("path").unwrap_or(&value["patch"]).clone() } else { value };
        append(&mut stage, entry.list, listed);
    }
    component(stage, files)
}

fn component(mut fields: Value, mut files: Files) -> Files {
    fields["apiVersion"] = "kustomize.config.k8s.io/v1alpha1".into();
    fields["kind"] = "Component".into();
    files.insert(FILE_NAMES[0].to_owned(), fields.to_string().into());
    files
}

/// Removes a key in any case, and returns its value.
fn take(fields: &mut Value, key: &str) -> Value {
    let mut taken = Value::Null;
    if let Value::Object(fields) = fields {
        fields.retain(|spelled, value| {
            let is_meant = spelled.eq_ignore_ascii_case(key);
            if is_meant {
                taken = value.take();
            }
            !is_meant
        });
    }
    taken
}

fn append(fields: &mut Value, key: &str, element: impl Into<Value>) {
    let mut list = take(fields, key).as_array().cloned().unwrap_or_default();
    list.push(element.into());
    fields[key] = list.into();
}
