//! A change as a JSON Patch, with a `test` before each operation that is right only for today's base.

use serde_json::{Map, Value, json};

use super::stated::Stated;
use super::{Change, Intent};
use crate::schema::{Schema, one_of_groups};
use crate::value::pointer_step;

/// kustomize keeps its own notes in the last, so these are never written whole.
const FRAME: [&str; 3] = ["", "/metadata", "/metadata/annotations"];

/// A new name or kind owes nothing to the old one.
const IDENTITY: [&str; 4] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"];

/// How much of a list without keys is tested.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guards {
    Whole,
    /// Only the elements that change and their neighbours, so that one patch serves bases that differ elsewhere.
    Touched,
    /// None, inside a list that has been tested whole.
    Covered,
}

pub(super) fn between(change: &Change, intent: &Intent, schema: Schema<'_>, guards: Guards) -> Vec<Value> {
    let mut writer = Writer { operations: Vec::new(), guards };
    let root = PatchPlace { path: String::new(), stated: Stated::of(intent, &change.found_right), schema };
    writer.value(&root, &change.before, &change.after);
    writer.operations
}

pub(super) struct PatchPlace<'a> {
    /// A JSON Pointer.
    pub(super) path: String,
    pub(super) stated: Stated<'a>,
    pub(super) schema: Schema<'a>,
}

impl PatchPlace<'_> {
    fn field(&self, key: &str) -> Self {
        Self { path: join(&self.path, key), stated: self.stated.field(key), schema: self.schema.field(key) }
    }

    pub(super) fn element(&self, index: usize, element: &Value, keys: &[String]) -> Self {
        let stated = self.stated.element(index, element, keys);
        Self { path: format!("{}/{index}", self.path), stated, schema: self.schema.element() }
    }

    fn is_set_to(&self, new: &Value) -> bool {
        self.stated.sets(new, self.schema) && !FRAME.contains(&self.path.as_str())
    }
}

pub(super) fn join(path: &str, key: &str) -> String {
    format!("{path}{}", pointer_step(key))
}

/// The other members of each one-of group that has `key`.
pub(super) fn rivals(map: Schema<'_>, key: &str) -> impl Iterator<Item = &'static str> {
    let groups = map.type_name().into_iter().flat_map(one_of_groups);
    let members = groups.filter(move |group| group.members.contains(&key)).flat_map(|group| group.members);
    members.copied().filter(move |member| *member != key)
}

pub(super) struct Writer {
    pub(super) operations: Vec<Value>,
    pub(super) guards: Guards,
}

impl Writer {
    pub(super) fn write(&mut self, op: &str, path: &str, value: &Value) {
        self.operations.push(json!({"op": op, "path": path, "value": value}));
    }

    /// For kustomize, a field that is absent has the value null.
    pub(super) fn test(&mut self, path: &str, value: &Value) {
        if self.guards != Guards::Covered {
            self.write("test", path, value);
        }
    }

    pub(super) fn remove(&mut self, path: &str) {
        self.operations.push(json!({"op": "remove", "path": path}));
    }

    /// A place that is there before and after.
    pub(super) fn value(&mut self, place: &PatchPlace<'_>, old: &Value, new: &Value) {
        if old == new && place.stated.is_silent() {
            return;
        }
        if place.is_set_to(new) {
            return self.write("replace", &place.path, new);
        }
        if self.guards == Guards::Whole && place.stated.rests_on_all() && !FRAME.contains(&place.path.as_str()) {
            self.test(&place.path, old);
        }
        match (old, new) {
            (Value::Object(old), Value::Object(new)) => self.map(place, old, new, &[]),
            (Value::Array(old), Value::Array(new)) => self.list(place, old, new),
            _ if old == new => {}
            _ => {
                if !IDENTITY.contains(&place.path.as_str()) {
                    self.test(&place.path, old);
                }
                self.write("replace", &place.path, new);
            }
        }
    }

    /// `keys` point to the fields by which the map was found in its list.
    pub(super) fn map(
        &mut self,
        place: &PatchPlace<'_>,
        old: &Map<String, Value>,
        new: &Map<String, Value>,
        keys: &[String],
    ) {
        let place = PatchPlace {
            path: place.path.clone(),
            stated: place.stated.clone(),
            schema: place.schema.recognising(old),
        };
        let mut is_switch = false;
        for (key, value) in old.iter().filter(|(key, _)| !new.contains_key(*key)) {
            let field = place.field(key);
            is_switch |= rivals(place.schema, key).next().is_some();
            self.removal(&field, Some(value));
        }
        for key in place.stated.removed_keys() {
            if !old.contains_key(key) && !new.contains_key(key) {
                self.removal(&place.field(key), None);
            }
        }
        for (key, value) in new.iter().filter(|(key, _)| !keys.contains(&join("", key))) {
            let (field, start) = (place.field(key), self.operations.len());
            let has_rivals = rivals(place.schema, key).next().is_some();
            match old.get(key) {
                Some(old) => self.value(&field, old, value),
                // The base cannot gain this member while it has the one that was removed.
                None if field.is_set_to(value) || (is_switch && has_rivals) => self.write("add", &field.path, value),
                None => {
                    self.test(&field.path, &Value::Null);
                    self.write("add", &field.path, value);
                }
            }
            // An operation inside a map fails once the base has switched to a rival, but one on a scalar does not.
            if self.operations.len() > start && !is_switch && !value.is_object() {
                let own = self.operations.split_off(start);
                for rival in rivals(place.schema, key).filter(|rival| !old.contains_key(*rival)) {
                    self.test(&join(&place.path, rival), &Value::Null);
                }
                self.operations.extend(own);
            }
        }
    }

    fn removal(&mut self, field: &PatchPlace<'_>, old: Option<&Value>) {
        let is_stated = field.stated.removes();
        match old {
            // `remove` alone fails where the field is absent.
            _ if is_stated && self.guards == Guards::Touched => self.write("add", &field.path, &Value::Null),
            None => return self.test(&field.path, &Value::Null),
            // It went with its last element.
            Some(list @ Value::Array(_)) if !is_stated => self.test(&field.path, list),
            Some(_) => {}
        }
        self.remove(&field.path);
    }
}
