//! The guard against a base that comes to repeat a variable or a host alias that a strategic patch sets.
//!
//! kustomize's merge keeps only the last of the two, and leaves that unpatched. Afterwards nothing shows it, so a copy of
//! the pod spec is searched before the merge.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::guards::{REMEDY, add, copy, remove};
use super::patterns::{SCRATCH, SENTINEL, name_pattern};
use crate::schema::CONTAINER_LISTS;

/// The API server refuses a key twice in these lists and among containers, or else the two say the same.
const NEVER_REPEATED: [&str; 3] = ["volumes", "volumeMounts", "imagePullSecrets"];

/// A search costs kustomize a pass over the build, so resources share one. But it parses all of a search's patterns again
/// for each resource, so one search for 200 names doubled the time of a build.
const NAMES_IN_A_FULL_SEARCH: usize = 16;

pub(crate) const SEARCHES_FOR_REPEATS: &str =
    "Guard: no name that is set below stands twice in one list, where kustomize's merge would lose the new value.";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RepeatSearch {
    /// Regular expressions for the YAML text of a pod spec.
    patterns: BTreeSet<String>,
}

impl RepeatSearch {
    /// Looks for two elements with this name in the list at `pointer`. `None` if no pattern can say the name.
    pub(super) fn add(&mut self, pointer: &str, key: &str, name: &Value) -> Option<()> {
        let indent = "  ".repeat(pointer.split('/').filter(|step| is_index(step)).count());
        let line = format!("^{indent}(- |  ){key}: {}$", name_pattern(name)?);
        // Only lines of the same list may stand between them, since two containers may each have the variable.
        self.patterns.insert(format!(r"{line}(\n{indent}[- ] .*|\n)*\n{line}"));
        Some(())
    }

    pub(crate) fn extend(&mut self, more: &Self) {
        self.patterns.extend(more.patterns.iter().cloned());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub(crate) fn has_room_for(&self, more: &Self) -> bool {
        self.patterns.len() < NAMES_IN_A_FULL_SEARCH || more.patterns.is_subset(&self.patterns)
    }

    /// Writes a word from the resource `source` over each copy that has a repeat. It also writes over the mark, so that
    /// later searches pass these resources by.
    pub(crate) fn replacement(&self, source: &Value) -> Value {
        let patterns: Vec<&str> = self.patterns.iter().map(String::as_str).collect();
        let repeating_copy = format!("{SCRATCH}.[=(?m){}|^{SENTINEL}$]", patterns.join("|"));
        let unsearched = json!({"annotationSelector": format!("{REMEDY}={SENTINEL}")});
        let paths = [repeating_copy, format!("metadata.annotations.{REMEDY}")];
        json!({"source": source, "targets": [{"select": unsearched, "fieldPaths": paths}]})
    }
}

/// Whether a list of this name needs a guard against a repeated key.
pub(super) fn may_repeat(list: &str) -> bool {
    !NEVER_REPEATED.contains(&list) && !CONTAINER_LISTS.contains(&list)
}

/// The pointer to the pod spec that holds the list at `pointer`, if that list may repeat a key.
pub(super) fn pod_spec_of(pointer: &str) -> Option<String> {
    pointer.rsplit('/').next().filter(|list| may_repeat(list))?;
    let mut steps: Vec<&str> = pointer.split('/').take_while(|step| !is_index(step)).collect();
    steps.pop();
    Some(steps.join("/"))
}

fn is_index(step: &str) -> bool {
    step.parse::<usize>().is_ok()
}

/// Selects the resources that hold a copy.
pub(crate) fn marked_resources() -> Value {
    json!({"annotationSelector": REMEDY})
}

/// kustomize keeps notes in a resource's annotations, so a JSON Patch always finds that map.
fn mark() -> String {
    format!("/metadata/annotations/{REMEDY}")
}

pub(super) fn make_copy(pod_spec: &str) -> [Value; 3] {
    [
        add(&format!("/{SCRATCH}"), &json!([SENTINEL])),
        copy(pod_spec, &format!("/{SCRATCH}/0")),
        add(&mark(), &SENTINEL.into()),
    ]
}

/// A copy that a pattern matched has become a word, to which nothing can be added.
pub(super) fn judge_copy() -> [Value; 3] {
    [add(&format!("/{SCRATCH}/0/-"), &SENTINEL.into()), remove(&format!("/{SCRATCH}")), remove(&mark())]
}
