//! The files and folders that a kustomization's build may read.
//!
//! Plugins have fields of their own, so every string counts as a path if it leads somewhere.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::kustomization::PLUGIN_LISTS;
use super::{Disk, File, Graph, Kustomization, file_names_in};
use crate::yaml::{Node, Source};

/// The paths, as written, in a kustomization and in the configs of its plugins. All start from its folder.
pub(crate) fn named_paths(kustomization: &Kustomization, graph: &Graph, disk: &dyn Disk) -> BTreeSet<PathBuf> {
    let mut strings = BTreeSet::new();
    collect_strings(kustomization.root.node(), &mut strings);
    for config in plugin_configs(kustomization, graph, disk) {
        let Ok(source) = Source::parse(config) else { continue };
        for root in source.documents() {
            collect_strings(root, &mut strings);
            strings.extend(named_by_steps(root, &kustomization.folder, disk));
        }
    }
    let leads_somewhere = |path: &PathBuf| disk.real_path(&kustomization.folder.join(path)).is_some();
    strings.into_iter().filter(|text| !text.is_empty()).map(PathBuf::from).filter(leads_somewhere).collect()
}

/// For a kustomization that cannot be parsed: whether its text has the name of one of these files, or a list of
/// plugins whose configs could.
pub(crate) fn may_name_any(folder: &Path, files: &[&Path], disk: &dyn Disk) -> bool {
    file_names_in(folder, disk).any(|own_name| {
        let Ok(File { text, .. }) = disk.read(&folder.join(own_name)) else { return true };
        let mut names = files.iter().filter_map(|file| file.file_name()).map(OsStr::to_string_lossy);
        names.any(|name| text.contains(name.as_ref())) || PLUGIN_LISTS.iter().any(|key| text.contains(key))
    })
}

/// A plugin's config is inline, or a file, or is built by a kustomization.
fn plugin_configs(kustomization: &Kustomization, graph: &Graph, disk: &dyn Disk) -> Vec<String> {
    let read = |path: &Path| Some(disk.read(path).ok()?.text);
    let mut texts: Vec<String> = kustomization.strings_in(&PLUGIN_LISTS);
    for listed in kustomization.listed(&PLUGIN_LISTS, disk) {
        let mut files = vec![listed.clone()];
        for layer in graph.layers(&listed) {
            let mut strings = BTreeSet::new();
            collect_strings(layer.root.node(), &mut strings);
            files.extend(strings.iter().map(|name| layer.folder.join(name)));
            texts.extend(strings);
        }
        texts.extend(files.iter().filter(|file| disk.is_file(file)).filter_map(|file| read(file)));
    }
    texts
}

/// A Pipeline's step may be a file of configs, whose paths start from that file.
fn named_by_steps(config: Node<'_>, folder: &Path, disk: &dyn Disk) -> Vec<String> {
    let steps = config.get("steps").into_iter().flat_map(Node::elements);
    let mut paths = Vec::new();
    for file in steps.filter_map(|step| step.get("path")?.scalar()).map(Path::new) {
        let text = disk.is_file(&folder.join(file)).then(|| disk.read(&folder.join(file)).ok()).flatten();
        let Some(source) = text.and_then(|read| Source::parse(read.text).ok()) else { continue };
        let mut strings = BTreeSet::new();
        source.documents().for_each(|root| collect_strings(root, &mut strings));
        strings.remove("");
        paths.extend(strings.iter().map(|named| file.with_file_name(named).to_string_lossy().into_owned()));
    }
    paths
}

fn collect_strings(root: Node<'_>, strings: &mut BTreeSet<String>) {
    let mut nodes = vec![root];
    while let Some(node) = nodes.pop() {
        nodes.extend(node.elements());
        nodes.extend(node.entries().map(|(_, value)| value));
        let Some(text) = node.scalar() else { continue };
        strings.insert(text.to_owned());
        // A generator's file may be given as `key=path`.
        strings.extend(text.split_once('=').map(|(_, path)| path.to_owned()));
    }
}
