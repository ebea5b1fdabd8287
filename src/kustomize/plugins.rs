//! The plugins that a build would run: this program's configs, which always run, and a repository's own, which the user must enable.

use std::path::PathBuf;

use super::kustomization::PLUGIN_LISTS;
use super::{ChangeSet, Disk, Flags, Graph, Kustomization};
use crate::diagnostics::{Lines, Location};
use crate::krm::{API_VERSION, Document, Identity, Input};
use crate::value::FieldPath;

/// With one of these annotations, kustomize runs a config in a container or by an executable that the annotation names.
const FUNCTION_ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];

/// An annotation that means nothing to kustomize.
const INERT_ANNOTATION: &str = "krm-patch.dev/function";

/// An entry of `generators`, `transformers` or `validators` that is not built into kustomize.
pub(super) struct PluginConfig {
    document: Document,
    /// The real path of the file that it is written in.
    file: PathBuf,
}

/// A plugin that a build needs, and that the user has not enabled.
#[derive(Clone)]
pub(super) struct DisabledPlugin {
    pub(super) kind: String,
    pub(super) location: Location,
}

impl PluginConfig {
    pub(super) fn all_in(graph: &Graph, disk: &dyn Disk) -> Vec<Self> {
        let mut configs: Vec<_> = graph.all().flat_map(|layer| configs_of(layer, graph, disk)).collect();
        configs.retain(|config| config.document.text(&["apiVersion"]).is_some_and(|version| version != "builtin"));
        configs
    }

    pub(super) fn is_ours(&self) -> bool {
        let Identity { api_version, kind, .. } = Identity::of_document(&self.document);
        // kustomize makes a path of the kind.
        api_version == API_VERSION && kind.chars().all(|character| character.is_ascii_alphanumeric())
    }

    pub(super) fn as_disabled(&self) -> DisabledPlugin {
        DisabledPlugin { kind: Identity::of_document(&self.document).kind, location: self.document.location() }
    }

    /// Has this very program run the config, if the flags keep its container or its executable from running. kustomize would
    /// skip an executable without a word.
    pub(super) fn run_here(&self, flags: &Flags, disk: &dyn Disk, changes: &mut ChangeSet) {
        for key in FUNCTION_ANNOTATIONS {
            let path = ["metadata", "annotations", key];
            let Some(function) = self.document.text(&path) else { continue };
            if flags.has_user_enabled_plugins() && (flags.enables_exec() || !function.contains("exec")) {
                continue;
            }
            let Ok(file) = changes.over(disk).read(&self.file) else { continue };
            let line = self.document.location_of(&FieldPath::of_keys(&path)).line.unwrap_or(1);
            changes.create(&self.file, &renamed(&file.text, key, line), file.mode);
        }
    }
}

/// Whether the kustomizations of a build list a plugin of the repository's own.
pub(super) fn runs_other_plugins(graph: &Graph, disk: &dyn Disk) -> bool {
    PluginConfig::all_in(graph, disk).iter().any(|config| !config.is_ours())
}

/// Renames the annotation on a line. If the line lacks it, as in a folded string, it is renamed everywhere.
fn renamed(text: &str, key: &str, line: usize) -> String {
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    match lines.get_mut(line.saturating_sub(1)).filter(|line| line.contains(key)) {
        Some(line) => *line = line.replace(key, INERT_ANNOTATION),
        None => return text.replace(key, INERT_ANNOTATION),
    }
    lines.concat()
}

/// A config is inline, or in a file, or is a resource of a kustomization.
fn configs_of(layer: &Kustomization, graph: &Graph, disk: &dyn Disk) -> Vec<PluginConfig> {
    let mut inputs = Vec::new();
    for entry in PLUGIN_LISTS.iter().flat_map(|key| layer.list(key).unwrap_or_default()) {
        let Some(real) = entry.text(&[]).and_then(|path| disk.real_path(&layer.folder.join(path))) else {
            inputs.extend(entry.parse_inline("config").ok().map(|input| (input, layer.absolute_file())));
            continue;
        };
        let mut files: Vec<_> = graph.layers(&real).iter().flat_map(|it| it.resource_paths(disk)).collect();
        files.push(real);
        for file in files.into_iter().filter(|file| disk.is_file(file)) {
            let name = disk.shown(&file).to_string_lossy().into_owned();
            let input = disk.read(&file).and_then(|read| Input::parse(&name, read.text, Lines::OWN));
            inputs.extend(input.ok().map(|input| (input, file)));
        }
    }
    let mut configs = Vec::new();
    for (input, file) in inputs {
        let documents = input.documents().flat_map(Document::flatten);
        configs.extend(documents.map(|document| PluginConfig { document, file: file.clone() }));
    }
    configs
}
