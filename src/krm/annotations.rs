//! The annotations by which kustomize, kpt and Helm follow a resource. No patch sees or changes them.

use std::path::Path;

use serde_json::{Map, Value};

use super::{Document, Identity};
use crate::diagnostics::Lines;

pub(super) const PATH: [&str; 2] = ["internal.config.kubernetes.io/path", "config.kubernetes.io/path"];
pub(super) const INDEX: [&str; 2] = ["internal.config.kubernetes.io/index", "config.kubernetes.io/index"];
/// Only `kpt fn render` sets it, to an absolute path. `PATH` then starts there.
pub(super) const PACKAGE: &str = "internal.config.kubernetes.io/package-path";
/// kpt sets it when selectors decide which items a function gets. The second name is that of 1.0.0-beta.67 and earlier.
const SELECTED: [&str; 2] = ["internal.config.kubernetes.io/kpt-resource-id", "internal.config.k8s.io/kpt-resource-id"];
/// kpt sets it on each item that it reads.
const KPT_INDENTATION: &str = "internal.config.kubernetes.io/seqindent";
/// A tool sets it on the items of a function that it runs itself. `kpt fn source` does not.
const RUNNER_ID: &str = "internal.config.kubernetes.io/id";
const KUSTOMIZE_ID: &str = "kustomize.config.k8s.io/id";
pub(crate) const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";
pub(super) const SKIP: &str = "krm-patch.dev/skip";

/// Parallel comma lists, oldest first. Unequal lengths make kustomize panic.
const PREVIOUS: [&str; 3] = [
    "internal.config.kubernetes.io/previousKinds",
    "internal.config.kubernetes.io/previousNames",
    "internal.config.kubernetes.io/previousNamespaces",
];

fn is_an_orchestrators(key: &str) -> bool {
    const PREFIXES: [&str; 4] =
        ["internal.config.kubernetes.io/", "internal.config.k8s.io/", "internal.kpt.dev/", "postrenderer.helm.sh/"];
    const KEYS: [&str; 6] = [
        PATH[1],
        INDEX[1],
        KUSTOMIZE_ID,
        "config.k8s.io/id",
        "config.kubernetes.io/origin",
        "alpha.config.kubernetes.io/transformations",
    ];
    KEYS.contains(&key) || PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

pub(super) fn read<'a>(document: &'a Document, names: &[&str]) -> Option<&'a str> {
    let annotations = document.node().get("metadata")?.get("annotations")?;
    names.iter().find_map(|name| annotations.get(name)?.scalar())
}

impl Document {
    /// The folder of the package that `kpt fn render` read this from.
    pub(crate) fn kpt_package(&self) -> Option<&Path> {
        read(self, &[PACKAGE]).filter(|_| !is_from_kustomize(self)).map(Path::new)
    }

    pub(crate) fn is_selected_by_kpt(&self) -> bool {
        read(self, &SELECTED).is_some()
    }

    /// Whether this item comes from a kpt that runs us itself, and so will print our results.
    pub(crate) fn is_passed_by_kpt(&self) -> bool {
        [KPT_INDENTATION, RUNNER_ID].iter().all(|name| read(self, &[name]).is_some()) && !is_from_kustomize(self)
    }

    /// The same text under the name by which its author knows it.
    pub(crate) fn relayed_as(&self, name: &str) -> Self {
        let (added_at, added) = added_lines(self);
        self.renamed(name, Lines::Relayed { first: self.node().line(), added_at, added })
    }
}

/// The line at which an orchestrator's annotations start, and how many lines they take.
fn added_lines(document: &Document) -> (usize, usize) {
    let annotations = document.node().get("metadata").and_then(|metadata| metadata.get("annotations"));
    let entries = || annotations.into_iter().flat_map(|map| map.entries());
    let lines: Vec<usize> =
        entries().filter(|(key, _)| is_an_orchestrators(key)).map(|(_, value)| value.line()).collect();
    let own_key_line = usize::from(!lines.is_empty() && lines.len() == entries().count());
    (lines.first().copied().unwrap_or_default(), lines.len() + own_key_line)
}

pub(super) fn is_from_kustomize(document: &Document) -> bool {
    read(document, &[KUSTOMIZE_ID, PREVIOUS[0]]).is_some()
}

/// The identities that kustomize says the resource had before, oldest first.
pub(super) fn earlier_identities(document: &Document, current: &Identity) -> Vec<Identity> {
    let list = |which: usize| read(document, &[PREVIOUS[which]]);
    let Some((kinds, names, namespaces)) = list(0).and_then(|kinds| Some((kinds, list(1)?, list(2)?))) else {
        return Vec::new();
    };
    let parts = kinds.split(',').zip(names.split(',')).zip(namespaces.split(','));
    let identities = parts.map(|((kind, name), namespace)| Identity {
        api_version: current.api_version.clone(),
        kind: kind.to_owned(),
        name: name.to_owned(),
        namespace: namespace.to_owned(),
        has_stand_in_name: false,
    });
    identities.collect()
}

fn annotations_mut(resource: &mut Value) -> Option<&mut Map<String, Value>> {
    resource.get_mut("metadata")?.get_mut("annotations")?.as_object_mut()
}

#[derive(Clone, Debug, Default)]
pub(super) struct SetAside(Map<String, Value>);

impl SetAside {
    /// Leaves the map even if it is now empty: kustomize's JSON patches may add to it regardless.
    pub(super) fn take_from(resource: &mut Value) -> Self {
        let mut taken = Map::new();
        if let Some(annotations) = annotations_mut(resource) {
            annotations.retain(|key, value| {
                let is_users = !is_an_orchestrators(key);
                if !is_users {
                    taken.insert(key.clone(), value.take());
                }
                is_users
            });
        }
        Self(taken)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn holds(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// kustomize mends references to a renamed resource only if it is told the old name.
    pub(super) fn record_rename(&mut self, old: &Identity) {
        for (key, part) in PREVIOUS.into_iter().zip([&old.kind, &old.name, old.effective_namespace()]) {
            let list = self
                .0
                .get(key)
                .and_then(Value::as_str)
                .map_or_else(|| part.to_owned(), |list| format!("{list},{part}"));
            self.0.insert(key.to_owned(), list.into());
        }
    }

    pub(super) fn put_back(&mut self, resource: &mut Value) {
        if self.0.is_empty() {
            return;
        }
        let annotations = ["metadata", "annotations"].into_iter().try_fold(resource, |parent, key| {
            let child = parent.as_object_mut()?.entry(key).or_insert(Value::Null);
            if !child.is_object() {
                *child = Value::Object(Map::new());
            }
            Some(child)
        });
        if let Some(Value::Object(annotations)) = annotations {
            annotations.retain(|key, _| !is_an_orchestrators(key));
            annotations.append(&mut self.0);
        }
    }
}

/// Takes from a patch what describes its own file, when kpt takes that file for a resource.
pub(crate) fn strip_from_patch(patch: &mut Value, written: &Document) {
    let is_item = !SetAside::take_from(patch).0.is_empty();
    let is_unselected = written.input().is_unselected() && written.text(&["metadata", "name"]).is_some();
    if !is_item && !is_unselected {
        return;
    }
    let emptied = annotations_mut(patch).is_some_and(|annotations| {
        // It keeps the patch file out of the cluster, and would do the same to the target.
        annotations.shift_remove(LOCAL_CONFIG);
        annotations.is_empty()
    });
    if let (true, Some(Value::Object(metadata))) = (emptied, patch.get_mut("metadata")) {
        metadata.shift_remove("annotations");
    }
}
