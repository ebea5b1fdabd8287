//! krm-patch's own configs among a layer's `transformers`, and the files that they name.

use std::path::{Path, PathBuf};

use crate::diagnostics::{Finding, Lines};
use crate::function::Folder;
use crate::krm::{API_VERSION, Document, Input};
use crate::kustomize::{Disk, FILE_NAMES, Kustomization, compiled, folders_below};

/// The folder of the kustomization that lists a config, where the config's paths start.
pub(crate) struct LayerFolder<'a> {
    pub(crate) real: &'a Path,
    pub(crate) disk: &'a dyn Disk,
}

impl LayerFolder<'_> {
    /// The configs that an element of `transformers` names or holds, if all are krm-patch's. A compiled file stands for
    /// its source.
    pub(crate) fn own_configs(&self, transformer: &Document) -> Vec<Document> {
        let parse = |file: &PathBuf| {
            let source = compiled::source_of(file, self.disk).unwrap_or_else(|| file.clone());
            Input::parse(&self.disk.shown(&source).to_string_lossy(), self.disk.read(&source)?.text, Lines::OWN)
        };
        let inputs = match transformer.text(&[]).and_then(|path| self.disk.real_path(&self.real.join(path))) {
            Some(real) => self.files_at(real).iter().map(parse).collect(),
            None => transformer.parse_inline("transformer").map(|input| vec![input]),
        };
        let documents = inputs.iter().flatten().flat_map(Input::documents).flat_map(Document::flatten);
        let configs: Vec<_> = documents.filter(|document| !document.node().is_null()).collect();
        let are_all_ours = configs.iter().all(|config| config.text(&["apiVersion"]) == Some(API_VERSION));
        if are_all_ours { configs } else { Vec::new() }
    }

    /// A file itself, or the files of a kustomization that does nothing but list them.
    fn files_at(&self, real: PathBuf) -> Vec<PathBuf> {
        let Ok(kustomization) = Kustomization::read(&real, self.disk) else { return vec![real] };
        let only_lists = kustomization.root.value().is_ok_and(|fields| {
            let mut keys = fields.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
            keys.all(|key| matches!(key, "apiVersion" | "kind" | "resources"))
        });
        if only_lists { kustomization.listed(&["resources"], self.disk) } else { Vec::new() }
    }
}

impl Folder for LayerFolder<'_> {
    fn read(&self, path: &str) -> Result<String, Finding> {
        let named_in = self.disk.shown(self.real).join(FILE_NAMES[0]);
        Ok(self.disk.read(&self.disk.resolve(&named_in, path)?)?.text)
    }

    fn list(&self, path: &str) -> Result<Vec<String>, Finding> {
        let top = self.disk.real_folder(&self.real.join(path))?;
        let all = folders_below(top.clone(), self.disk).into_iter().flat_map(|folder| self.disk.children(&folder));
        let mut files: Vec<_> = all.filter(|file| self.disk.is_file(file)).collect();
        files.sort();
        let from_config = |file: &Path| Some(Path::new(path).join(file.strip_prefix(&top).ok()?).display().to_string());
        Ok(files.iter().filter_map(|file| from_config(file)).collect())
    }

    fn name_of(&self, path: &str) -> String {
        let file = self.real.join(path);
        self.disk.shown(&self.disk.real_path(&file).unwrap_or(file)).display().to_string()
    }
}
