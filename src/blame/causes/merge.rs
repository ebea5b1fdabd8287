//! A strategic or merge patch.

use serde_json::Value;

use crate::blame::pairing::flag_name;
use crate::blame::trail::{Cause, Change, Traced};
use crate::blame::writes::{Effect, Write, Writes, is_same_scalar};
use crate::diagnostics::Location;
use crate::krm::{Document, Identity};
use crate::kustomize::stock;
use crate::schema::{KindSchema, ListRule, Schema, SchemaTrust};
use crate::value::identity::ListIdentity;
use crate::value::{FieldPath, Segment};

/// In our own patches, the name that stands for every container.
const EVERY_NAME: &str = "*";

/// Who applies a patch. kustomize merges only the lists of built-in kinds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::blame) enum Merger {
    Kustomize,
    KrmPatch,
}

pub(in crate::blame) struct MergePatch<'a> {
    pub(in crate::blame) written: &'a Document,
    pub(in crate::blame) value: Value,
    pub(in crate::blame) merger: Merger,
}

impl MergePatch<'_> {
    /// Adds each value of the patch that the patched resource has.
    pub(in crate::blame) fn add_writes(&self, writes: &mut Writes, patched: &Value) {
        self.add(writes, self.written, &self.value, patched, KindSchema::of(patched).root(), "");
        for keys in Identity::FIELDS {
            only_names(writes.below(&FieldPath::of_keys(keys)));
        }
    }

    /// Records a patch that another follows before the next capture point. Returns whether its result is known.
    pub(in crate::blame) fn replay(&self, traced: &mut Traced) -> bool {
        let Some(before) = &traced.value else { return false };
        let mut patch = self.value.clone();
        for keys in Identity::FIELDS.map(FieldPath::of_keys) {
            if let Some((stated, own)) = keys.find_mut(&mut patch).zip(keys.find(before)) {
                stated.clone_from(own);
            }
        }
        let Some(after) = stock::merge(before, &patch, KindSchema::of(before).root()) else { return false };
        let mut writes = Writes::default();
        self.add_writes(&mut writes, &after);
        traced.advance(Some(after), &writes, &|change| self.explain(change));
        true
    }

    /// kustomize's patches can remove what they do not name, but set only what they state.
    pub(in crate::blame) fn explain(&self, change: &Change<'_>) -> Cause {
        let is_its_doing = change.new.is_none_or(|new| new.is_array() || new.is_object() || self.states(change.path));
        Cause::at(is_its_doing.then(|| self.line_near(change.path)))
    }

    fn states(&self, path: &FieldPath) -> bool {
        self.depth_along(path) == path.0.len()
    }

    /// How far the patch goes along a path. An index counts in the resource, and so leads nowhere in a patch.
    pub(in crate::blame) fn depth_along(&self, path: &FieldPath) -> usize {
        self.written.node().lines_along(&named_part(path)).count()
    }

    /// The line nearest to a field that the patch removed or changed without stating its value.
    pub(in crate::blame) fn line_near(&self, path: &FieldPath) -> Location {
        let directive = self.written.get("$patch").filter(|_| path.is_empty());
        directive.map_or_else(|| self.written.location_of(&named_part(path)), |directive| directive.location())
    }

    /// `name` is the key of the field that `patch` is for.
    fn add(
        &self,
        writes: &mut Writes,
        written: &Document,
        patch: &Value,
        patched: &Value,
        schema: Schema<'_>,
        name: &str,
    ) {
        match (patch, patched) {
            (Value::Object(fields), Value::Object(result)) => {
                for (key, value) in fields {
                    let Some((part, result)) = written.get(key).zip(result.get(key)) else { continue };
                    let writes = writes.child_mut(Segment::key(key));
                    self.add(writes, &part, value, result, schema.field(key), key);
                    writes.start_at_key(written, key, value);
                }
                writes.own = Some(Write::naming(written.location()));
            }
            (Value::Array(listed), Value::Array(result)) => {
                self.add_entries(writes, written, listed, result, schema, name);
                writes.own = Some(Write::at(written.location()));
            }
            _ if is_same_scalar(patch, patched) => writes.own = Some(Write::at(written.location())),
            _ => {}
        }
    }

    fn add_entries(
        &self,
        writes: &mut Writes,
        written: &Document,
        listed: &[Value],
        result: &[Value],
        list: Schema<'_>,
        name: &str,
    ) {
        let stated: Vec<_> = written.elements().zip(listed).filter(|(_, entry)| !is_directive(entry)).collect();
        let is_replaced = listed.iter().any(|entry| *entry == serde_json::json!({"$patch": "replace"}));
        let is_known = self.merger == Merger::KrmPatch || list.trust() == SchemaTrust::Builtin;
        let rule = list.list_rule();
        let is_keyed = is_known && matches!(rule, ListRule::Keyed(_) | ListRule::Set);
        // Whatever the schema is, a list that has more than the patch lists was merged.
        let is_merged = !is_replaced && (is_keyed || result.len() > stated.len());
        let namer = ListIdentity::of(name, result, &[]).namer(&[], &[]);
        // The fields by which an entry of the patch finds its counterpart. A flag is set, not found, by its word.
        let keys_of = |entry: &Value| match (&rule, namer.segment(entry, None, 0)) {
            _ if !is_merged => Vec::new(),
            _ if !entry.is_object() => Vec::from_iter(flag_name(entry).is_none().then(FieldPath::default)),
            (ListRule::Keyed(keys), _) => keys.names.iter().map(|key| dotted(key)).collect(),
            (_, Segment::Element { key, .. }) => vec![dotted(&key)],
            _ => Vec::new(),
        };

        let mut is_taken = vec![false; result.len()];
        for (position, (part, entry)) in stated.iter().enumerate() {
            let is_for_all = self.merger == Merger::KrmPatch && entry["name"] == EVERY_NAME;
            // An entry that says little may fit several, and in a replaced list it has kept its position.
            let indexes = (position..result.len()).chain(0..position.min(result.len()));
            let fitting =
                indexes.filter(|&index| (is_for_all || !is_taken[index]) && is_stated_in(entry, &result[index]));
            for index in fitting.take(if is_for_all { result.len() } else { 1 }).collect::<Vec<_>>() {
                is_taken[index] |= !is_for_all;
                let writes = writes.child_mut(Segment::Index(index));
                self.add(writes, part, entry, &result[index], list.element(), "");
                keys_of(entry).iter().for_each(|key| only_names(writes.below(key)));
            }
        }
    }
}

