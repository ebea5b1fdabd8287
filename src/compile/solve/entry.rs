//! One entry of a config, as its author wrote it.

use std::path::Path;

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::compile::config_files::ConfigFiles;
use crate::compile::patch_builder::Intent;
use crate::compile::sources;
use crate::diagnostics::Lines;
use crate::function::LoggedEntry;
use crate::krm::{Document, Identity, Input, Resources};
use crate::yaml::{Dialect, Node};

pub(super) struct ConfigEntry {
    pub(super) written: Document,
    /// What comments call it: `config.yaml, patches[0] (claim.yaml)`.
    pub(super) label: String,
    /// Whether it is a Patch's entry for the resource's own fields, and not for an embedded text.
    pub(super) patches_fields: bool,
    /// Its `target`, if it has one.
    pub(super) target: Option<EntryTarget>,
    /// The path of its patch file from the kustomization, and that file's text.
    pub(super) file: Option<(String, String)>,
    pub(super) documents: Vec<Document>,
    /// Its options over its config's, and its `type`.
    options: Map<String, Value>,
}

/// A target in the form that kustomize reads.
#[derive(Clone)]
pub(super) struct EntryTarget {
    pub(super) selects: Value,
    /// The targets under `exclude`, which kustomize lacks.
    pub(super) excludes: Vec<Value>,
}

impl ConfigEntry {
    /// `home` is the folder from which comments name files. `resources` are those that reach the entry.
    pub(super) fn read(logged: &LoggedEntry, files: &ConfigFiles<'_>, home: &Path, resources: &[Resources]) -> Self {
        let LoggedEntry { config, written, .. } = logged;
        let is_patch = config.text(&["kind"]) == Some("Patch");
        let mut options = Map::new();
        for own in [config, written].into_iter().filter_map(|it| it.get("options")?.value().ok()) {
            options.extend(own.as_object().cloned().into_iter().flatten().filter(|(_, value)| !value.is_null()));
        }
        options.extend(written.text(&["type"]).map(|own| ("type".to_owned(), own.into())));

        let file =
            files.patch_file_of(written).filter(|_| is_patch).and_then(|path| Some((path.clone(), files.text(&path)?)));
        let input = match &file {
            Some((_, text)) => Input::parse("", text.clone(), Lines::OWN).ok(),
            None => written.get("patch").and_then(|patch| patch.parse_inline("").ok()),
        };
        let mut documents: Vec<_> = input.iter().flat_map(Input::documents).flat_map(Document::flatten).collect();
        documents.retain(|document| document.node().is_map() || document.elements().next().is_some());

        let target = written.get("target").and_then(|target| target.value().ok()).filter(Value::is_object);
        Self {
            label: label(written, home),
            patches_fields: is_patch && written.text(&["embedded"]).is_none(),
            target: target.map(|target| EntryTarget::read(target, resources)),
            written: written.clone(),
            file,
            documents,
            options,
        }
    }

    /// What one of its documents asks for.
    pub(super) fn intent(&self, document: &Document) -> Intent {
        Intent::new(if self.patches_fields { patch_value(document) } else { Value::Null }, self.options.clone())
    }

    pub(super) fn may_match_nothing(&self) -> bool {
        self.options.get("allowNoTargetMatch").is_some_and(|allows| *allows == true)
    }

    pub(super) fn counts_matches(&self) -> bool {
        self.options.contains_key("expectMatches")
    }

    /// Its own target, or the one that stands for a document's `kind`, `name` and `namespace`.
    pub(super) fn target_of(&self, document: &Document) -> EntryTarget {
        self.target.clone().unwrap_or_else(|| {
            let Identity { kind, name, namespace, .. } = Identity::of_document(document);
            let parts = [("kind", kind), ("name", name), ("namespace", namespace)];
            let given = parts.into_iter().filter(|(_, text)| !text.is_empty());
            EntryTarget { selects: given.map(|(key, text)| (key, escaped(&text))).collect(), excludes: Vec::new() }
        })
    }
}

