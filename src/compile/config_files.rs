//! The files that the configs of one source read.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::diagnostics::Finding;
use crate::function::Folder;
use crate::krm::Document;
use crate::kustomize::capture::LayerFolder;

/// A config's folder, which remembers what is read from it.
pub(super) struct ConfigFiles<'a> {
    folder: LayerFolder<'a>,
    /// The texts, by their paths from the kustomization.
    read: Mutex<BTreeMap<String, String>>,
}

impl<'a> ConfigFiles<'a> {
    pub(super) fn new(folder: LayerFolder<'a>) -> Self {
        Self { folder, read: Mutex::default() }
    }

    pub(super) fn paths(&self) -> Vec<String> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).keys().cloned().collect()
    }

    pub(super) fn text(&self, path: &str) -> Option<String> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    /// The path from the kustomization of an entry's patch file. In a Pipeline's step file, paths start from that file.
    pub(super) fn patch_file_of(&self, entry: &Document) -> Option<String> {
        let written = entry.text(&["path"])?;
        let is_step_file = |path: &&String| self.name_of(path) == entry.input().name();
        let read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        let start = read.keys().find(is_step_file).and_then(|step_file| Path::new(step_file).parent());
        Some(start.unwrap_or(Path::new("")).join(written).to_string_lossy().into_owned())
    }
}

impl Folder for ConfigFiles<'_> {
    fn read(&self, path: &str) -> Result<String, Finding> {
        let text = self.folder.read(path)?;
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), text.clone());
        Ok(text)
    }

    fn list(&self, path: &str) -> Result<Vec<String>, Finding> {
        self.folder.list(path)
    }

    fn name_of(&self, path: &str) -> String {
        self.folder.name_of(path)
    }
}
