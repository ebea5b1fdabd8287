//! The files of the new Component.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::block_ending;
use crate::diagnostics::{Finding, Lines, Rule};
use crate::function::Folder;
use crate::krm::{API_VERSION, Document, Input};
use crate::kustomize::{FILE_NAMES, File, Files, PatchEntry};
use crate::yaml::comments;
use crate::{kustomize, yaml};

const CONFIG: &str = "config.yaml";

const KUSTOMIZATION: &str = "\
# Listed last in `components:`, this runs where `patches:` would. Its patches are in config.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
transformers:
- config.yaml
";

/// An entry of the kustomization's, on its way into the config.
pub(crate) struct MovedPatch {
    pub(crate) written: Document,
    pub(super) value: Value,
    pub(super) comments: Vec<String>,
    /// The rules that Patch would refuse it for, had it not been given an option.
    pub(crate) waived: Vec<Rule>,
}

impl From<&PatchEntry> for MovedPatch {
    fn from(PatchEntry { written, value }: &PatchEntry) -> Self {
        let mut value = value.clone();
        // An entry of `patchesStrategicMerge` is a text, which kustomize does not trim.
        let inline = value["patch"].as_str().filter(|_| written.node().is_map());
        if let Some(text) = inline.and_then(block_ending::as_kustomize_reads) {
            value["patch"] = text.into();
        }
        Self { written: written.clone(), value, comments: Vec::new(), waived: Vec::new() }
    }
}

impl MovedPatch {
    pub(super) fn note_waiver(&mut self, rule: Rule, comment: String) {
        if !self.waived.contains(&rule) {
            self.waived.push(rule);
        }
        if !self.comments.contains(&comment) {
            self.comments.push(comment);
        }
    }

    pub(crate) fn may_match_nothing(&self) -> bool {
        self.value["options"]["allowNoTargetMatch"] == true
    }
}

/// A file that the Component needs a copy of, since a config's paths may not leave its folder.
pub(super) struct Original {
    /// With every link followed.
    pub(super) real: PathBuf,
    /// As messages name it.
    pub(super) shown: PathBuf,
    pub(super) file: File,
}

pub(crate) struct Component {
    /// Its folder, in the kustomization's.
    pub(crate) name: String,
    /// Tells this layer's messages from another's.
    config_name: String,
    /// Their paths are those of the copies.
    pub(crate) patches: Vec<MovedPatch>,
    pub(crate) schema: Option<String>,
    copies: Files,
    /// The path of the copy, by the original's real path.
    copied: HashMap<PathBuf, String>,
    /// By the paths of the copies.
    original_names: HashMap<String, String>,
    /// The kustomization's, for the config that takes over its inline patches.
    mode: Option<u32>,
}

impl Component {
    pub(super) fn new(name: String, config_name: String, mode: Option<u32>) -> Self {
        let (patches, copies, copied, original_names) = Default::default();
        Self { name, config_name, patches, schema: None, copies, copied, original_names, mode }
    }

    /// Returns the copy's path. That is the original's where it can be, so that people find their files again.
    pub(super) fn copy(&mut self, Original { real, shown, file }: Original, from_folder: &Path) -> String {
        if let Some(path) = self.copied.get(&real) {
            return path.clone();
        }
        let file_name = real.file_name().unwrap_or_default().to_string_lossy();
        let numbered = (2..).map(|number| format!("{number}-{file_name}"));
        let wanted = real.strip_prefix(from_folder).ok().map(|path| path.to_string_lossy().into_owned());
        let mut candidates = wanted.into_iter().chain([file_name.to_string()]).chain(numbered);
        let path = candidates.find(|path| self.is_free(path)).unwrap_or_default();
        self.copies.insert(path.clone(), file);
        self.original_names.insert(path.clone(), shown.display().to_string());
        self.copied.insert(real, path.clone());
        path
    }

    /// Case is ignored, as on some of the machines that will check the folder out.
    fn is_free(&self, path: &str) -> bool {
        let path = PathBuf::from(path.to_lowercase());
        let taken = self.copies.keys().map(String::as_str).chain(FILE_NAMES).chain([CONFIG]);
        !taken.map(str::to_lowercase).any(|taken| path.starts_with(&taken) || Path::new(&taken).starts_with(&path))
    }

