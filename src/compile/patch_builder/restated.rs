//! The author's strategic patch, restated so that kustomize merges it as they meant it.
//!
//! Each value gets the type that it has in the result, and each field that a switch dropped is an explicit null.

use serde_json::{Map, Value, json};

use super::guards::{rivals, the_same};
use super::intent::{Intent, ResourceChange, WrittenPatch};
use super::merge_guards;
use super::program::{DerivedPatch, StockStep, quoted_by};
use super::stated::Stated;
use crate::kustomize::stock;
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{Schema, is_set};

/// One place in each of the changes, before and after.
type Pairs<'a> = Vec<(&'a Value, &'a Value)>;

pub(super) fn patch(changes: &[&ResourceChange], intent: &Intent, schema: Schema<'_>) -> Option<DerivedPatch> {
    let WrittenPatch::Fields(written) = &intent.patch else { return None };
    let pairs = changes.iter().map(|change| (&change.before, &change.after)).collect();
    let fields = map(written.as_object()?, &pairs, intent, schema)?;

    let guards = changes.iter().map(|change| merge_guards::of(&fields, change, intent, schema));
    let guards: Vec<_> = guards.collect::<Option<_>>()?;
    let (before, marks, after) = the_same(guards.iter().map(|it| (&it.before, &it.marks, &it.after)))?;
    let optional = the_same(guards.iter().map(|guards| &guards.optional)).cloned().unwrap_or_default();
    let before = [optional, before.clone()].concat();

    let quoted = [quoted_by(&before), vec![fields.clone()], quoted_by(after)].concat();
    let mut steps = vec![
        StockStep::Operations(merge_guards::GUARD_BEFORE, before),
        StockStep::Marks(marks.clone()),
        StockStep::Merge(fields),
        StockStep::Operations(merge_guards::GUARD_AFTER, after.clone()),
    ];
    steps.retain(|step| !step.is_empty());
    Some(DerivedPatch { steps, quoted })
}

fn map(written: &Map<String, Value>, pairs: &Pairs<'_>, intent: &Intent, schema: Schema<'_>) -> Option<Value> {
    let mut patch = Map::new();
    for (key, value) in written {
        let children = pairs.iter().map(|(old, new)| (&old[key], &new[key])).collect();
        patch.insert(key.clone(), field(key, value, &children, intent, schema.field(key))?);
        // Of two members, the other can be ruled out whatever the base comes to have.
        if let [rival] = rivals(schema, key)[..]
            && is_choice(value)
            && !written.contains_key(rival)
            && pairs.iter().any(|(old, _)| !old.is_null())
        {
            patch.insert(rival.to_owned(), Value::Null);
        }
    }
    for (old, new) in pairs {
        let keys = old.as_object().into_iter().flat_map(Map::keys);
        for dropped in keys.filter(|key| new.get(key).is_none()) {
            patch.entry(dropped).or_insert(Value::Null);
        }
    }
    Some(patch.into())
}

fn field(name: &str, written: &Value, pairs: &Pairs<'_>, intent: &Intent, schema: Schema<'_>) -> Option<Value> {
    let (_, new) = *pairs.first()?;
    match (written, stock::merge_key(name, schema)) {
        _ if name.starts_with('$') => None,
        (Value::Object(fields), _) => map(fields, pairs, intent, schema),
        (Value::Array(elements), Some(key)) => list(elements, key, pairs, intent, schema),
        (Value::Null | Value::Array(_), _) => Some(written.clone()),
        _ => Stated::merged(intent, written).sets(name, new, schema).then(|| new.clone()),
    }
}

fn list(written: &[Value], key: &str, pairs: &Pairs<'_>, intent: &Intent, schema: Schema<'_>) -> Option<Value> {
    let mut elements = Vec::new();
    for element in written {
        let name = element.get(key).filter(|name| name.is_string())?;
        if element[PATCH_DIRECTIVE] == "delete" {
            elements.push(json!({key: name, PATCH_DIRECTIVE: "delete"}));
            continue;
        }
        let children = pairs.iter().map(|(old, new)| (named(old, key, name), named(new, key, name))).collect();
        elements.push(map(element.as_object()?, &children, intent, schema.element())?);
    }
    Some(elements.into())
}

/// A map or a list may only delete from its member, or bring further fields.
fn is_choice(member: &Value) -> bool {
    is_set(member) && !member.is_object() && !member.is_array()
}

fn named<'a>(list: &'a Value, key: &str, name: &Value) -> &'a Value {
    list.as_array().into_iter().flatten().find(|element| element[key] == *name).unwrap_or(&Value::Null)
}
