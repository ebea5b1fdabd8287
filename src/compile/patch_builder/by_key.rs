//! The author's own strategic patch, where kustomize merges it as they meant it.

use serde_json::{Map, Value, json};

use super::operations::rivals;
use super::stated::Stated;
use super::{Change, Intent};
use crate::kustomize::stock;
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{ListRule, Schema, is_set};

pub(super) struct ByKey {
    pub(super) patch: Value,
    /// Whether it names a member of a large one-of group, or drops a field. Guarded operations are safer then, since
    /// they fail when the base switches to another member.
    pub(super) is_delicate: bool,
}

/// One place in each of the changes, before and after.
type Pairs<'a> = Vec<(&'a Value, &'a Value)>;

/// Its values are the result's, and each field that a switch dropped is an explicit null.
pub(super) fn patch(changes: &[&Change], intent: &Intent, schema: Schema<'_>) -> Option<ByKey> {
    let pairs = changes.iter().map(|change| (&change.before, &change.after)).collect();
    let mut restater = Restater { intent, is_delicate: false };
    let patch = restater.map(intent.fields.as_ref()?.as_object()?, &pairs, schema)?;
    Some(ByKey { patch, is_delicate: restater.is_delicate })
}

struct Restater<'a> {
    intent: &'a Intent,
    is_delicate: bool,
}

impl Restater<'_> {
    fn map(&mut self, written: &Map<String, Value>, pairs: &Pairs<'_>, schema: Schema<'_>) -> Option<Value> {
        let mut patch = Map::new();
        for (key, value) in written {
            if key.starts_with('$') {
                return None;
            }
            let children = pairs.iter().map(|(old, new)| (&old[key], &new[key])).collect();
            patch.insert(key.clone(), self.field(key, value, &children, schema.field(key))?);
            let is_new_map = pairs.iter().all(|(old, _)| old.is_null());
            match rivals(schema, key).collect::<Vec<_>>()[..] {
                _ if is_new_map => {}
                [] => self.is_delicate |= !schema.groups().is_empty(),
                // Of two members, the other can be ruled out whatever the base comes to have.
                [rival] if is_choice(value) && !written.contains_key(rival) => {
                    patch.insert(rival.to_owned(), Value::Null);
                }
                _ => self.is_delicate = true,
            }
        }
        for (old, new) in pairs {
            let keys = old.as_object().into_iter().flat_map(Map::keys);
            for dropped in keys.filter(|key| new.get(key).is_none()) {
                if !patch.contains_key(dropped) {
                    self.is_delicate = true;
                    patch.insert(dropped.clone(), Value::Null);
                }
            }
        }
        Some(patch.into())
    }

    fn field(&mut self, name: &str, written: &Value, pairs: &Pairs<'_>, schema: Schema<'_>) -> Option<Value> {
        let (_, new) = *pairs.first()?;
        match (written, stock::merge_key(name, schema)) {
            (Value::Null, _) => Some(Value::Null),
            (Value::Object(fields), _) => self.map(fields, pairs, schema),
            (Value::Array(elements), Some(key)) => self.list(elements, key, pairs, schema),
            (Value::Array(_), None) if schema.list_rule() != ListRule::Atomic => None,
            _ => Stated::merged(self.intent, written).sets(new, schema).then(|| new.clone()),
        }
    }

    fn list(&mut self, written: &[Value], key: &str, pairs: &Pairs<'_>, schema: Schema<'_>) -> Option<Value> {
        let Intent { replaces_lists, puts_listed_first, adds_no_containers, .. } = *self.intent;
        let is_ordered = matches!(schema.list_rule(), ListRule::Keyed(keys) if keys.order_has_meaning);
        if replaces_lists || adds_no_containers || written.is_empty() || (is_ordered && !puts_listed_first) {
            return None;
        }
        let mut elements = Vec::new();
        for element in written {
            let name = element.get(key).filter(|name| name.is_string())?;
            if element[PATCH_DIRECTIVE] == "delete" {
                elements.push(json!({key: name, PATCH_DIRECTIVE: "delete"}));
                continue;
            }
            let children = pairs.iter().map(|(old, new)| (named(old, key, name), named(new, key, name))).collect();
            elements.push(self.map(element.as_object()?, &children, schema.element())?);
        }
        Some(elements.into())
    }
}

/// A map or a list may only delete from its member, or bring further fields.
fn is_choice(member: &Value) -> bool {
    is_set(member) && !member.is_object() && !member.is_array()
}

fn named<'a>(list: &'a Value, key: &str, name: &Value) -> &'a Value {
    list.as_array().into_iter().flatten().find(|element| element[key] == *name).unwrap_or(&Value::Null)
}
