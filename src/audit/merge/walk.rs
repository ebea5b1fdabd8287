//! Goes through a resource and a strategic patch together.

use serde_json::Value;

use super::elements::KeyedList;
use super::fault::{MergeFault, Place};
use super::order;
use crate::audit::mend::{Mend, Repair};
use crate::audit::steps::Step;
use crate::audit::symptom::Symptom;
use crate::audit::values::{are_alike, elements, keys_of};
use crate::diagnostics::{Message, Rule};
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{KindSchema, ListRule, SchemaTrust};
use crate::value::{FieldPath, Segment};

/// What a patch says of these picks its resource.
const NAMING: [&str; 3] = ["apiVersion", "kind", "metadata"];

pub(in crate::audit) fn faults_of(step: &Step<'_>, patch: &Value) -> Vec<MergeFault> {
    let (kind, meant) = (KindSchema::of(&step.before), step.meant.as_ref().unwrap_or(&Value::Null));
    let root =
        Place { path: FieldPath::default(), schema: kind.root(), base: &step.before, patch, after: &step.after, meant };
    let mut faults = Vec::new();
    in_whole(&root, &mut faults);
    faults
}

/// A resource or an element. On any other map, kustomize obeys `$patch: replace`.
fn in_whole(place: &Place<'_>, faults: &mut Vec<MergeFault>) {
    if place.patch[PATCH_DIRECTIVE] == "replace" && place.base.is_object() {
        faults.extend(ignored_replace(place));
    } else {
        in_map(place, faults);
    }
}

fn in_map(place: &Place<'_>, faults: &mut Vec<MergeFault>) {
    if place.patch[PATCH_DIRECTIVE] == "replace" {
        return;
    }
    for key in keys_of([place.base, place.patch]) {
        match &place.after[key] {
            Value::Object(_) => in_map(&place.field(key), faults),
            Value::Array(_) => in_list(&place.field(key), faults),
            _ => {}
        }
    }
}

fn in_list(place: &Place<'_>, faults: &mut Vec<MergeFault>) {
    let is_marker =
        |element: &Value| element.as_object().is_some_and(|it| it.len() == 1 && it.contains_key(PATCH_DIRECTIVE));
    // kustomize obeys a marker, or leaves it for Check to find.
    if elements(place.patch).iter().any(|element| is_marker(element) && element[PATCH_DIRECTIVE] != "merge") {
        return;
    }
    let rule = place.schema.list_rule();
    let list = if let ListRule::Keyed(keys) = &rule { Some(KeyedList::new(place, keys)) } else { None };
    let may_have_merged = |list: &KeyedList<'_>| place.schema.trust() == SchemaTrust::Builtin && list.has_odd_keys();
    if are_alike(place.after, place.patch) && !list.as_ref().is_some_and(may_have_merged) {
        return faults.extend(replaced(place));
    }
    let Some(list) = list else { return };
    faults.extend(list.faults());
    faults.extend(order::faults(place));
    for element in list.merged_elements() {
        in_whole(&element, faults);
    }
}

/// kustomize knows no key for this list, but Kubernetes or we do. The patch's author may well be counting on that.
fn replaced(list: &Place<'_>) -> Option<MergeFault> {
    let listed = elements(list.patch);
    if listed.is_empty() || listed.iter().any(|element| element.get(PATCH_DIRECTIVE).is_some()) {
        return None;
    }
    let is_lost = |meant: &&Value| !listed.iter().any(|kept| name_of(kept) == name_of(meant) && covers(kept, meant));
    let lost: Vec<_> = elements(list.meant).iter().filter(is_lost).collect();
    if lost.is_empty() && elements(list.meant).len() <= listed.len() {
        return None;
    }
    let names = lost.into_iter().filter_map(name_of);
    let names = Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty());
    let message = Message::new(
        format!(
            "kustomize replaces this list, and drops what the patch does not restate of {}",
            names.as_deref().unwrap_or("its elements")
        ),
        "restate all that should stay, or edit the list with a JSON Patch",
    );
    let symptom = Symptom::Fields(vec![(list.path.clone(), list.after.clone())]);
    Some(MergeFault::new(Rule::ListReplaced, list.path.clone(), message, symptom))
}

fn name_of(element: &Value) -> Option<&str> {
    element["name"].as_str().or(element["metadata"]["name"].as_str())
}

/// Whether `kept` has as many fields and elements as `meant`. Their values are the patch's in both.
fn covers(kept: &Value, meant: &Value) -> bool {
    match meant {
        Value::Object(fields) => fields.iter().all(|(key, meant)| covers(&kept[key], meant)),
        Value::Array(meant) => elements(kept).len() >= meant.len(),
        _ => meant.is_null() || !kept.is_null(),
    }
}

fn ignored_replace(place: &Place<'_>) -> Option<MergeFault> {
    let mut unchanged = Vec::new();
    for key in keys_of([place.base, place.patch]).filter(|key| !(place.path.is_empty() && NAMING.contains(key))) {
        collect_unchanged(&place.field(key), &mut unchanged);
    }
    if unchanged.is_empty() {
        return None;
    }
    let directive = place.path.join(Segment::key(PATCH_DIRECTIVE));
    let mend =
        Mend::by_restating(Repair::DropField(directive.clone()), &place.path, place.base, place.patch, place.schema);
    let whole = if place.path.is_empty() { "a resource" } else { "an element" };
    let nulls = mend.nulls().map(|nulls| format!(", and write {nulls}")).unwrap_or_default();
    let message = Message::new(
        format!("kustomize does not obey `$patch: replace` on {whole}, and keeps the old one"),
        format!("remove the directive{nulls}"),
    );
    let path = if place.path.is_empty() { directive } else { place.path.clone() };
    Some(MergeFault::new(Rule::IgnoredDirective, path, message, Symptom::Fields(unchanged)).mended_by(mend))
}

/// The fields that are still the base's, though the patch has another value or none.
fn collect_unchanged(place: &Place<'_>, unchanged: &mut Vec<(FieldPath, Value)>) {
    if place.base.is_object() && place.patch.is_object() {
        keys_of([place.base, place.patch]).for_each(|key| collect_unchanged(&place.field(key), unchanged));
    } else if are_alike(place.after, place.base)
        && !are_alike(place.after, place.patch)
        && place.path.0.last() != Some(&Segment::key(PATCH_DIRECTIVE))
    {
        unchanged.push((place.path.clone(), place.after.clone()));
    }
}
