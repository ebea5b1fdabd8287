//! The smallest strategic patch that turns one value into another, under some program's merge.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::diagnostics::Remarks;
use crate::schema::Schema;
use crate::value::Segment;

pub(crate) type Fields = Map<String, Value>;

/// How the program that will apply the patch merges.
pub(crate) trait MergeRules {
    /// The field by which it tells a list's elements apart. A list without one is written whole.
    fn merge_key<'a>(&self, list: Schema<'a>) -> Option<&'a str>;

    /// Whether a changed element is written with all its fields, and not only with those that changed.
    fn restates(&self, element: Schema<'_>) -> bool;

    /// The order in which it leaves `count` elements, as positions. The first `existing` are the base's, and `listed`
    /// are the patch's.
    fn arrange(&self, existing: usize, listed: &[usize], count: usize) -> Vec<usize>;

    /// The directives that put the list `name` in the order of `keys`, for when `arrange` gives another.
    fn reorder(&self, name: &str, keys: Vec<Value>, remarks: &mut Remarks) -> Fields;

    /// Called for a list in which not each element has a `key` of its own. The patch leaves that list out.
    fn refuse_list(&self, key: &str, remarks: &mut Remarks);
}

/// Each field that goes is an explicit null, since a stock merge would leave a volume's old source beside the new one.
pub(crate) fn between(
    old: &Value,
    new: &Value,
    schema: Schema<'_>,
    rules: &dyn MergeRules,
    remarks: &mut Remarks,
) -> Fields {
    let mut patch = Fields::new();
    let gone = keys(old).filter(|key| new.get(key).is_none());
    for name in gone.chain(keys(new)).filter(|name| old[name] != new[name]) {
        let (old, new, schema) = (&old[name], &new[name], schema.field(name));
        remarks.within_key(name, |remarks| match (rules.merge_key(schema), old) {
            (Some(key), Value::Array(old)) => {
                let new = new.as_array().map_or(&[][..], Vec::as_slice);
                patch.extend(KeyedList { name, key, element: schema.element(), rules }.between(old, new, remarks));
            }
            (_, Value::Object(_)) if new.is_object() => {
                patch.insert(name.clone(), between(old, new, schema, rules, remarks).into());
            }
            _ => {
                patch.insert(name.clone(), new.clone());
            }
        });
    }
    patch
}

fn keys(map: &Value) -> impl Iterator<Item = &String> {
    map.as_object().into_iter().flat_map(Map::keys)
}

struct KeyedList<'a> {
    name: &'a str,
    key: &'a str,
    element: Schema<'a>,
    rules: &'a dyn MergeRules,
}

impl KeyedList<'_> {
    /// The fields that the patch needs for this list: its directives, and the elements that change.
    fn between(&self, old: &[Value], new: &[Value], remarks: &mut Remarks) -> Fields {
        let Self { name, key, rules, .. } = *self;
        let (Some(old_by_key), Some(new_by_key)) = (by_key(old, key), by_key(new, key)) else {
            rules.refuse_list(key, remarks);
            return Fields::new();
        };
        let kept = old.iter().map(|element| &element[key]).filter(|name| new_by_key.contains_key(name));
        let mut positions: HashMap<&Value, usize> = kept.zip(0..).collect();
        let existing = positions.len();
        let (mut changes, mut listed, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
        for (index, element) in new.iter().enumerate() {
            let count = positions.len();
            let position = *positions.entry(&element[key]).or_insert(count);
            wanted.push(position);
            let old = old_by_key.get(&element[key]).copied().unwrap_or(&Value::Null);
            if old != element {
                listed.push(position);
                let step = || Segment::element(element, &[key], index);
                changes.push(remarks.within(step, |remarks| self.change(old, element, remarks)));
            }
        }
        let gone = old.iter().filter(|element| !new_by_key.contains_key(&element[key]));
        changes.extend(gone.map(|element| json!({key: element[key], "$patch": "delete"})));

        let mut fields = Fields::new();
        if rules.arrange(existing, &listed, new.len()) != wanted {
            let keys = new.iter().map(|element| json!({key: element[key]})).collect();
            fields = rules.reorder(name, keys, remarks);
        }
        if !changes.is_empty() {
            fields.insert(name.to_owned(), changes.into());
        }
        fields
    }

    fn change(&self, old: &Value, new: &Value, remarks: &mut Remarks) -> Value {
        let mut change = json!({self.key: new[self.key]});
        if self.rules.restates(self.element) {
            overlay(&mut change, new.clone());
        }
        overlay(&mut change, between(old, new, self.element, self.rules, remarks).into());
        change
    }
}

fn by_key<'a>(list: &'a [Value], key: &str) -> Option<HashMap<&'a Value, &'a Value>> {
    let found: HashMap<_, _> = list.iter().filter_map(|element| Some((element.get(key)?, element))).collect();
    (found.len() == list.len()).then_some(found)
}

fn overlay(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| overlay(under.entry(key).or_insert(Value::Null), value));
        }
        (under, over) => *under = over,
    }
}
