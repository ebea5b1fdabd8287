//! What `audit` passes on of our engine's refusals.
//!
//! A stock patch was written for kustomize's semantics, so they are only advice here. Those that authors mostly mean are
//! left out: a list of plain words that is replaced, and a JSON Patch's `replace` or `add` of a list.

use serde_json::Value;

use super::merge::KEEP_THE_ENTRIES;
use super::replay::PatchStep;
use super::signature::FaultSignature;
use super::values::{are_alike, at, elements, flag_name, parent_of};
use crate::diagnostics::{Finding, Rule, Severity};
use crate::value::{Segment, is_misspelling, pointer_steps, scalar_text};

/// The advice for a remark, if that also holds for kustomize's result and for the finished resource.
pub(super) fn from_remark(remark: &Finding, step: &PatchStep<'_>, finished: &Value) -> Option<Finding> {
    let made = at(&step.after, &remark.path);
    let engines_agree = || step.meant.as_ref().is_some_and(|meant| are_alike(at(meant, &remark.path), made));
    let is_still_there = || FaultSignature::Fields(vec![(remark.path.clone(), made.clone())]).shows_in(finished);
    // The engine's own helps name options and directives that kustomize does not have.
    let helps = match remark.rule {
        Rule::NearMiss if is_misspelt(remark, step) && (made.is_null() || !at(finished, &remark.path).is_null()) => {
            ["correct the spelling", "if both are meant, list both in the patch"]
        }
        Rule::ListReplaced if drops_map_or_flag(remark, step) && engines_agree() && is_still_there() => {
            KEEP_THE_ENTRIES
        }
        _ => return None,
    };
    let advice = Finding::new(Severity::Advice, remark.rule, remark.message.clone()).without_helps();
    let advice = advice.field(remark.path.clone()).at(remark.location.clone()?).about(remark.resource.clone()?);
    Some(helps.into_iter().fold(advice, Finding::help))
}

fn is_misspelt(remark: &Finding, step: &PatchStep<'_>) -> bool {
    match remark.path.0.last() {
        Some(Segment::Element { key, value }) => {
            let mut names = elements(at(&step.before, &parent_of(&remark.path))).iter().map(|it| scalar_text(&it[key]));
            names.any(|name| name.is_some_and(|name| is_misspelling(value, &name)))
        }
        Some(Segment::Key(key)) => {
            let adds_it = |operation: &Value| {
                let steps = pointer_steps(operation["path"].as_str().unwrap_or_default());
                operation["op"] == "add" && steps.last() == Some(key)
            };
            step.patches.iter().any(|patch| !patch.is_json() || elements(&patch.value()).iter().any(adds_it))
        }
        _ => false,
    }
}

fn drops_map_or_flag(remark: &Finding, step: &PatchStep<'_>) -> bool {
    let [old, new] = [&step.before, &step.after].map(|resource| elements(at(resource, &remark.path)));
    let count = |list: &[Value], name: &String| list.iter().filter(|it| flag_name(it).as_ref() == Some(name)).count();
    let is_lost_flag = |word: &Value| flag_name(word).is_some_and(|name| count(new, &name) < count(old, &name));
    step.patches.iter().any(|patch| !patch.is_json() && patch.has_field(&remark.path))
        && old.iter().any(|entry| entry.is_object() || is_lost_flag(entry))
}
