//! The places that an edit of flags or of an embedded text has read, as its entry tells.

use serde_json::Value;

use crate::compile::patch_builder::{FlagMention, Reliance, ResourceChange};
use crate::function::{LoggedEdit, LoggedEntry};
use crate::krm::Document;
use crate::patch::json::EVERY_ELEMENT;
use crate::schema::{COMMAND_LINE, CONTAINER_LISTS};
use crate::value::{FieldPath, Segment, pointer_steps, scalar_text};

/// The operations of an Args edit whose results depend on nothing but the flags that they name.
const OPERATIONS: [&str; 5] = ["set", "add", "remove", "addItems", "removeItems"];

/// With one of these keys, other words decide how a flag is read or where it goes.
const POSITIONAL_KEYS: [&str; 5] = ["prepend", "before", "keyed", "switches", "spelling"];

/// `None` if the resource was deleted.
pub(super) fn change(entry: &LoggedEntry, edit: &LoggedEdit) -> Option<ResourceChange> {
    let mut change = ResourceChange::new(edit.before().clone(), edit.after()?.clone());
    let whole = |steps| Reliance { steps, flags: None };
    let written = &entry.written;
    change.relies_on = if entry.config.text(&["kind"]) != Some("Args") {
        written.text(&["embedded"]).map(pointer_steps).map(whole).into_iter().collect()
    } else if let Some(pointer) = written.text(&["path"]) {
        match pointer_steps(pointer).as_slice() {
            // `args` is read together with a `command` beside it.
            [holder @ .., last] if last == "args" => flag_holders(written, holder),
            steps => vec![Reliance { steps: steps.to_vec(), flags: mentions(written) }],
        }
    } else if written.text(&["component"]).is_some() {
        // A default of kubeadm's follows from other fields of its config.
        let fields = [&change.before, &change.after].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
        let bodies = fields.filter(|key| !["apiVersion", "kind", "metadata"].contains(&key.as_str()));
        bodies.map(|key| whole(vec![key.clone()])).collect()
    } else {
        containers(written, edit).into_iter().flat_map(|container| flag_holders(written, &container)).collect()
    };
    Some(change)
}

/// The steps to each container that an edit is for. One without a name is for the only container, so all count.
fn containers(written: &Document, edit: &LoggedEdit) -> Vec<Vec<String>> {
    let name = written.text(&["container"]).filter(|name| *name != EVERY_ELEMENT);
    let mut found = Vec::new();
    for spec in edit.schema.root().pod_specs(edit.before()) {
        for list in CONTAINER_LISTS.map(|list| spec.join(Segment::key(list))) {
            let mut containers = list.find(edit.before()).and_then(Value::as_array).into_iter().flatten();
            let step = match name {
                Some(name) if containers.any(|container| container["name"] == name) => format!("[name={name}]"),
                None if list.last_key() == "containers" => EVERY_ELEMENT.to_owned(),
                _ => continue,
            };
            found.push([steps(&list), vec![step]].concat());
        }
    }
    found
}

fn flag_holders(written: &Document, container: &[String]) -> Vec<Reliance> {
    let below = |steps: &[&str]| container.iter().cloned().chain(steps.iter().map(|step| (*step).to_owned())).collect();
    match written.text(&["env"]) {
        Some(name) => vec![Reliance { steps: below(&["env", &format!("[name={name}]"), "value"]), flags: None }],
        None => COMMAND_LINE.map(|key| Reliance { steps: below(&[key]), flags: mentions(written) }).into(),
    }
}

fn mentions(written: &Document) -> Option<Vec<FlagMention>> {
    let edit = written.value().ok().filter(|edit| POSITIONAL_KEYS.iter().all(|key| edit[key].is_null()))?;
    let mut mentions = Vec::new();
    for operation in OPERATIONS {
        for flag in edit[operation].as_array().into_iter().flatten() {
            mentions.push(FlagMention { word: word_of(flag)?, is_set: operation == "set" });
        }
    }
    Some(mentions)
}

/// An entry is `--v=2`, or `{name: v, value: 2}`.
fn word_of(flag: &Value) -> Option<String> {
    let Some(name) = flag["name"].as_str() else { return flag.as_str().map(str::to_owned) };
    let name = if name.starts_with('-') { name.to_owned() } else { format!("--{name}") };
    if flag["value"].is_null() { Some(name) } else { Some(format!("{name}={}", scalar_text(&flag["value"])?)) }
}

fn steps(path: &FieldPath) -> Vec<String> {
    let step = |segment: &Segment| match segment {
        Segment::Key(key) => key.clone(),
        Segment::Index(index) => index.to_string(),
        Segment::Element { key, value } => format!("[{key}={value}]"),
    };
    path.0.iter().map(step).collect()
}
