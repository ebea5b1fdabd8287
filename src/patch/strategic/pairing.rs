//! Which element of a list without a key each element of its replacement seems to mean. This only feeds advice.

use std::collections::HashMap;

use serde_json::Value;

use crate::value::scalar_text;

/// The fields by which people tell elements apart, the likeliest first.
const NAMING_FIELDS: [&str; 9] = ["name", "alert", "record", "key", "id", "job_name", "mountPath", "ip", "port"];

/// Fields that say what sort of element it is, and not which.
const SORTING_FIELDS: [&str; 7] = ["type", "kind", "apiVersion", "apiGroup", "operator", "action", "effect"];

/// How many of the base's elements are tried for likeness, which bounds the time for a huge list.
const CANDIDATES: usize = 50;

pub(super) struct Pairing<'a> {
    /// For each element of the base, the patch's element that takes its place.
    pub(super) successors: Vec<Option<&'a Value>>,
    naming_fields: Vec<&'a str>,
}

impl<'a> Pairing<'a> {
    pub(super) fn of(base: &[Value], patch: &'a [Value]) -> Self {
        let naming_fields = NAMING_FIELDS.into_iter().chain(leading_field(base, patch)).collect();
        let mut pairing = Self { successors: vec![None; base.len()], naming_fields };
        let changed = pairing.pair_by(base, patch.iter().collect(), |_, element| Some(element.to_string()));
        let unpaired = pairing.pair_by(base, changed, Self::label);
        for element in unpaired {
            pairing.pair_by_likeness(base, element);
        }
        pairing
    }

    /// The element's name as `field=value`, if it has one.
    pub(super) fn label(&self, element: &Value) -> Option<String> {
        let field = self.naming_field(element)?;
        Some(format!("{field}={}", scalar_text(&element[field])?))
    }

    fn naming_field(&self, element: &Value) -> Option<&'a str> {
        self.naming_fields.iter().copied().find(|field| scalar_text(&element[field]).is_some())
    }

    /// The field that would serve as a merge key: each of the patch's elements has it, and means at most one by it.
    pub(super) fn merge_key(&self, base: &[Value], patch: &[Value]) -> Option<&'a str> {
        let key = self.naming_field(patch.first()?)?;
        let (in_base, in_patch) = (count_by(key, base), count_by(key, patch));
        let is_unique = |name| in_patch[name] == 1 && in_base.get(name).is_none_or(|count| *count == 1);
        (in_patch.len() == patch.len() && in_patch.keys().all(is_unique)).then_some(key)
    }

    /// Pairs the elements that have the same `text`, and returns the patch's others.
    fn pair_by(
        &mut self,
        base: &[Value],
        mut patch: Vec<&'a Value>,
        text: impl Fn(&Self, &Value) -> Option<String>,
    ) -> Vec<&'a Value> {
        let mut free: HashMap<String, Vec<usize>> = HashMap::new();
        for index in (0..base.len()).rev().filter(|index| self.successors[*index].is_none()) {
            if let Some(text) = text(self, &base[index]) {
                free.entry(text).or_default().push(index);
            }
        }
        patch.retain(|element| {
            let index = text(self, element).and_then(|text| free.get_mut(&text)?.pop());
            index.inspect(|index| self.successors[*index] = Some(element)).is_none()
        });
        patch
    }

    fn pair_by_likeness(&mut self, base: &[Value], element: &'a Value) {
        let free = (0..base.len()).filter(|index| self.successors[*index].is_none()).take(CANDIDATES);
        let alike = free.filter_map(|index| Some((likeness(&base[index], element)?, index)));
        if let Some((_, index)) = alike.min_by_key(|(shared, _)| std::cmp::Reverse(*shared)) {
            self.successors[index] = Some(element);
        }
    }
}

fn count_by(key: &str, list: &[Value]) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    list.iter().filter_map(|element| scalar_text(&element[key])).for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

/// People write the field that identifies an element first. It counts if it finds one of the base's.
fn leading_field<'a>(base: &[Value], patch: &'a [Value]) -> Option<&'a str> {
    let field = patch.first()?.as_object()?.keys().next()?.as_str();
    let in_base = count_by(field, base);
    let finds_one = |element: &Value| element[field].as_str().is_some_and(|text| in_base.get(text) == Some(&1));
    (!SORTING_FIELDS.contains(&field) && patch.iter().any(finds_one)).then_some(field)
}

/// How many of `old`'s strings `new` has in the same place, if that is enough to take it for the same element.
fn likeness(old: &Value, new: &Value) -> Option<usize> {
    let is_renamed = |old: &Value, new: &Value| {
        NAMING_FIELDS.iter().any(|field| !old[field].is_null() && !new[field].is_null() && old[field] != new[field])
    };
    let fields = old.as_object()?;
    // `configMapRef: {name: a}` is named one level down.
    if is_renamed(old, new) || fields.iter().any(|(key, old)| is_renamed(old, &new[key])) {
        return None;
    }
    match shared_strings(old, new) {
        (_, 0) => fields.keys().any(|key| new.get(key).is_some()).then_some(0),
        (shared, all) => (shared * 2 >= all).then_some(shared),
    }
}

/// Those that `new` has too, and all.
fn shared_strings(old: &Value, new: &Value) -> (usize, usize) {
    let sum = |(shared, all), (more_shared, more)| (shared + more_shared, all + more);
    match old {
        Value::String(_) => (usize::from(old == new), 1),
        Value::Object(fields) => fields.iter().map(|(key, old)| shared_strings(old, &new[key])).fold((0, 0), sum),
        Value::Array(list) => list.iter().enumerate().map(|(at, old)| shared_strings(old, &new[at])).fold((0, 0), sum),
        _ => (0, 0),
    }
}
