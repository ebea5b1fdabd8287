//! The guards on which resources an entry's target selects.

use serde_json::{Value, json};

use super::entry::{ConfigEntry, EntryTarget};
use super::replay::Replay;
use super::shared_guards::{Guard, SharedGuards};
use crate::compile::patch_builder::{REMEDY, test, unmark};
use crate::compile::source_guard::sparing_sources;
use crate::compile::transformer::{Action, Transformer};
use crate::diagnostics::{Finding, Rule};
use crate::value::pointer_step;

const REQUIRED: &str = "Guard: the resources that are patched below are still there, under these names.";

/// Fails the build unless the target selects just the resources that it selects today. All that it selects get a mark,
/// the known ones lose it again, and none may be left with it.
pub(super) fn fixed(
    entry: &ConfigEntry,
    target: &EntryTarget,
    replay: &Replay<'_>,
) -> Result<Vec<Transformer>, Finding> {
    let mark = format!("/{REMEDY}");
    let (add, remove) = (json!({"op": "add", "path": mark, "value": true}), unmark(""));
    let on = |target: &Value, operations: &[Value]| Action::operations(sparing_sources(target.clone()), operations);
    let label = &entry.label;

    let mut whole = target.selects.clone();
    whole["exclude"] = target.excludes.clone().into();
    let known = replay.selected_by(&whole);
    if known.is_empty() && target.excludes.is_empty() {
        let comment = format!("Guard: {label} still selects nothing.");
        return Ok(vec![on(&target.selects, &[remove]).commented(&[&comment])]);
    }

    let guards: Vec<_> = known.iter().map(|key| (*key, Guard::of(std::slice::from_ref(&remove)))).collect();
    let (known, is_complete) = SharedGuards::of(&guards, target, replay);
    if !is_complete || target.excludes.iter().any(|excluded| excluded.get("exclude").is_some()) {
        let refusal =
            entry.written.error(Rule::NotCompilable, "no targets of kustomize's select just what this one does");
        return Err(refusal.help("select the resources by their kind and name, or by a label"));
    }
    let opening = format!("Guard: {label} selects no other resources than it did. Marks all that it selects.");
    let mut transformers = vec![on(&target.selects, std::slice::from_ref(&add)).commented(&[&opening])];
    for excluded in &target.excludes {
        transformers.push(on(excluded, &[add.clone(), remove.clone()]).commented(&["Unmarks those that it excludes."]));
    }
    transformers.extend(known.transformers("Unmarks those that are known."));
    transformers
        .push(on(&target.selects, &[test(&mark, &Value::Null)]).commented(&["None may be left with the mark."]));
    Ok(transformers)
}

/// kustomize is silent when a target matches nothing, but not when a replacement's source does.
pub(super) fn required(sources: Vec<Value>) -> Option<Transformer> {
    let requirement = |mut source: Value| {
        // The error quotes the delimiter, which changes nothing here.
        source["options"] = json!({"delimiter": REMEDY});
        json!({"source": source, "targets": []})
    };
    let replacements: Vec<_> = sources.into_iter().map(requirement).collect();
    (!replacements.is_empty()).then(|| Action::Replacements(replacements).commented(&[REQUIRED]))
}

/// The tests that a resource keeps the labels and annotations by which the target selects it.
pub(super) fn keeps_selected_labels(target: &EntryTarget, resource: &Value) -> Vec<Value> {
    let mut tests = Vec::new();
    for (selector, map) in [("labelSelector", "labels"), ("annotationSelector", "annotations")] {
        let words = target.selects[selector].as_str().unwrap_or_default().split([',', '=', '!', ' ', '<', '>']);
        for (key, value) in words.filter_map(|key| Some((key, resource["metadata"][map].get(key)?))) {
            tests.push(test(&format!("/metadata/{map}{}", pointer_step(key)), value));
        }
    }
    tests
}
