//! `anyOf`, `oneOf` and `not`. Under these a part that passes can be the fault, so "we cannot tell" is a verdict too.

use serde_json::Value;

use super::node::CrdNode;
use super::{formats, keywords, patterns};
use crate::check::types;
use crate::diagnostics::Message;
use crate::schema::placeholders::is_unresolved;

/// `allOf` is not among them, as the faults of its parts are reported one by one.
const JUNCTORS: [&str; 3] = ["anyOf", "oneOf", "not"];

pub(super) fn faults(value: &Value, node: CrdNode<'_>) -> impl Iterator<Item = Message> {
    let is_broken = move |junctor: &&str| junctor_holds(junctor, value, node) == Some(false);
    JUNCTORS.into_iter().filter(is_broken).map(move |junctor| junctor_fault(junctor, node))
}

/// Gives nothing where we cannot tell.
fn junctor_holds(junctor: &str, value: &Value, node: CrdNode<'_>) -> Option<bool> {
    let verdicts: Vec<Option<bool>> = node.parts(junctor).map(|part| holds(value, part)).collect();
    let surely = verdicts.iter().filter(|verdict| **verdict == Some(true)).count();
    let perhaps = verdicts.iter().filter(|verdict| **verdict != Some(false)).count();
    let allowed = match junctor {
        _ if verdicts.is_empty() => return Some(true),
        "allOf" => verdicts.len()..=verdicts.len(),
        "anyOf" => 1..=verdicts.len(),
        "oneOf" => 1..=1,
        _ => 0..=0,
    };
    if perhaps < *allowed.start() || surely > *allowed.end() {
        return Some(false);
    }
    (allowed.contains(&surely) && allowed.contains(&perhaps)).then_some(true)
}

/// Whether the value, with all below it, passes a part of a junctor. Gives nothing where we cannot tell.
fn holds(value: &Value, node: CrdNode<'_>) -> Option<bool> {
    if is_unresolved(value) || value.is_null() {
        return None;
    }
    let entries = value.as_object().into_iter().flatten().filter_map(|(key, field)| Some((field, node.field(key)?)));
    let elements = value.as_array().into_iter().flatten().filter_map(|element| Some((element, node.element()?)));
    let mut verdicts: Vec<_> = entries.chain(elements).map(|(child, node)| holds(child, node)).collect();
    verdicts.extend(["allOf"].iter().chain(&JUNCTORS).map(|junctor| junctor_holds(junctor, value, node)));
    let has_type = types::unmet_expectation(node.value_type(), value).is_none();
    let passes = has_type && keywords::missing(value, node).is_empty() && keywords::faults(value, node).is_empty();
    if !passes || verdicts.contains(&Some(false)) {
        return Some(false);
    }
    (!verdicts.contains(&None) && is_decided(value, node)).then_some(true)
}

/// Whether a value in which we find no fault has none.
fn is_decided(value: &Value, node: CrdNode<'_>) -> bool {
    let is_format_exact = |name| formats::named(name).is_some_and(formats::Format::is_exact);
    let is_compiled = |pattern| patterns::is_match(pattern, "").is_some();
    let is_choice_known = node.keyword("enum").is_none() || !keywords::holds_placeholder(value);
    node.text("format").is_none_or(is_format_exact)
        && node.text("pattern").is_none_or(is_compiled)
        && node.keyword("multipleOf").is_none()
        && is_choice_known
}

fn junctor_fault(junctor: &str, node: CrdNode<'_>) -> Message {
    let Some(fields) = node.parts(junctor).map(only_required).collect::<Option<Vec<String>>>() else {
        let fault = format!("the value does not pass the CRD's {junctor}");
        return Message::new(fault, "compare it with the CRD's schema for this field");
    };
    let fields = fields.join("; ");
    match junctor {
        "anyOf" => Message::new(format!("the CRD asks for at least one of: {fields}"), "add one"),
        "oneOf" => Message::new(format!("the CRD asks for exactly one of: {fields}"), "set one, and no other"),
        _ => Message::new(format!("the CRD forbids {fields}"), "remove what it forbids"),
    }
}

/// `a and b`, for the common part that only requires fields.
fn only_required(part: CrdNode<'_>) -> Option<String> {
    let names: Vec<&str> = part.list("required").iter().filter_map(Value::as_str).collect();
    let says_more = ["properties", "allOf"].iter().chain(&JUNCTORS).any(|keyword| part.keyword(keyword).is_some());
    (!names.is_empty() && !says_more).then(|| names.join(" and "))
}
