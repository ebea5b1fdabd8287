//! The guards under which kustomize's strategic merge goes on giving our result.
//!
//! kustomize puts the elements that a patch lists first, in the patch's order. So after the merge a guard finds each of
//! them by its index, whatever else the base has.

use serde_json::{Map, Value};

use super::guards::{exists, has_no_misfits, has_no_rivals, join, test};
use super::intent::{Intent, ResourceChange};
use super::patch_guards::PatchGuards;
use super::repeats::{MarkPath, is_filled, may_repeat, unmark};
use super::stated::Stated;
use crate::kustomize::stock;
use crate::patch::json::EVERY_ELEMENT;
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{ListRule, Schema, SchemaTrust};

pub(crate) const GUARD_BEFORE: &str = "Guard: the base still has the elements and the lists that are patched below.";
pub(crate) const GUARD_AFTER: &str =
    "Guard: the merge above left nothing amiss, such as two fields that exclude each other.";

/// `None` unless kustomize's merge of the patch makes the change, and guards can keep it so.
pub(super) fn of(patch: &Value, change: &ResourceChange, intent: &Intent, schema: Schema<'_>) -> Option<PatchGuards> {
    let may_rename = ["allowNameChange", "allowKindChange"].iter().any(|option| intent.has_option(option, "true"));
    if may_rename || stock::merge(&change.before, patch, schema)? != change.after {
        return None;
    }
    let mut walk = Walk { intent, guards: PatchGuards::default() };
    let (old, new, by_keys) = (&change.before, &change.after, MarkPath::default());
    let root = MergePlace { old, new, schema, path_before: Some(String::new()), path_after: String::new(), by_keys };
    walk.map(patch.as_object()?, &root)?;
    Some(walk.guards)
}

struct MergePlace<'a> {
    old: &'a Value,
    new: &'a Value,
    schema: Schema<'a>,
    /// Below a field that the base lacks, this stays that field's pointer. It is `None` inside a new element.
    path_before: Option<String>,
    path_after: String,
    by_keys: MarkPath,
}

impl MergePlace<'_> {
    /// The pointers to one of its fields, before and after the merge.
    fn paths_of(&self, key: &str) -> (Option<String>, String) {
        let before =
            self.path_before.as_ref().map(|path| if self.old.is_null() { path.clone() } else { join(path, key) });
        (before, join(&self.path_after, key))
    }
}

struct Walk<'a> {
    intent: &'a Intent,
    guards: PatchGuards,
}