/// kustomize reads a plain `yes` as true in a JSON Patch, and as a string in a strategic one.
pub(super) fn patch_value(document: &Document) -> Value {
    let dialect = if document.node().is_list() { Dialect::Kubectl } else { Dialect::Kustomize };
    document.unambiguous_value(dialect).unwrap_or_default()
}

impl EntryTarget {
    fn read(mut written: Value, resources: &[Resources]) -> Self {
        let excludes = written.as_object_mut().and_then(|fields| fields.shift_remove("exclude")).unwrap_or(json!([]));
        let excludes = excludes.as_array().into_iter().flatten().map(|it| in_stock_form(it.clone(), resources));
        Self { excludes: excludes.collect(), selects: in_stock_form(written, resources) }
    }

    /// The text that a part must equal, if it is no pattern. An author who writes a dot means a dot.
    pub(super) fn literal(&self, part: &str) -> Option<String> {
        let text = self.selects[part].as_str()?.replace(r"\.", ".");
        (escaped(&text.replace('.', "")) == text.replace('.', "")).then_some(text)
    }

    pub(super) fn has_selectors(&self) -> bool {
        ["labelSelector", "annotationSelector"].iter().any(|key| self.selects.get(key).is_some())
    }

    /// Whether it is a kind and a name, and so stands for one resource.
    pub(super) fn is_one_name(&self) -> bool {
        self.literal("kind").is_some()
            && self.literal("name").is_some()
            && !self.has_selectors()
            && self.excludes.is_empty()
    }
}

/// Our targets also match a name that they equal letter for letter, such as `${APP}-web`. kustomize needs that escaped.
fn in_stock_form(mut target: Value, resources: &[Resources]) -> Value {
    let Value::Object(fields) = &mut target else { return target };
    fields.retain(|_, value| !value.is_null() && *value != "");
    for key in ["name", "namespace"] {
        let Some(Value::String(text)) =
            fields.get_mut(key).filter(|text| text.as_str().is_some_and(|it| escaped(it) != it))
        else {
            continue;
        };
        let matches_itself = Regex::new(&format!("^(?:{text})$")).is_ok_and(|pattern| pattern.is_match(text));
        let mut identities = resources.iter().flat_map(Resources::iter).flat_map(|(_, resource)| resource.identities());
        if !matches_itself && identities.any(|had| had.name == *text || had.namespace == *text) {
            *text = escaped(text);
        }
    }
    target
}

/// A line number would make the compiled file stale at every new comment.
fn label(entry: &Document, home: &Path) -> String {
    let file = Path::new(entry.input().name());
    let mut name = file.strip_prefix(home).unwrap_or(file).display().to_string();
    let configs = sources::documents(entry.input());
    for (number, config) in (1..).zip(&configs) {
        let Some(way) = way_to(entry.node(), config.node()) else { continue };
        if configs.len() > 1 {
            name += &format!(", config {number}");
        }
        if !way.is_empty() {
            name += &format!(", {}", way.join("."));
        }
    }
    match entry.text(&["path"]).filter(|path| !path.starts_with('/')) {
        Some(path) => format!("{name} ({path})"),
        None => name,
    }
}

/// The elements that lead from a config to one of its entries.
fn way_to(entry: Node<'_>, from: Node<'_>) -> Option<Vec<String>> {
    if from.id() == entry.id() {
        return Some(Vec::new());
    }
    from.entries().find_map(|(key, list)| {
        let (index, mut way) = (0..).zip(list.elements()).find_map(|(index, it)| Some((index, way_to(entry, it)?)))?;
        way.insert(0, format!("{key}[{index}]"));
        Some(way)
    })
}

/// The regex crate would also escape the dashes, of which names are full.
pub(super) fn escaped(text: &str) -> String {
    let escape = |character: char| r"\.+*?()|[]{}^$".contains(character).then_some('\\');
    text.chars().flat_map(|character| escape(character).into_iter().chain([character])).collect()
}
