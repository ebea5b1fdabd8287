//! An entry of one of a kustomization's lists of patches, with its patch read.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::diagnostics::{Finding, Lines, Remarks};
use crate::krm::{Document, Identity, Input, ResourceId, Resources, Target};
use crate::kustomize::{BuildLayer, Disk, JSON_6902, PATCH_LISTS, PatchEntry, field};
use crate::value::FieldPath;
use crate::yaml::Dialect;

/// Where a patch is written.
#[derive(Clone)]
pub(crate) struct PatchSource {
    /// The real path of the patch's own file, or of the file that has it inline.
    pub(crate) file: PathBuf,
    /// The string that holds an inline patch.
    pub(crate) inline: Option<Document>,
    /// It is not if it stands inside another inline patch, or if a template made it.
    pub(crate) is_editable: bool,
}

/// An entry that stock kustomize applies. It stands in a kustomization, or in the Flux or Argo CD object that deploys one.
///
/// ```yaml
/// patches:
/// - path: scale.yaml
///   target: {kind: Deployment}
/// ```
pub(crate) struct StockEntry {
    /// The key of the entry's list, such as `patches`.
    pub(crate) list: &'static str,
    pub(crate) written: Document,
    /// The same entry as a Patch config would have it.
    pub(crate) value: Value,
    pub(crate) source: PatchSource,
    /// The real path of the file that lists the entry, if a Flux or Argo CD object adds it.
    pub(crate) added_in: Option<PathBuf>,
    /// The shown name and the text of the patch's file, unless the patch is inline.
    pub(crate) file: Option<(String, String)>,
    pub(crate) target: Option<Target>,
    /// `None` if only kustomize can read the patch or its target, as when the path is a URL.
    pub(crate) documents: Option<Vec<Document>>,
}

/// One document of an entry's patch.
#[derive(Clone, Copy)]
pub(crate) struct StockPatch<'a> {
    pub(crate) entry: &'a StockEntry,
    pub(crate) document: &'a Document,
}

impl StockPatch<'_> {
    pub(crate) fn is_json(&self) -> bool {
        self.document.node().is_list()
    }

    /// The patch as kustomize reads it.
    pub(crate) fn value(&self) -> Value {
        let dialect = if self.is_json() { Dialect::Kubectl } else { Dialect::Kustomize };
        self.document.node().to_value(dialect).unwrap_or_default()
    }

    /// How many leading steps of a field's path the patch has.
    pub(crate) fn depth_along(&self, path: &FieldPath) -> usize {
        self.document.node().lines_along(path).count()
    }

    pub(crate) fn has_field(&self, path: &FieldPath) -> bool {
        self.depth_along(path) == path.0.len()
    }
}

impl StockEntry {
    /// A layer's entries, in the order in which kustomize applies them.
    pub(super) fn all_in(layer: &BuildLayer, disk: &dyn Disk) -> Result<Vec<Self>, Finding> {
        let folder = &layer.built.folder;
        let own = |list: &'static str, parse: fn(&Document) -> Result<PatchEntry, Finding>| {
            let Some(kustomization) = &layer.written else { return Ok(Vec::new()) };
            let file = kustomization.absolute_file();
            let file = disk.real_path(&file).unwrap_or(file);
            let read = |written: &Document| Ok(Self::read(list, parse(written)?, &file, folder, disk));
            kustomization.list(list)?.iter().map(read).collect::<Result<Vec<_>, Finding>>()
        };

        let mut entries = Vec::new();
        for (list, parse) in PATCH_LISTS {
            entries.extend(own(list, parse)?);
        }
        let encrypted: Vec<_> = layer.encrypted_patches.iter().map(Document::value).collect();
        entries.retain(|entry| !encrypted.contains(&entry.written.value()));
        for added in &layer.added_patches {
            let mut entry = Self::read("patches", PatchEntry::of_map(&added.written)?, &added.file, folder, disk);
            entry.source.is_editable = added.is_editable;
            entries.push(Self { added_in: Some(added.file.clone()), ..entry });
        }
        entries.extend(own(JSON_6902, PatchEntry::of_map)?);
        Ok(entries)
    }

    /// `listed_in` is the real path of the file that lists the entry. The entry's `path` starts from `folder`.
    pub(crate) fn read(
        list: &'static str,
        entry: PatchEntry,
        listed_in: &Path,
        folder: &Path,
        disk: &dyn Disk,
    ) -> Self {
        let PatchEntry { written, value } = entry;
        let real = value["path"].as_str().and_then(|path| disk.real_path(&folder.join(path)));
        let read = |real: &PathBuf| Some((disk.shown(real).display().to_string(), disk.read(real).ok()?.text));
        let file = real.as_ref().and_then(read);
        let inline = value.get("patch").map(|_| field(&written, "patch").unwrap_or_else(|| written.clone()));
        let input = match (&file, &inline) {
            (Some((name, text)), _) => {
                Input::parse(name, text.clone(), Lines::OWN).ok().map(|input| input.named_by(&written))
            }
            (None, Some(inline)) => inline.parse_inline("patch").ok(),
            (None, None) => None,
        };

        let spec = serde_json::from_value(value["target"].clone()).ok();
        let target = spec.and_then(|spec| Target::parse(spec, &mut Remarks::default()));
        let is_understood = target.is_some() || value["target"].is_null();
        let input = input.filter(|_| is_understood);
        let documents = input.map(|input| input.documents().flat_map(Document::flatten).collect());
        let source = PatchSource { file: real.unwrap_or_else(|| listed_in.to_owned()), inline, is_editable: true };
        Self { list, written, value, source, added_in: None, file, target, documents }
    }

    pub(crate) fn patches(&self) -> impl Iterator<Item = StockPatch<'_>> {
        self.documents.iter().flatten().map(|document| StockPatch { entry: self, document })
    }

    /// Each resource that the entry is for, with the patch that goes to it.
    pub(crate) fn select(&self, resources: &Resources) -> Vec<(ResourceId, StockPatch<'_>)> {
        let mut selected = Vec::new();
        for patch in self.patches() {
            let ids = match &self.target {
                Some(target) => resources.select(target),
                None => resources.identified_by(&Identity::of_document(patch.document)),
            };
            selected.extend(ids.into_iter().map(|id| (id, patch)));
        }
        selected
    }

    /// Whether the entry runs after the layer's `namespace`, names and labels.
    pub(super) fn runs_late(&self) -> bool {
        self.list == JSON_6902
    }
}
