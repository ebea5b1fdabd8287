//! What a config's entry asked for, read from what its author wrote.

use serde_json::{Map, Value};

use super::patch_builder::{Change, Intent};
use crate::function::{LoggedEdit, LoggedEntry};
use crate::patch::json::Pointer;
use crate::schema::{COMMAND_LINE, CONTAINER_LISTS};
use crate::value::{FieldPath, Segment};

fn is_args(entry: &LoggedEntry) -> bool {
    entry.config.text(&["kind"]) == Some("Args")
}

/// Only a Patch's own patch speaks of the resource's fields.
pub(super) fn intent(entry: &LoggedEntry, edit: &LoggedEdit) -> Intent {
    if entry.config.text(&["kind"]) != Some("Patch") || entry.written.text(&["embedded"]).is_some() {
        return Intent::default();
    }
    let option = |name| entry.written.text(&["options", name]).or_else(|| entry.config.text(&["options", name]));
    let mut intent = Intent::of_patch(edit.by.value().unwrap_or_default());
    intent.replaces_lists = entry.written.text(&["type"]) == Some("merge");
    intent.merges_flags = option("args") == Some("merge");
    intent.puts_listed_first = option("order") == Some("kustomize");
    intent.adds_no_containers = option("missingContainer").is_some_and(|choice| choice != "add");
    intent
}

/// Nothing if the resource was deleted.
pub(super) fn change(entry: &LoggedEntry, edit: &LoggedEdit) -> Option<Change> {
    let (before, after) = (with_annotations(edit.before()), with_annotations(edit.after()?));
    let looked_into = if is_args(entry) { command_lines(entry, edit, &after) } else { embedded_texts(entry, &before) };
    let found_right = looked_into.iter().filter(|path| path.find(&before) == path.find(&after));
    let found_right = found_right.filter_map(|path| steps(path, &before)).collect();
    Some(Change { before, after, found_right })
}

fn with_annotations(resource: &Value) -> Value {
    let mut resource = resource.clone();
    if let Some(Value::Object(metadata)) = resource.get_mut("metadata") {
        let annotations = metadata.entry("annotations").or_insert(Value::Null);
        if annotations.is_null() {
            *annotations = Map::new().into();
        }
    }
    resource
}

fn embedded_texts(entry: &LoggedEntry, resource: &Value) -> Vec<FieldPath> {
    let pointer = entry.written.text(&["embedded"]).and_then(|written| Pointer::parse(written).ok());
    pointer.and_then(|pointer| pointer.existing(resource).ok()).unwrap_or_default()
}

/// Where the flags are in each container that an edit was for, and left as it was.
fn command_lines(entry: &LoggedEntry, edit: &LoggedEdit, after: &Value) -> Vec<FieldPath> {
    let named = entry.written.text(&["container"]);
    let mut paths = Vec::new();
    for spec in edit.schema.root().pod_specs(edit.before()) {
        // Without a name, an edit is for the only container.
        for list in CONTAINER_LISTS.into_iter().filter(|list| named.is_some() || *list == "containers") {
            let list = spec.join(Segment::key(list));
            let containers = list.find(edit.before()).and_then(Value::as_array).into_iter().flatten();
            for (index, container) in containers.enumerate() {
                let path = list.join(Segment::Index(index));
                let is_meant = named.is_none_or(|name| name == "*" || container["name"] == name);
                if is_meant && path.find(after) == Some(container) {
                    paths.extend(flag_holders(entry, &path));
                }
            }
        }
    }
    paths
}

fn flag_holders(entry: &LoggedEntry, container: &FieldPath) -> Vec<FieldPath> {
    match entry.written.text(&["env"]) {
        Some(name) => {
            let variable = Segment::Element { key: "name".to_owned(), value: name.to_owned() };
            vec![container.join(Segment::key("env")).join(variable).join(Segment::key("value"))]
        }
        None => COMMAND_LINE.map(|key| container.join(Segment::key(key))).into(),
    }
}

/// The steps of a pointer to the place, if it is there.
fn steps(path: &FieldPath, resource: &Value) -> Option<Vec<String>> {
    path.find(resource)?;
    let step = |segment: &Segment| match segment {
        Segment::Key(key) => key.clone(),
        Segment::Index(index) => index.to_string(),
        Segment::Element { key, value } => format!("[{key}={value}]"),
    };
    Some(path.0.iter().map(step).collect())
}
