//! What is at work in one stage of a build, read from the user's files.

use std::path::Path;

use serde_json::{Map, Value};

use super::causes::images;
use super::causes::settings::Settings;
use super::documents::{configs_of, documents_in, one_or_many};
use crate::diagnostics::Location;
use crate::krm::{API_VERSION, Document};
use crate::kustomize::capture::{CapturedLayer, Stage, StockEntry};
use crate::kustomize::{Deployment, Disk, PatchEntry, field};

#[derive(Default)]
pub(super) struct Actors {
    pub(super) settings: Settings,
    /// The patches of built-in transformers. Those of a kustomization's own lists are in its stage.
    pub(super) patches: Vec<StockEntry>,
    pub(super) replacements: Vec<Document>,
    /// The configs of krm-patch, if the stage has no others.
    pub(super) configs: Vec<Document>,
    /// The line that names the stage as a whole. It is the cause of a change that no closer line explains.
    pub(super) line: Option<Location>,
}

impl Actors {
    pub(super) fn of(stage: &Stage, layer: &CapturedLayer, deployment: &Deployment, disk: &dyn Disk) -> Self {
        let mut actors = Self::default();
        match stage {
            Stage::Keys(keys) => keys.iter().for_each(|key| actors.add_key(key, layer, deployment, disk)),
            Stage::Transformer(entry) => actors.add_transformer(entry, &layer.built.folder, disk),
            Stage::Sources | Stage::Patches(_) | Stage::Other => {}
        }
        actors
    }

    fn add_key(&mut self, key: &str, layer: &CapturedLayer, deployment: &Deployment, disk: &dyn Disk) {
        let own = layer.written.as_ref().and_then(|written| field(&written.root, key));
        let mut own = own.map(one_or_many).unwrap_or_default();
        let is_top = layer.built.folder == deployment.folder;
        let added = |key| if is_top { deployment.written_settings(key) } else { Vec::new() };
        match key {
            "replacements" => {
                return own.into_iter().for_each(|it| self.add_replacements(it, &layer.built.folder, disk));
            }
            // An entry of Flux or Argo CD takes the place of the kustomization's for the same image.
            "images" => own.retain(|own| added(key).iter().all(|it| images::name_of(it) != images::name_of(own))),
            // With `labelWithoutSelector`, Argo CD's `commonLabels` go here.
            "labels" => added("commonLabels").into_iter().for_each(|map| self.settings.add_pairs("labels", map, &[])),
            _ => {}
        }
        own.into_iter().chain(added(key)).for_each(|written| self.settings.add_key(key, written));
    }

    /// An entry is a replacement, or the `path` of a file with one or with a list of them.
    fn add_replacements(&mut self, entry: Document, folder: &Path, disk: &dyn Disk) {
        let Some(path) = field(&entry, "path") else { return self.replacements.push(entry) };
        let roots = documents_in(&folder.join(path.text(&[]).unwrap_or_default()), disk);
        self.replacements.extend(roots.into_iter().flat_map(one_or_many));
    }

    fn add_transformer(&mut self, entry: &Document, folder: &Path, disk: &dyn Disk) {
        let path = folder.join(entry.text(&[]).unwrap_or_default());
        let configs = configs_of(entry, folder, disk);
        self.line = Some(if let [only] = &configs[..] { only.location() } else { entry.location() });
        if configs.iter().all(|config| config.text(&["apiVersion"]) == Some(API_VERSION)) {
            self.configs = configs;
            return;
        }
        for config in configs.iter().filter(|config| config.text(&["apiVersion"]) == Some("builtin")) {
            self.settings.add_transformer(config);
            config.elements_of("replacements").into_iter().for_each(|it| self.add_replacements(it, folder, disk));
            if config.text(&["kind"]).is_some_and(|kind| kind.starts_with("Patch")) {
                let entries = patch_entries(config).into_iter();
                self.patches.extend(entries.map(|entry| StockEntry::read("transformers", entry, &path, folder, disk)));
            }
        }
    }
}

/// The config of a PatchTransformer, or of one of its older kin, as entries of `patches`.
fn patch_entries(config: &Document) -> Vec<PatchEntry> {
    let value = config.value().unwrap_or_default();
    let entry = |written: &Document, value: Value| PatchEntry { written: written.clone(), value };
    let of_path = |path: &Document| entry(path, serde_json::json!({"path": path.text(&[])}));
    let mut entries: Vec<PatchEntry> = config.elements_of("paths").iter().map(of_path).collect();
    let fields = [("path", "path"), ("patch", "patch"), ("patch", "jsonOp"), ("target", "target")];
    let own = fields.into_iter().filter_map(|(key, own)| Some((key.to_owned(), value.get(own)?.clone())));
    let written = field(config, "jsonOp").unwrap_or_else(|| config.clone());
    entries.push(entry(&written, own.collect::<Map<_, _>>().into()));
    entries
}
