//! Walks a resource, its strategic patch and kustomize's result together.

use serde_json::Value;

use super::elements::KeyedList;
use super::fault::{MergeFault, MergedField};
use super::order;
use crate::audit::fix::{Fix, PatchEdit};
use crate::audit::replay::PatchStep;
use crate::audit::signature::FaultSignature;
use crate::audit::values::{are_alike, elements, keys_of};
use crate::diagnostics::{Message, Rule, listed};
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{KindSchema, ListRule, SchemaTrust};
use crate::value::{FieldPath, Segment};

pub(in crate::audit) const KEEP_THE_ENTRIES: [&str; 2] =
    ["to keep them, restate them in the patch", "to change only some entries, use a JSON Patch"];

/// A patch has these keys to name its resource, and `$patch: replace` is not meant for them.
const IDENTITY_KEYS: [&str; 3] = ["apiVersion", "kind", "metadata"];

pub(in crate::audit) fn faults_of(step: &PatchStep<'_>, patch: &Value) -> Vec<MergeFault> {
    let (kind, meant) = (KindSchema::of(&step.before), step.meant.as_ref().unwrap_or(&Value::Null));
    let root = MergedField {
        path: FieldPath::default(),
        schema: kind.root(),
        base: &step.before,
        patch,
        after: &step.after,
        meant,
    };
    let mut faults = Vec::new();
    visit_resource_or_element(&root, &mut faults);
    faults
}

/// kustomize ignores `$patch: replace` on a resource and on a list's element. On any other map it obeys.
fn visit_resource_or_element(field: &MergedField<'_>, faults: &mut Vec<MergeFault>) {
    if field.patch[PATCH_DIRECTIVE] == "replace" && field.base.is_object() {
        faults.extend(ignored_replace(field));
    } else {
        visit_map(field, faults);
    }
}

fn visit_map(field: &MergedField<'_>, faults: &mut Vec<MergeFault>) {
    if field.patch[PATCH_DIRECTIVE] == "replace" {
        return;
    }
    for key in keys_of([field.base, field.patch]) {
        match &field.after[key] {
            Value::Object(_) => visit_map(&field.child(key), faults),
            Value::Array(_) => visit_list(&field.child(key), faults),
            _ => {}
        }
    }
}

fn visit_list(field: &MergedField<'_>, faults: &mut Vec<MergeFault>) {
    let is_marker =
        |element: &Value| element.as_object().is_some_and(|it| it.len() == 1 && it.contains_key(PATCH_DIRECTIVE));
    // kustomize either obeys an element such as `- $patch: replace`, or leaks it into the build, where Check finds it.
    if elements(field.patch).iter().any(|element| is_marker(element) && element[PATCH_DIRECTIVE] != "merge") {
        return;
    }
    let rule = field.schema.list_rule();
    let list = if let ListRule::Keyed(keys) = &rule { Some(KeyedList::new(field, keys)) } else { None };
    let may_have_merged =
        |list: &KeyedList<'_>| field.schema.trust() == SchemaTrust::Builtin && list.has_missing_or_repeated_key();
    if are_alike(field.after, field.patch) && !list.as_ref().is_some_and(may_have_merged) {
        return faults.extend(replaced_list(field));
    }
    let Some(list) = list else { return };
    faults.extend(list.faults());
    faults.extend(order::faults(field));
    for element in list.merged_elements() {
        visit_resource_or_element(&element, faults);
    }
}

/// Reports a list that kustomize replaced and our engine merges. It is only advice, as the author may count on kustomize.
fn replaced_list(list: &MergedField<'_>) -> Option<MergeFault> {
    let stated = elements(list.patch);
    if stated.is_empty() || stated.iter().any(|element| element.get(PATCH_DIRECTIVE).is_some()) {
        return None;
    }
    let is_lost = |meant: &&Value| !stated.iter().any(|kept| name_of(kept) == name_of(meant) && covers(kept, meant));
    let lost: Vec<_> = elements(list.meant).iter().filter(is_lost).collect();
    if lost.is_empty() && elements(list.meant).len() <= stated.len() {
        return None;
    }
    let names: Vec<_> = lost.into_iter().filter_map(name_of).collect();
    let dropped = if names.is_empty() { "its elements".to_owned() } else { listed(names) };
    let text = format!("kustomize replaces this list, and drops what the patch does not restate of {dropped}");
    let message = Message::from(text).with_helps(KEEP_THE_ENTRIES);
    let signature = FaultSignature::Fields(vec![(list.path.clone(), list.after.clone())]);
    Some(MergeFault::new(Rule::ListReplaced, list.path.clone(), message, signature))
}

fn name_of(element: &Value) -> Option<&str> {
    element["name"].as_str().or(element["metadata"]["name"].as_str())
}

/// Whether `kept` has each field of `meant`, and lists that are no shorter. Values are not compared: both have the patch's.
fn covers(kept: &Value, meant: &Value) -> bool {
    match meant {
        Value::Object(fields) => fields.iter().all(|(key, meant)| covers(&kept[key], meant)),
        Value::Array(meant) => elements(kept).len() >= meant.len(),
        _ => meant.is_null() || !kept.is_null(),
    }
}

fn ignored_replace(field: &MergedField<'_>) -> Option<MergeFault> {
    let mut unchanged = Vec::new();
    for key in keys_of([field.base, field.patch]).filter(|key| !(field.path.is_empty() && IDENTITY_KEYS.contains(key)))
    {
        collect_unchanged(&field.child(key), &mut unchanged);
    }
    if unchanged.is_empty() {
        return None;
    }
    let directive = field.path.join(Segment::key(PATCH_DIRECTIVE));
    let fix = Fix::by_restating(
        PatchEdit::RemoveField(directive.clone()),
        &field.path,
        field.base,
        field.patch,
        field.schema,
    );
    let whole = if field.path.is_empty() { "a resource" } else { "an element" };
    let nulls = fix.nulls().map(|nulls| format!(", and write {nulls}")).unwrap_or_default();
    let message = Message::new(
        format!("kustomize does not obey `$patch: replace` on {whole}, and keeps the old one"),
        format!("remove the directive{nulls}"),
    );
    let path = if field.path.is_empty() { directive } else { field.path.clone() };
    Some(MergeFault::new(Rule::IgnoredDirective, path, message, FaultSignature::Fields(unchanged)).with_fix(fix))
}

/// Collects the fields that still have the base's value, though the patch has another value or none.
fn collect_unchanged(field: &MergedField<'_>, unchanged: &mut Vec<(FieldPath, Value)>) {
    if field.base.is_object() && field.patch.is_object() {
        keys_of([field.base, field.patch]).for_each(|key| collect_unchanged(&field.child(key), unchanged));
    } else if are_alike(field.after, field.base)
        && !are_alike(field.after, field.patch)
        && field.path.0.last() != Some(&Segment::key(PATCH_DIRECTIVE))
    {
        unchanged.push((field.path.clone(), field.after.clone()));
    }
}
