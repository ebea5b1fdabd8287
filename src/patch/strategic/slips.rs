//! Slips in how a patch is written: a key that lost its value, and a patch that holds nothing but `{}`.

use serde_json::Value;

use super::directives::PATCH_DIRECTIVE;
use super::every_container::is_for_every_container;
use super::losses::names_in;
use crate::diagnostics::{Help, Remarks, Rule, listed};
use crate::schema::{ListRule, Schema};
use crate::value::identity::ListIdentity;
use crate::value::{FieldPath, Segment, field_of};
use crate::yaml::Node;

const NAMING_FIELDS: [&str; 3] = ["name", "apiVersion", "kind"];

/// For a strategic or merge patch, before it applies to `base`. `written` is its text.
pub(crate) fn refuse_slips(patch: &Value, written: Node<'_>, base: &Value, schema: Schema<'_>, remarks: &mut Remarks) {
    // Looking at the patch alone spares most patches a walk beside their base.
    if contains(patch, Value::is_null) {
        refuse_omitted_values("", patch, written, base, remarks);
    }
    let mut idle = Vec::new();
    if contains(patch, is_empty_map) && has_only_empty_maps("", patch, base, schema, &FieldPath::default(), &mut idle) {
        for path in idle {
            remarks
                .wrong_result(Rule::NoEffect, "the patch changes nothing, as `{}` does not empty a map")
                .help("to remove the map, write `null` in place of `{}`")
                .help(Help::skip("to leave it", Rule::NoEffect))
                .path = path;
        }
    }
}

/// Whether the value, or anything inside it, is wanted.
pub(super) fn contains(value: &Value, is_wanted: fn(&Value) -> bool) -> bool {
    match value {
        _ if is_wanted(value) => true,
        Value::Object(map) => map.values().any(|field| contains(field, is_wanted)),
        Value::Array(list) => list.iter().any(|entry| contains(entry, is_wanted)),
        _ => false,
    }
}

fn is_empty_map(value: &Value) -> bool {
    value.as_object().is_some_and(|map| map.is_empty())
}

/// Refuses `spec:` with nothing after it where that deletes something. A block that is indented too little reads so.
fn refuse_omitted_values(name: &str, patch: &Value, written: Node<'_>, base: &Value, remarks: &mut Remarks) {
    match (patch, base) {
        (Value::Null, _) if written.scalar() == Some("") => {
            let lost = names_in(name, base);
            if !lost.is_empty() {
                remarks
                    .wrong_result(Rule::DroppedField, format!("{name} has no value, so the patch would delete it"))
                    .label(format!("drops {}", listed(lost)))
                    .help(format!("if the next lines belong to {name}, indent them further"))
                    .help(format!("to delete it, write `{name}: null`"));
            }
        }
        (Value::Object(fields), Value::Object(_)) if fields.get(PATCH_DIRECTIVE).is_none_or(|it| it == "merge") => {
            for (key, written) in written.entries() {
                if let Some(field) = fields.get(key) {
                    remarks.within_key(key, |it| refuse_omitted_values(key, field, written, field_of(base, key), it));
                }
            }
        }
        (Value::Array(entries), Value::Array(base)) if contains(patch, Value::is_null) => {
            for ((entry, written), (step, olds)) in
                entries.iter().zip(written.elements()).zip(meant(name, base, entries))
            {
                for old in olds {
                    remarks
                        .within(|| step.clone(), |remarks| refuse_omitted_values(name, entry, written, old, remarks));
                }
            }
        }
        _ => {}
    }
}

/// For each entry of a patch's list, its step in a path and the base's entries that it changes.
fn meant<'a>(name: &str, base: &'a [Value], patch: &[Value]) -> Vec<(Segment, &'a [Value])> {
    let identity = ListIdentity::of(name, base, patch);
    let namer = identity.namer(base, patch);
    let entries = patch.iter().zip(identity.pair(base, patch)).enumerate();
    let meant = entries.map(|(index, (entry, counterpart))| {
        let olds = match counterpart {
            _ if is_for_every_container(entry) => base,
            Some(found) => &base[found.index..=found.index],
            None => &[],
        };
        (namer.segment(entry, None, index), olds)
    });
    meant.collect()
}

/// Whether the patch holds nothing but `{}` over maps that are there, and the way to them. Adds those that are filled to
/// `idle`.
fn has_only_empty_maps(
    name: &str,
    patch: &Value,
    base: &Value,
    schema: Schema<'_>,
    path: &FieldPath,
    idle: &mut Vec<FieldPath>,
) -> bool {
    match (patch, base) {
        (Value::Object(fields), Value::Object(old)) => {
            if fields.is_empty() && !old.is_empty() && !path.is_empty() {
                idle.push(path.clone());
            }
            let schema = schema.recognising(old).recognising(fields);
            let is_entry = !matches!(path.0.last(), Some(Segment::Key(_)));
            fields.iter().all(|(key, field)| match field {
                Value::Object(_) | Value::Array(_) => {
                    let path = path.join(Segment::key(key));
                    has_only_empty_maps(key, field, field_of(base, key), schema.field(key), &path, idle)
                }
                // The key of an entry, or the kind of a document, only shows the way.
                _ => {
                    is_entry && NAMING_FIELDS.contains(&key.as_str()) && (field == field_of(base, key) || field == "*")
                }
            })
        }
        (Value::Array(entries), Value::Array(base)) if matches!(schema.list_rule(), ListRule::Keyed(_)) => {
            !entries.is_empty()
                && entries.iter().zip(meant(name, base, entries)).all(|(entry, (step, olds))| {
                    let path = path.join(step);
                    let is_idle = |old| has_only_empty_maps(name, entry, old, schema.element(), &path, idle);
                    !olds.is_empty() && olds.iter().all(is_idle)
                })
        }
        _ => false,
    }
}
