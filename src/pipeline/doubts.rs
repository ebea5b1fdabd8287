//! Judges on the run's final result what its entries seemed to do wrong, so that a later entry may mend an earlier one.

use serde_json::Value;

use super::renames;
use crate::diagnostics::{Finding, Remark, Remarks, Report, Rule, Severity};
use crate::function::{Doubt, DoubtKind};
use crate::krm::{Resource, Resources, sops};
use crate::patch::is_restored_in_text;
use crate::patch::json::is_still_lost;
use crate::schema::Schema;
use crate::value::{FieldPath, Segment, is_misspelling, scalar_text};
use crate::yaml::Dialect;

/// Reports each doubt that no later entry has mended.
pub(super) fn settle(doubts: &[Doubt], resources: &Resources, report: &mut Report) {
    report.extend(doubts.iter().filter_map(|doubt| unmended(doubt, &resources[doubt.id])));
    report.extend(renames::references_left(doubts, resources));
}

fn unmended(doubt: &Doubt, resource: &Resource) -> Option<Finding> {
    let finding = match &doubt.kind {
        _ if resource.is_deleted() => return None,
        DoubtKind::Rename(_) => return None,
        DoubtKind::MissedDelete(finding) => finding.clone().at(doubt.by.location()),
        DoubtKind::WrongResult { remark, result, schema } => {
            let result = result.as_ref().and_then(|packed| packed.unpack().ok());
            if resource.skips(remark.rule) || result.is_some_and(|it| is_mended(remark, &it, resource, schema.root())) {
                return None;
            }
            doubt.by.locate_about(remark.clone(), resource)
        }
    };
    Some(finding.with_options_in(doubt.option_place))
}

/// A fault that `shows_in` cannot see in the edit's own result is never taken as mended, except for a loss inside a text.
fn is_mended(remark: &Remark, result: &Value, resource: &Resource, schema: Schema<'_>) -> bool {
    let Some(last) = resource.value().ok().filter(|last| **last != *result) else { return false };
    let Ok(original) = resource.original_value() else { return false };
    let fault = Fault { remark, result, original: &original, schema };
    is_restored_in_text(remark, &last) || (fault.shows_in(result) && !fault.shows_in(&last))
}

struct Fault<'a> {
    remark: &'a Remark,
    /// The resource as the faulty edit left it.
    result: &'a Value,
    /// The resource as it came in.
    original: &'a Value,
    schema: Schema<'a>,
}

impl Fault<'_> {
    fn shows_in(&self, resource: &Value) -> bool {
        let Remark { rule, path, replaced, missed, .. } = self.remark;
        if let Some(missed) = missed {
            return path.find(resource).is_some_and(|flags| has_word(&flags.to_string(), missed));
        }
        match (rule, replaced, path.0.split_last()) {
            (_, Some(_), _) => is_still_lost(self.remark, resource, self.schema),
            (Rule::NearMiss, _, Some((name, parent))) => {
                let was_added = path.find(self.result).is_some();
                let parent = FieldPath(parent.to_vec()).find(resource);
                path.find(resource).is_some() == was_added && parent.is_some_and(|it| has_lookalike(it, name))
            }
            (Rule::ShadowedData, _, Some((Segment::Key(key), _))) => {
                resource["data"].get(key).is_some() && resource["stringData"].get(key).is_some()
            }
            (Rule::NoEffect, ..) => path.find(resource).is_some_and(is_filled),
            (Rule::ListOrder, ..) => {
                let [then, now] = [self.result, resource].map(|it| names_in(path.find(it)));
                now.iter().filter_map(|name| then.iter().position(|earlier| earlier == name)).is_sorted()
            }
            (Rule::Sops, ..) => {
                let mut remarks = Remarks::default();
                sops::review(sops::is_encrypted_file(self.original).then_some(self.original), resource, &mut remarks);
                remarks.0.iter().any(|remark| remark.severity == Severity::WrongResult)
            }
            // Any other fault is mended only by undoing it.
            _ => path.find(resource) != path.find(self.original),
        }
    }
}

fn is_filled(value: &Value) -> bool {
    value.as_object().is_some_and(|map| !map.is_empty()) || value.as_array().is_some_and(|list| !list.is_empty())
}

fn names_in(list: Option<&Value>) -> Vec<&Value> {
    list.and_then(Value::as_array).into_iter().flatten().map(|entry| &entry["name"]).collect()
}

/// Whether `word` is in the text, other than as the start of a longer name.
fn has_word(text: &str, word: &str) -> bool {
    text.split(word).skip(1).any(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '-'))
}

/// Whether a map has a key, or a list an entry, that `name` is a misspelling of.
fn has_lookalike(parent: &Value, name: &Segment) -> bool {
    match (parent, name) {
        (Value::Object(map), Segment::Key(key)) => {
            let twin = Dialect::Kubectl.boolean_key(key);
            map.keys().any(|present| is_misspelling(key, present) || twin == Some(present.as_str()))
        }
        (Value::Array(list), Segment::Element { key, value }) => {
            list.iter().filter_map(|entry| scalar_text(entry.get(key)?)).any(|present| is_misspelling(value, &present))
        }
        _ => false,
    }
}
