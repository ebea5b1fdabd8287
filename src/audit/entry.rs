//! An entry of a list of patches, with its patch read.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::diagnostics::{Finding, Lines, Message, Remarks, Report, Rule, Severity};
use crate::function::Folder;
use crate::krm::{API_VERSION, Document, Identity, Input, ResourceId, Resources, Target};
use crate::kustomize::{Disk, PatchEntry, field};
use crate::pipeline::Pipeline;
use crate::value::FieldPath;
use crate::yaml::Dialect;

/// Where a patch is written.
#[derive(Clone)]
pub(super) struct Home {
    /// A real path.
    pub(super) file: PathBuf,
    /// The string that it is, if it is inline.
    pub(super) holder: Option<Document>,
}

/// An entry that stock kustomize applies, be it a kustomization's or a host's.
pub(super) struct StockEntry {
    /// The key of its list in a kustomization.
    pub(super) list: &'static str,
    pub(super) written: Document,
    /// As an entry of a Patch config.
    pub(super) value: Value,
    pub(super) home: Home,
    /// The name and the text of its file, if it has one.
    pub(super) file: Option<(String, String)>,
    pub(super) target: Option<Target>,
    /// Nothing if only kustomize can read the patch or its target, as when the path is a URL.
    pub(super) documents: Option<Vec<Document>>,
}

/// One document of an entry.
#[derive(Clone, Copy)]
pub(super) struct Patch<'a> {
    pub(super) entry: &'a StockEntry,
    pub(super) document: &'a Document,
}

impl Patch<'_> {
    pub(super) fn is_json(&self) -> bool {
        self.document.node().is_list()
    }

    /// As kustomize reads it.
    pub(super) fn value(&self) -> Value {
        let dialect = if self.is_json() { Dialect::Kubectl } else { Dialect::Kustomize };
        self.document.node().to_value(dialect).unwrap_or_default()
    }

    /// How many steps of a path it has.
    pub(super) fn spells(&self, path: &FieldPath) -> usize {
        self.document.node().lines_along(path).count()
    }
}

impl StockEntry {
    /// `written_in` is the real path of the file that lists it, and its own path starts from `folder`.
    pub(super) fn read(
        list: &'static str,
        PatchEntry { written, value }: PatchEntry,
        written_in: &Path,
        folder: &Path,
        disk: &dyn Disk,
    ) -> Self {
        let real = value["path"].as_str().and_then(|path| disk.real_path(&folder.join(path)));
        let read = |real: &PathBuf| Some((disk.shown(real).display().to_string(), disk.read(real).ok()?.text));
        let file = real.as_ref().and_then(read);
        let holder = value.get("patch").map(|_| field(&written, "patch").unwrap_or_else(|| written.clone()));
        let input = match (&file, &holder) {
            (Some((name, text)), _) => Input::parse(name, text.clone(), Lines::OWN).ok(),
            (None, Some(holder)) => holder.parse_inline("patch").ok(),
            (None, None) => None,
        };

        let spec = serde_json::from_value(value["target"].clone()).ok();
        let target = spec.and_then(|spec| Target::parse(spec, &mut Remarks::default()));
        let is_understood = target.is_some() || value["target"].is_null();
        let documents = input.filter(|_| is_understood).map(|it| it.documents().flat_map(Document::flatten).collect());
        let home = Home { file: real.unwrap_or_else(|| written_in.to_owned()), holder };
        Self { list, written, value, home, file, target, documents }
    }

    pub(super) fn patches(&self) -> impl Iterator<Item = Patch<'_>> {
        self.documents.iter().flatten().map(|document| Patch { entry: self, document })
    }

    /// The parts of its text that kustomize reads past without a word.
    pub(super) fn unread_parts(&self) -> Vec<Finding> {
        let advice = |text, hint| Finding::new(Severity::Advice, Rule::NoEffect, Message::new(text, hint));
        let mut findings = Vec::new();
        for (index, patch) in self.patches().enumerate() {
            let Patch { document, .. } = patch;
            if patch.is_json() && index > 0 {
                let text = "kustomize reads only the first document of a JSON Patch";
                findings.push(advice(text, "remove the `---` above").at(document.location()));
            } else if let Err(repeat) = document.node().refuse_duplicate_keys() {
                let text = "the patch has this key twice, and kustomize heeds only one";
                findings.push(advice(text, "join the two").at(document.input().location(repeat.line)));
            }
        }
        findings
    }

    /// Each resource that it is for, with the patch that goes to it.
    pub(super) fn select(&self, resources: &Resources) -> Vec<(ResourceId, Patch<'_>)> {
        let mut selected = Vec::new();
        for patch in self.patches() {
            let ids = match &self.target {
                Some(target) => resources.select(target),
                None => resources.identified_by(&Identity::of_document(patch.document)),
            };
            selected.extend(ids.into_iter().map(|id| (id, patch)));
        }
        selected
    }

    /// Applies it with our own engine, and returns what that has to say.
    pub(super) fn apply(&self, resources: &mut Resources) -> Report {
        let config = json!({
            "apiVersion": API_VERSION,
            "kind": "Patch",
            "metadata": {"name": "audit"},
            "options": {"allowNoTargetMatch": true},
            "patches": [self.value],
        });
        let (mut pipeline, mut report) = (Pipeline::default(), Report::default());
        pipeline.load_value(config, &self.written, self, &mut Resources::default(), &mut report);
        pipeline.apply(resources, &mut report);
        report
    }

    /// Whether what `later` selects or does may depend on this entry.
    pub(super) fn may_affect(&self, later: &Self) -> bool {
        let may_be_equal = |one: &str, other: &str| one == other || !is_literal(one) || !is_literal(other);
        // A resource answers to its name with and without what lower layers put around it.
        let is_within = |one: &str, other: &str| format!("-{other}-").contains(&format!("-{one}-"));
        let may_be_one = |one: &Identity, other: &Identity| {
            let may_be_alias = is_within(&one.name, &other.name) || is_within(&other.name, &one.name);
            may_be_equal(&one.kind, &other.kind) && (may_be_equal(&one.name, &other.name) || may_be_alias)
        };
        let others = later.subjects();
        self.may_rename() || self.subjects().iter().any(|own| others.iter().any(|other| may_be_one(own, other)))
    }

    /// The kinds and names that it is for, as patterns.
    fn subjects(&self) -> Vec<Identity> {
        match (&self.documents, &self.target) {
            (None, _) => vec![Identity::default()],
            (Some(_), Some(target)) => vec![target.as_identity()],
            (Some(documents), None) => documents.iter().map(Identity::of_document).collect(),
        }
    }

    fn may_rename(&self) -> bool {
        let renames = |operation: Document| {
            matches!(operation.text(&["path"]), Some("" | "/kind" | "/metadata" | "/metadata/name"))
        };
        self.value.get("options").is_some() || self.patches().any(|patch| patch.document.elements().any(renames))
    }
}

fn is_literal(pattern: &str) -> bool {
    !pattern.is_empty() && pattern.chars().all(|character| character.is_alphanumeric() || "-.:".contains(character))
}

/// It names one file at most.
impl Folder for StockEntry {
    fn read(&self, _: &str) -> Result<String, Finding> {
        Ok(self.file.as_ref().map(|(_, text)| text.clone()).unwrap_or_default())
    }

    fn list(&self, _: &str) -> Result<Vec<String>, Finding> {
        Ok(Vec::new())
    }

    fn name_of(&self, path: &str) -> String {
        self.file.as_ref().map_or(path, |(name, _)| name).to_owned()
    }
}
