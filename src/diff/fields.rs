//! The fields in which two versions of a resource differ.
//!
//! Maps are compared down to their scalars. A list's entry that comes or goes is one change.

use std::collections::HashSet;

use serde_json::Value;

use super::change::ChangeKind;
use super::entries::{Alignment, Entry};
use crate::blame::is_leaf;
use crate::krm::secrets::WITHHELD;
use crate::value::identity::{EntryNamer, ListIdentity};
use crate::value::{FieldPath, Segment};

/// A part of a resource. `real` is compared, and all that is told comes from `shown`, which has the same shape down to what is
/// withheld.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) real: &'a Value,
    pub(super) shown: &'a Value,
}

pub(super) struct FieldChange {
    pub(super) name: String,
    pub(super) kind: ChangeKind,
    pub(super) old: Option<Value>,
    pub(super) new: Option<Value>,
    /// The field's place in each version, by indexes. The new place of a removed entry is that of its list.
    pub(super) old_path: FieldPath,
    pub(super) new_path: FieldPath,
    /// The real value of a removed entry, or of a removed flag's first word.
    pub(super) removed_entry: Option<Value>,
}

pub(super) fn between(old: Part<'_>, new: Part<'_>) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    compare(&FieldPlace::default(), Some(old), Some(new), &mut changes);
    changes
}

impl<'a> Part<'a> {
    fn get(self, step: impl serde_json::value::Index) -> Option<Self> {
        Some(Self { real: self.real.get(&step)?, shown: self.shown.get(&step)? })
    }

    fn is_withheld(self) -> bool {
        self.shown == WITHHELD
    }

    /// The real and the shown elements of a list.
    fn elements(part: Option<Self>) -> [&'a [Value]; 2] {
        let elements = |value: Option<&'a Value>| value.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        [elements(part.map(|part| part.real)), elements(part.map(|part| part.shown))]
    }
}

/// A field's name, and its place in each version.
#[derive(Clone, Default)]
struct FieldPlace {
    name: FieldPath,
    old: FieldPath,
    new: FieldPath,
}

impl FieldPlace {
    fn below(&self, name: Segment, old: Segment, new: Segment) -> Self {
        Self { name: self.name.join(name), old: self.old.join(old), new: self.new.join(new) }
    }

    fn change(&self, kind: ChangeKind, old: Option<Value>, new: Option<Value>) -> FieldChange {
        let (old_path, new_path) = (self.old.clone(), self.new.clone());
        FieldChange { name: self.name.to_string(), kind, old, new, old_path, new_path, removed_entry: None }
    }

    /// A value that is withheld on one side is on both, as it may be the same secret.
    fn replacement(&self, old: Value, new: Value) -> FieldChange {
        let is_withheld = |value: &Value| value == WITHHELD || value[1] == WITHHELD;
        let [old, new] =
            if is_withheld(&old) || is_withheld(&new) { [WITHHELD; 2].map(Value::from) } else { [old, new] };
        self.change(ChangeKind::Changed, Some(old), Some(new))
    }
}

fn compare(place: &FieldPlace, old: Option<Part<'_>>, new: Option<Part<'_>>, changes: &mut Vec<FieldChange>) {
    if old.map(|old| old.real) == new.map(|new| new.real) {
        return;
    }
    // A map or a list that ends up empty is one change, so that it differs from one that goes.
    let has_parts = new.or(old).is_some_and(|last| !is_leaf(last.real));
    let are_all = |is_of_type: fn(&Value) -> bool| {
        has_parts && old.iter().chain(&new).all(|part| is_of_type(part.real) && !part.is_withheld())
    };
    if are_all(Value::is_object) {
        let mut seen = HashSet::new();
        let keys = old.iter().chain(&new).filter_map(|part| part.real.as_object()).flat_map(|map| map.keys());
        for key in keys.filter(|key| seen.insert(*key)) {
            let place = place.below(Segment::key(key), Segment::key(key), Segment::key(key));
            compare(&place, old.and_then(|old| old.get(key)), new.and_then(|new| new.get(key)), changes);
        }
    } else if are_all(Value::is_array) {
        ListComparison::new(place, old, new).add_to(changes);
    } else {
        changes.push(match [old, new].map(|part| part.map(|part| part.shown.clone())) {
            [Some(old), Some(new)] => place.replacement(old, new),
            [None, new] => place.change(ChangeKind::Added { index: None }, None, new),
            [old, None] => place.change(ChangeKind::Removed, old, None),
        });
    }
}

