//! Finds the line on which a setting of a built Flux or Argo CD object is written.
//!
//! A setting is in the object's own file, or in a patch of the build that holds the object. It is found there by its value.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::diagnostics::{Lines, Location};
use crate::krm::{Document, Identity, Input};
use crate::kustomize::{AddedPatch, Disk, JSON_6902, Kustomization, field};

/// A document or a part of one, with the real path of its file.
#[derive(Clone)]
pub(super) struct WrittenNode {
    pub(super) document: Document,
    pub(super) file: PathBuf,
    /// Whether it stands in a string of that file.
    pub(super) is_inline: bool,
}

/// The texts from which one build, or one file, makes its objects.
pub(super) struct ObjectOrigins {
    pub(super) objects: Vec<WrittenNode>,
    /// Those that are applied last come first.
    patches: Vec<WrittenNode>,
    /// For what is found nowhere: the place and the real path of the file, or of the build's kustomization.
    pub(super) fallback: (Location, PathBuf),
}

impl WrittenNode {
    pub(super) fn in_file(document: &Document, file: &Path) -> Self {
        Self { document: document.clone(), file: file.to_owned(), is_inline: false }
    }

    /// The documents in the string that this node is.
    fn inline_documents(&self) -> Vec<Self> {
        let Ok(input) = self.document.parse_inline("patch") else { return Vec::new() };
        input.documents().map(|document| Self { document, file: self.file.clone(), is_inline: true }).collect()
    }

    /// The first part of this node that has the value, and that stands under `key` or in a list there.
    fn find(&self, key: &str, value: &Value) -> Option<Self> {
        let mut waiting = vec![(self.document.clone(), false)];
        while let Some((document, is_under_key)) = waiting.pop() {
            if is_under_key && document.value().is_ok_and(|found| are_alike(&found, value)) {
                return Some(Self { document, ..self.clone() });
            }
            let is_operation_on_key = document.text(&["path"]).is_some_and(|path| path.split('/').any(|it| it == key));
            let entries = document.node().entries().filter_map(|(name, _)| {
                Some((document.get(name)?, name == key || name == "value" && is_operation_on_key))
            });
            let parts: Vec<_> = entries.chain(document.elements().map(|element| (element, is_under_key))).collect();
            waiting.extend(parts.into_iter().rev());
        }
        None
    }
}

impl ObjectOrigins {
    pub(super) fn new(objects: Vec<WrittenNode>, fallback: (Location, PathBuf)) -> Self {
        Self { objects, patches: Vec::new(), fallback }
    }

    pub(super) fn add_deployer_patches(&mut self, patches: &[AddedPatch]) {
        for AddedPatch { written, file, .. } in patches.iter().rev() {
            let text = written.get("patch").map(|text| WrittenNode::in_file(&text, file));
            self.patches.extend(text.iter().flat_map(WrittenNode::inline_documents));
        }
    }

    /// Call it for the top layer first.
    pub(super) fn add_patches_of(&mut self, layer: &Kustomization, disk: &dyn Disk) {
        for key in [JSON_6902, "patches", "patchesStrategicMerge"] {
            for entry in layer.list(key).unwrap_or_default().iter().rev() {
                let text = field(entry, "path").or_else(|| field(entry, "patch")).unwrap_or_else(|| entry.clone());
                let file = text.text(&[]).and_then(|path| disk.real_path(&layer.folder.join(path)));
                self.patches.extend(match file {
                    Some(file) => documents_in(&file, disk),
                    None => WrittenNode::in_file(&text, &layer.absolute_file()).inline_documents(),
                });
            }
        }
    }

    pub(super) fn has_patch_with(&self, word: &str) -> bool {
        self.patches.iter().any(|patch| patch.document.input().source().text().contains(word))
    }

    /// The object as its own file has it. A layer may have given it a prefix, a suffix or a namespace since.
    pub(super) fn object(&self, built: &Identity, spec: &Value) -> Option<&WrittenNode> {
        let likeness = |node: &&WrittenNode| {
            let written = Identity::of_document(&node.document);
            let has_same_path = node.document.text(&["spec", "path"]) == spec["path"].as_str();
            let is_in_name = built.name.contains(&written.name).then_some(written.name.len());
            (is_in_name, has_same_path, written.namespace == built.namespace)
        };
        self.objects.iter().filter(|node| node.document.text(&["kind"]) == Some(&built.kind)).rev().max_by_key(likeness)
    }

    /// Where `value` is written under `key`: in one of the object's own documents, else in a patch.
    pub(super) fn find<'a>(
        &'a self,
        own: impl IntoIterator<Item = &'a WrittenNode>,
        key: &str,
        value: &Value,
    ) -> Option<WrittenNode> {
        own.into_iter().chain(&self.patches).find_map(|node| node.find(key, value))
    }
}

/// kustomize trims a patch's text, so a text that ends an inline patch loses its last line break.
fn are_alike(written: &Value, built: &Value) -> bool {
    match (written, built) {
        (Value::String(written), Value::String(built)) => written.trim_end() == built.trim_end(),
        (Value::Object(written), Value::Object(built)) => {
            written.len() == built.len()
                && written.iter().all(|(key, it)| built.get(key).is_some_and(|own| are_alike(it, own)))
        }
        _ => written == built,
    }
}

fn documents_in(file: &Path, disk: &dyn Disk) -> Vec<WrittenNode> {
    let input =
        disk.read(file).and_then(|read| Input::parse(&disk.shown(file).to_string_lossy(), read.text, Lines::OWN));
    input.iter().flat_map(Input::documents).map(|document| WrittenNode::in_file(&document, file)).collect()
}

/// A document for a value that is written nowhere as it is. All its parts stand on the line of `location`.
pub(super) fn standing_at(value: &Value, location: &Location) -> Option<Document> {
    Input::made_from(location, value.to_string()).ok()?.documents().next()
}