    /// The patch files that it has copies of, by their real paths, with their texts.
    pub(super) fn patch_originals(&self) -> impl Iterator<Item = (&Path, &str)> {
        let patches = self.copied.iter().filter(|(_, copy)| self.schema.as_ref() != Some(copy));
        patches.filter_map(|(real, copy)| Some((real.as_path(), self.copies.get(copy)?.text.as_str())))
    }

    pub(super) fn config_of(&self, patches: &[MovedPatch]) -> Value {
        let mut config = json!({
            "apiVersion": API_VERSION,
            "kind": "Patch",
            "metadata": {"name": self.config_name},
            "options": {"order": "kustomize"},
        });
        if let Some(schema) = &self.schema {
            config["schemas"] = json!([schema]);
        }
        config["patches"] = patches.iter().map(|patch| patch.value.clone()).collect();
        config
    }

    pub(crate) fn files(&self) -> Result<Files, Finding> {
        Ok(self.files_with(self.config_text()?))
    }

    /// The files of a trial, in which the resources are saved before the patches, and no result is refused.
    pub(super) fn capturing_files(&self, point: &str) -> Result<Files, Finding> {
        let mut config = self.config_of(&self.patches);
        config["options"]["allowNoTargetMatch"] = true.into();
        config["skip"] = Rule::all().map(Rule::name).collect();
        let config = yaml::to_text(&config).map_err(unwritable)?;
        Ok(self.files_with(format!("{}---\n{config}", kustomize::capture_point(point))))
    }

    /// The files of a trial in which kustomize itself applies the patches, from inside the Component.
    pub(super) fn stock_files(&self) -> Result<Files, Finding> {
        let (mut merges, mut patches) = (Vec::new(), Vec::new());
        for MovedPatch { written, value, .. } in &self.patches {
            if written.node().is_map() {
                patches.push(value.clone());
            } else {
                merges.push(value.get("path").unwrap_or(&value["patch"]).clone());
            }
        }
        for options in patches.iter_mut().filter_map(|patch| patch.get_mut("options")?.as_object_mut()) {
            options.retain(|key, _| ["allowNameChange", "allowKindChange"].contains(&key.as_str()));
        }
        let component = json!({"kind": "Component", "patchesStrategicMerge": merges, "patches": patches});
        let mut files = self.copies.clone();
        files.insert(FILE_NAMES[0].to_owned(), yaml::to_text(&component).map_err(unwritable)?.into());
        Ok(files)
    }

    fn files_with(&self, config: String) -> Files {
        let mut files = self.copies.clone();
        files.insert(FILE_NAMES[0].to_owned(), KUSTOMIZATION.to_owned().into());
        files.insert(CONFIG.to_owned(), File { text: config, mode: self.mode });
        files
    }

    /// Our own writer, since it quotes what kustomize would not read as a string, and checks what it wrote.
    fn config_text(&self) -> Result<String, Finding> {
        let text = yaml::to_text(&self.config_of(&self.patches)).map_err(unwritable)?;

        let config = Input::parse(CONFIG, text.clone(), Lines::OWN)?;
        let entries = config.documents().flat_map(|root| root.elements_of("patches"));
        let above = entries.zip(&self.patches).map(|(entry, patch)| (entry.node().line(), patch.comments.as_slice()));
        comments::insert(&text, &above.collect()).map_err(unwritable)
    }
}

fn unwritable(error: yaml::Error) -> Finding {
    Finding::error(error.rule, error.message)
}

impl Folder for Component {
    fn read(&self, path: &str) -> Result<String, Finding> {
        let copy = self.copies.get(path).map(|file| file.text.clone());
        copy.ok_or_else(|| Finding::error(Rule::FileAccess, format!("{path} was not copied")))
    }

    fn list(&self, path: &str) -> Result<Vec<String>, Finding> {
        Ok(self.copies.keys().filter(|file| Path::new(file).starts_with(path)).cloned().collect())
    }

    /// The original's name, since the copy may never be written.
    fn name_of(&self, path: &str) -> String {
        self.original_names.get(path).map_or(path, String::as_str).to_owned()
    }
}