struct ListComparison<'a> {
    place: &'a FieldPlace,
    old: [&'a [Value]; 2],
    new: [&'a [Value]; 2],
    alignment: Alignment,
    /// Of the shown lists, so that no name tells a secret.
    identity: ListIdentity,
    namer: EntryNamer,
}

const REAL: usize = 0;
const SHOWN: usize = 1;

impl<'a> ListComparison<'a> {
    fn new(place: &'a FieldPlace, old: Option<Part<'a>>, new: Option<Part<'a>>) -> Self {
        let (old, new, list) = (Part::elements(old), Part::elements(new), place.name.last_key());
        let identity = ListIdentity::of(list, old[SHOWN], new[SHOWN]);
        let (alignment, namer) = (Alignment::of(list, old[REAL], new[REAL]), identity.namer(old[SHOWN], new[SHOWN]));
        Self { place, old, new, alignment, identity, namer }
    }

    /// Removals come first. So an index counts in the old list for those, and in the new list for all others.
    fn add_to(&self, changes: &mut Vec<FieldChange>) {
        let Alignment { old, new, counterparts } = &self.alignment;
        let kept: HashSet<usize> = counterparts.iter().flatten().copied().collect();
        let removed = old.iter().enumerate().filter(|(position, _)| !kept.contains(position));
        changes.extend(removed.map(|(_, entry)| self.removal(entry)));
        for (entry, counterpart) in new.iter().zip(counterparts) {
            match counterpart {
                Some(position) => self.compare_entries(&old[*position], entry, changes),
                None => changes.push(self.addition(entry)),
            }
        }
        if !counterparts.iter().flatten().is_sorted() {
            changes.push(self.reordering());
        }
    }

    fn removal(&self, entry: &Entry) -> FieldChange {
        let index = entry.elements.start;
        let name = self.namer.segment(&self.old[SHOWN][index], None, index);
        let place = FieldPlace {
            new: self.place.new.clone(),
            ..self.place.below(name, Segment::Index(index), Segment::Index(index))
        };
        let change = place.change(ChangeKind::Removed, Some(entry.value_in(self.old[SHOWN])), None);
        self.named_by_flag(
            FieldChange { removed_entry: Some(self.old[REAL][index].clone()), ..change },
            entry,
            self.old,
        )
    }

    fn addition(&self, entry: &Entry) -> FieldChange {
        let index = entry.elements.start;
        let name = self.namer.segment(&self.new[SHOWN][index], None, index);
        let place = self.place.below(name, Segment::Index(index), Segment::Index(index));
        let change =
            place.change(ChangeKind::Added { index: Some(index) }, None, Some(entry.value_in(self.new[SHOWN])));
        self.named_by_flag(change, entry, self.new)
    }

    fn compare_entries(&self, old: &Entry, new: &Entry, changes: &mut Vec<FieldChange>) {
        // Of a flag that has two words on both sides, only the value can differ.
        let has_same_form = old.elements.len() == new.elements.len();
        let [from, to] =
            [old, new].map(|entry| if has_same_form { entry.elements.end - 1 } else { entry.elements.start });
        let name = self.namer.segment(&self.new[SHOWN][to], Some(&self.old[SHOWN][from]), to);
        let place = self.place.below(name, Segment::Index(from), Segment::Index(to));
        let part = |[real, shown]: [&'a [Value]; 2], index: usize| Part { real: &real[index], shown: &shown[index] };
        let (old_part, new_part) = (part(self.old, from), part(self.new, to));
        let change = match &new.flag {
            None => return compare(&place, Some(old_part), Some(new_part), changes),
            Some(_) if !has_same_form => {
                place.replacement(old.value_in(self.old[SHOWN]), new.value_in(self.new[SHOWN]))
            }
            Some(_) if old_part.real == new_part.real => return,
            Some(_) => place.replacement(old_part.shown.clone(), new_part.shown.clone()),
        };
        changes.push(self.named_by_flag(change, new, self.new));
    }

    fn reordering(&self) -> FieldChange {
        let Alignment { new, counterparts, .. } = &self.alignment;
        let label = |entry: &Entry| match self.shown_flag(entry, self.new) {
            Some(flag) => flag.to_owned(),
            None => self.identity.label(&entry.value_in(self.new[SHOWN])),
        };
        let mut kept: Vec<_> =
            counterparts.iter().zip(new).filter_map(|(from, entry)| Some(((*from)?, label(entry)))).collect();
        let new = kept.iter().map(|(_, label)| label.clone()).collect();
        kept.sort();
        let kind = ChangeKind::Reordered { old: kept.into_iter().map(|(_, label)| label).collect(), new };
        self.place.change(kind, Some(self.old[SHOWN].into()), Some(self.new[SHOWN].into()))
    }

    /// The name of an entry that is a flag, unless it is repeated or withheld.
    fn shown_flag<'e>(&self, entry: &'e Entry, list: [&[Value]; 2]) -> Option<&'e str> {
        entry
            .flag
            .as_deref()
            .filter(|flag| list[SHOWN][entry.elements.start] != WITHHELD && self.alignment.has_once(flag))
    }

    fn named_by_flag(&self, change: FieldChange, entry: &Entry, list: [&[Value]; 2]) -> FieldChange {
        match self.shown_flag(entry, list) {
            Some(flag) => FieldChange { name: format!("{}[{flag}]", self.place.name), ..change },
            None => change,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn changes(old: &Value, new: &Value) -> Vec<String> {
        let line = |change: FieldChange| {
            let [old, new] = [change.old, change.new].map(Option::unwrap_or_default);
            format!("{} {} {old} {new}", change.kind.name(), change.name)
        };
        between(Part { real: old, shown: old }, Part { real: new, shown: new }).into_iter().map(line).collect()
    }

    #[test]
    fn flags_are_known_by_name_in_either_spelling() {
        let old = json!({"args": ["serve", "--v=1", "--mode", "fast", "--port", "80", "--gone"]});
        let new = json!({"args": ["serve", "--new", "a", "--v=2", "--mode", "slow", "--port=80"]});
        let expected = [
            r#"removed args[--gone] "--gone" null"#,
            r#"added args[--new] null ["--new","a"]"#,
            r#"changed args[--v] "--v=1" "--v=2""#,
            r#"changed args[--mode] "fast" "slow""#,
            r#"changed args[--port] ["--port","80"] "--port=80""#,
        ];
        assert_eq!(changes(&old, &new), expected);
    }

    #[test]
    fn a_switch_does_not_take_the_word_after_it() {
        let (old, new) = (json!({"args": ["--quiet", "serve"]}), json!({"args": ["--quiet", "--v=1", "serve"]}));
        assert_eq!(changes(&old, &new), [r#"added args[--v] null "--v=1""#]);
    }

    #[test]
    fn a_repeated_flag_is_named_by_its_index() {
        let (old, new) = (json!({"args": ["--set=a", "--set=b"]}), json!({"args": ["--set=a", "--set=c"]}));
        assert_eq!(changes(&old, &new), [r#"changed args[1] "--set=b" "--set=c""#]);
    }

    #[test]
    fn an_entry_without_an_identity_is_found_behind_a_new_one() {
        let old = json!({"steps": [{"run": "a", "in": "x"}]});
        let new = json!({"steps": [{"wait": 1}, {"run": "b", "in": "x"}]});
        assert_eq!(changes(&old, &new), [r#"added steps[0] null {"wait":1}"#, r#"changed steps[1].run "a" "b""#]);
    }

    #[test]
    fn an_emptied_map_differs_from_one_that_goes() {
        let old = json!({"limits": {"cpu": 1}});
        assert_eq!(changes(&old, &json!({"limits": {}})), [r#"changed limits {"cpu":1} {}"#]);
        assert_eq!(changes(&old, &json!({"other": null})), ["removed limits.cpu 1 null", "added other null null"]);
    }
}
