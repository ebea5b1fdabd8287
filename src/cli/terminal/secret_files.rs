//! The files that a `secretGenerator` reads. Such a file may look like any manifest, and no line of it is shown.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::cli::disk;
use crate::krm::{Document, Input};
use crate::kustomize::{FILE_NAMES, field};

#[derive(Default)]
pub(super) struct SecretFiles {
    /// The real paths that the kustomization in each folder makes Secrets of.
    by_folder: HashMap<PathBuf, Vec<PathBuf>>,
    verdicts: HashMap<String, bool>,
}

impl SecretFiles {
    /// kustomize reads only files in and below a kustomization's folder, so the folders above `file` are searched.
    pub(super) fn contains(&mut self, file: &str) -> bool {
        *self.verdicts.entry(file.to_owned()).or_insert_with(|| {
            let Ok(real) = Path::new(file).canonicalize() else { return false };
            real.ancestors().skip(1).any(|folder| {
                self.by_folder.entry(folder.to_owned()).or_insert_with(|| read_by_generators(folder)).contains(&real)
            })
        })
    }
}

fn read_by_generators(folder: &Path) -> Vec<PathBuf> {
    let documents = |name: &str| {
        let input = Some(folder.join(name)).filter(|path| path.is_file()).and_then(|path| disk::parse_file(&path).ok());
        input.iter().flat_map(Input::documents).collect::<Vec<_>>()
    };
    let mut generators = Vec::new();
    for kustomization in FILE_NAMES.into_iter().flat_map(documents) {
        generators.extend(listed(&kustomization, "secretGenerator"));
        for element in listed(&kustomization, "generators") {
            let mut configs = documents(element.text(&[]).unwrap_or_default());
            configs.extend(element.parse_inline("generator").iter().flat_map(Input::documents));
            generators.extend(configs.into_iter().filter(|config| config.text(&["kind"]) == Some("SecretGenerator")));
        }
    }
    let sources = generators.iter().flat_map(|generator| ["files", "envs", "env"].map(|key| listed(generator, key)));
    let real_path = |source: Document| {
        let written = source.text(&[])?;
        // An entry of `files` may be `key=path`.
        folder.join(written.split_once('=').map_or(written, |(_, path)| path)).canonicalize().ok()
    };
    sources.flatten().filter_map(real_path).collect()
}

/// The entries of a list, or the one value, under a key in any case.
fn listed(map: &Document, key: &str) -> Vec<Document> {
    let entries = |value: Document| if value.node().is_list() { value.elements().collect() } else { vec![value] };
    field(map, key).map(entries).unwrap_or_default()
}
