//! An entry of `configMapGenerator` or `secretGenerator`.

use std::path::Path;

use serde_json::Value;

use crate::blame::documents::configs_of;
use crate::blame::writes::{Write, Writes};
use crate::diagnostics::{Lines, Location};
use crate::krm::{Document, Resource};
use crate::kustomize::{Disk, Kustomization, field};
use crate::value::{FieldPath, Segment};

pub(in crate::blame) struct Generator<'a> {
    pub(in crate::blame) entry: Document,
    kind: &'static str,
    /// The map that has its `name` and `namespace`.
    metadata: Document,
    /// The kustomization's `generatorOptions`.
    common_options: Option<Document>,
    /// Where its paths start.
    folder: &'a Path,
}

impl<'a> Generator<'a> {
    /// The generators of a kustomization in their order, with the built-in ones that its `generators` names.
    pub(in crate::blame) fn all_in(kustomization: &'a Kustomization, disk: &dyn Disk) -> Vec<Self> {
        let list = |key| kustomization.list(key).unwrap_or_default().into_iter();
        let common_options = field(&kustomization.root, "generatorOptions");
        let mut generators = Vec::new();
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            generators.extend(list(key).map(|entry| {
                let (metadata, common_options) = (entry.clone(), common_options.clone());
                Self { entry, kind, metadata, common_options, folder: &kustomization.folder }
            }));
        }
        for entry in list("generators").flat_map(|element| configs_of(&element, &kustomization.folder, disk)) {
            let kind = match (entry.text(&["apiVersion"]), entry.text(&["kind"])) {
                (Some("builtin"), Some("ConfigMapGenerator")) => "ConfigMap",
                (Some("builtin"), Some("SecretGenerator")) => "Secret",
                _ => continue,
            };
            let Some(metadata) = entry.get("metadata") else { continue };
            generators.push(Self { entry, kind, metadata, common_options: None, folder: &kustomization.folder });
        }
        generators
    }

    /// Whether it makes this resource, merges into it or replaces it.
    pub(in crate::blame) fn is_for(&self, resource: &Resource) -> bool {
        if resource.identity().kind != self.kind {
            return false;
        }
        let (name, namespace) = (text_of(&self.metadata, "name"), text_of(&self.metadata, "namespace"));
        let namespace = if namespace.is_empty() { "default" } else { &namespace };
        resource.identities().any(|identity| identity.name == name && identity.effective_namespace() == namespace)
    }

    /// Whether it makes a new resource, and does not change one of a lower layer.
    pub(in crate::blame) fn creates(&self) -> bool {
        matches!(text_of(&self.entry, "behavior").as_str(), "" | "create")
    }

    pub(in crate::blame) fn add_writes(&self, writes: &mut Writes, generated: &Value, disk: &dyn Disk) {
        let mut set = |keys: &[&str], write: Write| {
            let path = FieldPath::of_keys(keys);
            if path.find(generated).is_some() {
                writes.below(&path).own = Some(write);
            }
        };
        for key in ["name", "namespace"] {
            if let Some(written) = field(&self.metadata, key) {
                set(&["metadata", key], Write::naming(written.location()));
            }
        }
        if let Some(written) = field(&self.entry, "type") {
            set(&["type"], Write::at(written.location()));
        }
        for options in [self.common_options.clone(), field(&self.entry, "options")].iter().flatten() {
            for name in ["labels", "annotations"] {
                let Some(pairs) = field(options, name) else { continue };
                for (key, _) in pairs.node().entries() {
                    set(&["metadata", name, key], Write::at(pairs.get(key).map(|value| value.location())));
                }
            }
            if let Some(written) = field(options, "immutable") {
                set(&["immutable"], Write::at(written.location()));
            }
        }
        for (key, line) in self.sources(disk) {
            let holder = if generated["binaryData"].get(&key).is_some() { "binaryData" } else { "data" };
            if generated[holder].get(&key).is_some() {
                writes.child_mut(Segment::key(holder)).child_mut(Segment::Key(key)).own = Some(Write::at(line));
            }
        }
    }

    /// Each key of the data, with the line of its value. That of a whole file is the file's first.
    fn sources(&self, disk: &dyn Disk) -> Vec<(String, Option<Location>)> {
        let listed = |key| field(&self.entry, key).into_iter().flat_map(|list| list.elements().collect::<Vec<_>>());
        let real = |path: &str| disk.real_path(&self.folder.join(path));
        let line_in = |real: &Path, line| Location::new(disk.shown(real).to_string_lossy().into(), Lines::OWN, line);
        let mut sources = Vec::new();

        for written in listed("envs").chain(field(&self.entry, "env")) {
            let Some(file) = written.text(&[]).and_then(real) else { continue };
            let text = disk.read(&file).map(|file| file.text).unwrap_or_default();
            for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
                let key = line.trim_start().split('=').next().unwrap_or_default();
                sources.push((key.to_owned(), Some(line_in(&file, index + 1))));
            }
        }
        for written in listed("literals") {
            let key = written.text(&[]).and_then(|literal| literal.split('=').next()).unwrap_or_default();
            sources.push((key.to_owned(), Some(written.location())));
        }
        for written in listed("files") {
            let text = written.text(&[]).unwrap_or_default();
            let (key, path) = text.split_once('=').unwrap_or((text.rsplit('/').next().unwrap_or(text), text));
            sources
                .push((key.to_owned(), Some(real(path).map_or_else(|| written.location(), |file| line_in(&file, 1)))));
        }
        sources
    }
}

fn text_of(entry: &Document, key: &str) -> String {
    field(entry, key).and_then(|value| Some(value.text(&[])?.to_owned())).unwrap_or_default()
}
