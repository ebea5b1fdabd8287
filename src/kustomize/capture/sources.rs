//! The resources that a layer itself brings into a build, from its files and its generators.
//!
//! kustomize's `originAnnotations` would tell the same, but they make a wide build forty times as slow.

use std::collections::HashMap;

use crate::diagnostics::Lines;
use crate::krm::{Document, Identity, Input};
use crate::kustomize::{BuildLayer, Disk, field};

const GENERATORS: [(&str, &str); 2] = [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")];

/// What tells a resource from all others before any layer renames it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SourceKey {
    group: String,
    kind: String,
    name: String,
    namespace: String,
}

impl SourceKey {
    pub(super) fn of(identity: &Identity) -> Self {
        let namespace = identity.effective_namespace().to_owned();
        Self { group: identity.group().to_owned(), kind: identity.kind.clone(), name: identity.name.clone(), namespace }
    }
}

#[derive(Default)]
pub(super) struct LayerSources {
    /// Each is a resource in its file, or the entry of a generator that makes a new one.
    pub(super) defined: HashMap<SourceKey, Document>,
    /// The entries of generators that merge into a lower layer's resource, or replace it.
    pub(super) regenerated: HashMap<SourceKey, Document>,
}

impl LayerSources {
    pub(super) fn of(layer: &BuildLayer, disk: &dyn Disk) -> Self {
        let mut sources = Self::default();
        for file in layer.built.listed(&["resources", "bases"], disk).iter().filter(|path| disk.is_file(path)) {
            let Ok(read) = disk.read(file) else { continue };
            let Ok(input) = Input::parse(&disk.shown(file).to_string_lossy(), read.text, Lines::OWN) else { continue };
            for document in input.documents().flat_map(Document::flatten) {
                sources.defined.insert(SourceKey::of(&Identity::of_document(&document)), document);
            }
        }
        for (list, kind) in GENERATORS {
            for entry in layer.written.iter().flat_map(|written| written.list(list).unwrap_or_default()) {
                sources.add_generator(kind, entry);
            }
        }
        sources
    }

    fn add_generator(&mut self, kind: &str, entry: Document) {
        let text = |key| field(&entry, key).and_then(|value| Some(value.text(&[])?.to_owned())).unwrap_or_default();
        let (api_version, name, namespace) = ("v1".to_owned(), text("name"), text("namespace"));
        let identity = Identity { api_version, kind: kind.to_owned(), name, namespace, ..Identity::default() };
        let is_new = matches!(text("behavior").as_str(), "" | "create");
        let entries = if is_new { &mut self.defined } else { &mut self.regenerated };
        entries.insert(SourceKey::of(&identity), entry);
    }
}