impl Walk<'_> {
    fn guard_before(&mut self, place: &MergePlace<'_>, guard: impl FnOnce(&str) -> Value) {
        let guard = place.path_before.as_deref().map(guard).filter(|guard| !self.guards.before.contains(guard));
        self.guards.before.extend(guard);
    }

    fn map(&mut self, written: &Map<String, Value>, place: &MergePlace<'_>) -> Option<()> {
        let patched = place.new.as_object()?;
        let schema = place.schema.recognising(patched);
        let patch = written.clone().into();
        if Stated::merged(self.intent, &patch).merges_flags(&patch) {
            return None;
        }
        for (key, value) in written {
            let (path_before, path_after) = place.paths_of(key);
            let (old, new, schema) = (&place.old[key], &place.new[key], schema.field(key));
            let field = MergePlace { old, new, schema, path_before, path_after, by_keys: place.by_keys.field(key) };
            // Where we make nothing, kustomize would make an empty map or list.
            if !value.is_null() && only_removes(value) && !["metadata", "annotations"].contains(&key.as_str()) {
                self.guard_before(&field, exists);
            }
            match (value, stock::merge_key(key, schema)) {
                (Value::Object(fields), _) => self.map(fields, &field)?,
                (Value::Array(elements), Some(merge_key)) => self.keyed_list(key, elements, merge_key, &field)?,
                (Value::Array(_), None) => self.replaced_list(key, value, &field)?,
                _ => {}
            }
        }
        let (nulled, chosen): (Vec<&str>, Vec<&str>) =
            written.keys().map(String::as_str).partition(|key| written[*key].is_null());
        self.guards.after.extend(has_no_rivals(&place.path_after, patched, &chosen, &nulled, schema));
        self.guards.after.extend(has_no_misfits(&place.path_after, patched, &[chosen, nulled].concat(), schema));
        Some(())
    }

    /// kustomize drops whatever the base's list gains. We keep that, or refuse.
    fn replaced_list(&mut self, name: &str, written: &Value, place: &MergePlace<'_>) -> Option<()> {
        let may_be_merged =
            place.schema.trust() == SchemaTrust::Builtin && place.schema.list_rule() != ListRule::Atomic;
        if may_be_merged && !place.old.is_null() {
            return None;
        }
        if may_be_merged || !Stated::merged(self.intent, written).sets(name, place.new, place.schema) {
            self.guard_before(place, |path| test(path, place.old));
        }
        Some(())
    }

    fn keyed_list(&mut self, name: &str, written: &[Value], key: &str, place: &MergePlace<'_>) -> Option<()> {
        let listed: Vec<_> = written.iter().filter(|element| element[PATCH_DIRECTIVE] != "delete").collect();
        let is_ordered = matches!(place.schema.list_rule(), ListRule::Keyed(keys) if keys.order_has_meaning);
        let would_move = is_ordered && !listed.is_empty() && !self.intent.puts_listed_first();
        let is_replaced = written.is_empty() || self.intent.has_option("type", "merge");
        if would_move || is_replaced || written.iter().any(|element| element[key] == EVERY_ELEMENT) {
            return None;
        }
        if may_repeat(name) {
            self.guard_against_repeats(&listed, key, place)?;
        }
        listed.into_iter().enumerate().try_for_each(|(index, element)| self.element(element, index, key, place))
    }

    fn guard_against_repeats(&mut self, listed: &[&Value], key: &str, list: &MergePlace<'_>) -> Option<()> {
        for (index, element) in listed.iter().enumerate() {
            let pointer = format!("{}/{index}", list.path_after);
            self.guards.marks.push(list.by_keys.element(key, &element[key])?);
            self.guards.after.push(unmark(&pointer));
            if index + 1 == listed.len() {
                self.guards.after.push(is_filled(&pointer, element.as_object()?, key)?);
            }
        }
        Some(())
    }

    fn element(&mut self, written: &Value, index: usize, key: &str, list: &MergePlace<'_>) -> Option<()> {
        let (base, schema) = (list.old.as_array().map_or(&[][..], Vec::as_slice), list.schema.element());
        let position = base.iter().position(|element| element[key] == written[key]);
        let path_before = list.path_before.as_ref().zip(position).map(|(path, position)| {
            // Counted from the end, an index survives a new first variable or volume.
            if schema.is_container() {
                format!("{path}/{position}")
            } else {
                format!("{path}/-{}", base.len() - position)
            }
        });
        let old = position.map_or(&Value::Null, |position| &base[position]);
        let path_after = format!("{}/{index}", list.path_after);
        let by_keys = list.by_keys.element(key, &written[key])?;
        let place = MergePlace { old, new: &list.new[index], schema, path_before, path_after, by_keys };

        let first_guard = self.guards.before.len();
        self.map(written.as_object()?, &place)?;
        let Some(name_test) = place.path_before.as_ref().map(|path| test(&join(path, key), &old[key])) else {
            return Some(());
        };
        let must_stay = schema.is_container() && !(self.intent.puts_listed_first() && self.intent.adds_containers());
        if must_stay || self.guards.before.len() > first_guard {
            self.guards.before.insert(first_guard, name_test);
        } else if schema.is_container() && written.get("image").is_none() && old.get("image").is_some() {
            // A container that was renamed would be added again, with only the patch's fields.
            self.guards.after.push(exists(&join(&place.path_after, "image")));
        } else if schema.is_container() && written.as_object()?.len() <= 2 {
            // We refuse a new container that is only a name and the image of a sibling.
            self.guards.optional.push(name_test);
        }
        Some(())
    }
}

fn only_removes(patch: &Value) -> bool {
    match patch {
        Value::Null => true,
        Value::Object(fields) => !fields.is_empty() && fields.values().all(only_removes),
        Value::Array(elements) => !elements.is_empty() && elements.iter().all(|it| it[PATCH_DIRECTIVE] == "delete"),
        _ => false,
    }
}
