//! The guard that fails a build once a source has changed since it was compiled.
//!
//! A transformer cannot read a file for itself. So the kustomization generates a ConfigMap of the sources, which the
//! guard tests and then deletes. A config is compared by meaning: it is merged into that ConfigMap as if it were a patch.
//! Any other file is compared by its text.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::patch_builder::{REMEDY, test};
use super::transformer::{Action, Transformer};
use crate::diagnostics::{Lines, Remarks};
use crate::krm::{Document, Identity, Input, LOCAL_CONFIG, Resources, Target};
use crate::kustomize::compiled::SOURCES_PREFIX;
use crate::value::{checksum, pointer_step};
use crate::yaml::Dialect;

/// The ConfigMap's value for `LOCAL_CONFIG`. It keeps the ConfigMap out of the cluster even if the guard is taken out, and
/// tells it from the user's own local configs.
const MARK: &str = "krm-patch";

const TEXTS: &str = "Guard: these files are as they were compiled.";
const CONFIG: &str = "Guard: the config says what it said when it was compiled. The three transformers above read it.";

pub(super) struct SourceGuard<'a> {
    /// The source's path from its kustomization.
    pub(super) path: &'a str,
    /// The ConfigMap's.
    pub(super) name: String,
    /// The source's one config, if it can be compared by meaning.
    pub(super) config: Option<&'a Document>,
    /// The files that are compared by their texts, by their paths from the kustomization.
    pub(super) texts: BTreeMap<String, String>,
}

/// The name of a source's ConfigMap. The words set it apart from that of another source in the same build.
pub(super) fn config_map_name(words: &[String]) -> String {
    format!("{SOURCES_PREFIX}{}", checksum::of(words.iter().map(String::as_str)))
}

impl SourceGuard<'_> {
    /// The entry for the kustomization's `configMapGenerator`.
    pub(super) fn generator(&self) -> Value {
        let paths = [self.path].into_iter().chain(self.texts.keys().map(String::as_str).filter(|it| *it != self.path));
        let file = |path: &str| if path.contains('/') { format!("{}={path}", key_of(path)) } else { path.to_owned() };
        let files: Vec<_> = paths.map(file).collect();
        json!({"name": self.name, "files": files, "options": {"annotations": {LOCAL_CONFIG: MARK}}})
    }

    pub(super) fn transformers(&self) -> Vec<Transformer> {
        let mut transformers = Vec::new();
        let target = json!({"kind": "ConfigMap", "name": self.name});
        if !self.texts.is_empty() {
            let is_same = |(path, text): (&String, &String)| {
                test(&format!("/data{}", pointer_step(&key_of(path))), &text.as_str().into())
            };
            let tests: Vec<_> = self.texts.iter().map(is_same).collect();
            transformers.push(Action::operations(target.clone(), &tests).commented(&[TEXTS]));
        }
        let mut heading = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": self.name}});
        if let Some(config) = self.config {
            heading = heading_of(config);
            transformers.extend(self.by_meaning(config, target, &heading));
        }
        heading["$patch"] = "delete".into();
        transformers.push(Action::Patch { target: None, patch: heading }.commented(&[]));
        transformers
    }

    fn by_meaning(&self, config: &Document, config_map: Value, heading: &Value) -> [Transformer; 4] {
        let identity = Identity::of_document(config);
        let renamed = json!({"group": identity.group(), "kind": identity.kind});
        let mut whole = renamed.clone();
        whole["fieldPath"] = ".".into();
        let copy = json!({"source": whole, "targets": [{"select": renamed, "fieldPaths": [REMEDY], "options": {"create": true}}]});

        let mut meaning = without_nulls(config.unambiguous_value(Dialect::Kustomize).unwrap_or_default());
        if let Value::Object(fields) = &mut meaning {
            fields.shift_remove("metadata");
        }
        let remove = |key: &str| json!({"op": "remove", "path": format!("/{REMEDY}/{key}")});
        let tests = json!([remove(REMEDY), remove("metadata"), test(&format!("/{REMEDY}"), &meaning)]);
        let rename = json!([{"op": "replace", "path": "", "value": heading}]);
        [
            Action::Patch { target: Some(config_map), patch: rename }.commented(&[]),
            Action::PatchFile { target: None, path: self.path.to_owned() }.commented(&[]),
            Action::Replacements(vec![copy]).commented(&[]),
            Action::Patch { target: Some(renamed), patch: tests }.commented(&[CONFIG]),
        ]
    }
}

fn key_of(path: &str) -> String {
    path.replace('/', "_")
}

/// A strategic patch without a target is for the resource with its own identity.
fn heading_of(config: &Document) -> Value {
    let Identity { api_version, kind, name, namespace, .. } = Identity::of_document(config);
    let mut heading = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if !namespace.is_empty() {
        heading["metadata"]["namespace"] = namespace.into();
    }
    heading
}

/// A merge drops the nulls of a map, and takes a list as it is.
fn without_nulls(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, without_nulls(value))).collect()
}

/// The target, less the ConfigMaps of sources if it is wide enough to match one.
pub(super) fn sparing_sources(mut target: Value) -> Value {
    let text = format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {SOURCES_PREFIX}0a1b2c3d}}}}");
    let sample = Resources::of_streams(Input::parse("", text, Lines::OWN).ok());
    let any_kind = Value::from(".*");
    let by_name = json!({"kind": target.get("kind").unwrap_or(&any_kind), "name": target["name"]});
    if parse_target(&by_name).is_some_and(|by_name| !sample.select(&by_name).is_empty()) {
        let own = target["annotationSelector"].as_str().map(|own| format!("{own},")).unwrap_or_default();
        target["annotationSelector"] = format!("{own}{LOCAL_CONFIG}!={MARK}").into();
    }
    target
}

pub(super) fn parse_target(target: &Value) -> Option<Target> {
    Target::parse(serde_json::from_value(target.clone()).ok()?, &mut Remarks::default())
}
