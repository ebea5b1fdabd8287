//! `reordered`: kustomize moves the elements that a patch lists to the front.

use serde_json::Value;

use super::fault::{MergeFault, MergedField};
use crate::audit::signature::{FaultSignature, is_above, refers_to};
use crate::audit::values::elements;
use crate::diagnostics::{Message, Rule};
use crate::value::Segment;

/// Only a move past an element that the patch does not list is a fault. If it lists both, it has chosen their order.
pub(super) fn faults(list: &MergedField<'_>) -> Vec<MergeFault> {
    let fault_of = match list.path.0.last() {
        Some(Segment::Key(key)) if key == "initContainers" => runs_too_early,
        Some(Segment::Key(key)) if key == "env" => refers_too_early,
        _ => return Vec::new(),
    };
    let listed: Vec<_> = names(list.patch).collect();
    let unlisted: Vec<_> = names(list.base).filter(|name| !listed.contains(name)).collect();
    listed.iter().filter_map(|moved| fault_of(list, moved, &unlisted)).collect()
}

fn names(list: &Value) -> impl Iterator<Item = &str> {
    elements(list).iter().filter_map(|element| element["name"].as_str())
}

fn runs_too_early(list: &MergedField<'_>, moved: &str, unlisted: &[&str]) -> Option<MergeFault> {
    let is_passed = |other: &&str| is_above(list.base, other, moved) && is_above(list.after, moved, other);
    let passed: Vec<_> = unlisted.iter().copied().filter(is_passed).collect();
    let signature =
        FaultSignature::Order { list: list.path.clone(), first: moved.into(), second: (*passed.first()?).into() };
    let text = format!("kustomize moves this init container to the front, so it runs before {}", passed.join(", "));
    Some(fault(list, moved, &passed, text, signature))
}

fn refers_too_early(list: &MergedField<'_>, moved: &str, unlisted: &[&str]) -> Option<MergeFault> {
    let variable = elements(list.after).iter().find(|variable| variable["name"] == moved)?;
    let is_passed = |other: &&str| {
        refers_to(variable, other) && is_above(list.after, moved, other) && !is_above(list.base, moved, other)
    };
    let passed: Vec<_> = unlisted.iter().copied().filter(is_passed).collect();
    let signature =
        FaultSignature::Reference { list: list.path.clone(), first: moved.into(), second: (*passed.first()?).into() };
    let text = format!("kustomize moves this variable above {}, so its reference is not expanded", passed.join(", "));
    Some(fault(list, moved, &passed, text, signature))
}

fn fault(list: &MergedField<'_>, moved: &str, passed: &[&str], text: String, signature: FaultSignature) -> MergeFault {
    let lines: Vec<_> = passed.iter().map(|name| format!("`- name: {name}`")).collect();
    let message = Message::new(text, format!("list {} above it in the patch", lines.join(", ")));
    let path = list.path.join(Segment::Element { key: "name".into(), value: moved.into() });
    MergeFault::new(Rule::Reordered, path, message, signature)
}
