//! Reads the files that a kustomization names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::diagnostics::Lines;
use crate::krm::{Document, Identity, Input};
use crate::kustomize::{Disk, Graph, compiled};

pub(super) fn resources_in(files: &[PathBuf], disk: &dyn Disk) -> HashMap<Identity, Document> {
    let documents = files.iter().flat_map(|file| documents_in(file, disk));
    documents.flat_map(Document::flatten).map(|document| (Identity::of_document(&document), document)).collect()
}

/// The configs that an element of `transformers` or `generators` holds, or names as a file or as a kustomization.
pub(super) fn configs_of(element: &Document, folder: &Path, disk: &dyn Disk) -> Vec<Document> {
    match element.text(&[]).and_then(|path| disk.real_path(&folder.join(path))) {
        None => element.parse_inline("config").iter().flat_map(Input::documents).collect(),
        Some(file) if disk.is_file(&file) => documents_in(&compiled::source_of(&file, disk).unwrap_or(file), disk),
        Some(top) => {
            let graph = Graph::of(std::slice::from_ref(&top), disk);
            let layers = graph.build_order(&top).into_iter().filter_map(|folder| graph.get(folder));
            layers.flat_map(|layer| layer.resource_paths(disk)).flat_map(|file| documents_in(&file, disk)).collect()
        }
    }
}

/// None for a file that cannot be read.
pub(super) fn documents_in(file: &Path, disk: &dyn Disk) -> Vec<Document> {
    let parse = || {
        let real = disk.real_path(file).filter(|real| disk.is_file(real))?;
        Input::parse(&disk.shown(&real).to_string_lossy(), disk.read(&real).ok()?.text, Lines::OWN).ok()
    };
    parse().iter().flat_map(Input::documents).filter(|document| !document.node().is_null()).collect()
}

/// The entries of a list, or else the value itself.
pub(super) fn one_or_many(written: Document) -> Vec<Document> {
    if written.node().is_list() { written.elements().collect() } else { vec![written] }
}