fn only_names(writes: &mut Writes) {
    if let Some(write) = &mut writes.own {
        write.effect = Effect::Names;
    }
}

fn dotted(key: &str) -> FieldPath {
    FieldPath(key.split('.').map(Segment::key).collect())
}

fn named_part(path: &FieldPath) -> FieldPath {
    FieldPath(path.0.iter().take_while(|step| !matches!(step, Segment::Index(_))).cloned().collect())
}

/// Whether an entry of a patch's list only deletes, or only says how the list is merged.
fn is_directive(entry: &Value) -> bool {
    entry["$patch"] == "delete" || entry.as_object().is_some_and(|map| map.len() == 1 && map.contains_key("$patch"))
}

/// Whether `result` has every value that `patch` states.
fn is_stated_in(patch: &Value, result: &Value) -> bool {
    match (patch, result) {
        (Value::Object(fields), Value::Object(_)) => fields.iter().all(|(key, value)| {
            let states_nothing = key.starts_with('$') || value.is_null() || is_directive(value);
            states_nothing || (key == "name" && value == EVERY_NAME) || is_stated_in(value, &result[key])
        }),
        (Value::Array(listed), Value::Array(entries)) => {
            let mut stated = listed.iter().filter(|entry| !is_directive(entry));
            stated.all(|entry| entries.iter().any(|candidate| is_stated_in(entry, candidate)))
        }
        (Value::Object(fields), Value::Null) => fields.values().all(|value| is_stated_in(value, &Value::Null)),
        (Value::Array(listed), Value::Null) => listed.iter().all(is_directive),
        _ => is_same_scalar(patch, result),
    }
}
