//! The files that a `secretGenerator` reads. Such a file may look like any manifest, and no line of it is shown.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::cli::disk;
use crate::krm::Document;

const KUSTOMIZATION_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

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
    let files = KUSTOMIZATION_NAMES.iter().map(|name| folder.join(name)).filter(|path| path.is_file());
    let kustomizations = files.filter_map(|path| disk::parse_file(&path).ok()?.documents().next());
    let generators = kustomizations.flat_map(|kustomization| kustomization.elements_of("secretGenerator"));
    let sources =
        generators.flat_map(|generator| [generator.elements_of("files"), generator.elements_of("envs")].concat());
    let real_path = |source: Document| {
        let written = source.text(&[])?;
        // An entry of `files` may be `key=path`.
        folder.join(written.split_once('=').map_or(written, |(_, path)| path)).canonicalize().ok()
    };
    sources.filter_map(real_path).collect()
}
