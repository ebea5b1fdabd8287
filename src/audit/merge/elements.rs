//! The elements of a keyed list that kustomize lost or ignored.

use std::collections::HashMap;

use serde_json::Value;

use super::fault::{MergeFault, MergedField};
use crate::audit::fix::{Fix, PatchEdit};
use crate::audit::signature::FaultSignature;
use crate::audit::values::{are_alike, elements, holds};
use crate::diagnostics::{Message, Rule};
use crate::patch::strategic::{PATCH_DIRECTIVE, deletes_itself};
use crate::schema::{ListKeys, Matching};
use crate::value::{FieldPath, Segment, scalar_text};

pub(super) struct KeyedList<'a> {
    list: &'a MergedField<'a>,
    keys: &'a ListKeys<'a>,
    /// In the order of the patch, and then of the base. An element without the key is in no group.
    groups: Vec<Group<'a>>,
}

/// The elements of each document that share one value of the first merge key, such as all ports numbered 53.
#[derive(Default)]
struct Group<'a> {
    name: String,
    base: Vec<&'a Value>,
    patch: Vec<&'a Value>,
    after: Vec<&'a Value>,
    meant: Vec<&'a Value>,
}

fn only_one_states(key: &str) -> String {
    format!("kustomize ignores this element of the patch, as only one of patch and base states the {key}")
}

impl<'a> KeyedList<'a> {
    pub(super) fn new(list: &'a MergedField<'a>, keys: &'a ListKeys<'a>) -> Self {
        type Side<'a> = for<'g> fn(&'g mut Group<'a>) -> &'g mut Vec<&'a Value>;
        let sides: [(_, Side<'a>); 4] = [
            (list.patch, |group| &mut group.patch),
            (list.base, |group| &mut group.base),
            (list.after, |group| &mut group.after),
            (list.meant, |group| &mut group.meant),
        ];
        let (mut keyed, mut positions) = (Self { list, keys, groups: Vec::new() }, HashMap::new());
        for (listed, side) in sides {
            for element in elements(listed) {
                let Some(name) = keyed.name_of(element) else { continue };
                let position = *positions.entry(name.clone()).or_insert_with(|| {
                    keyed.groups.push(Group { name, ..Group::default() });
                    keyed.groups.len() - 1
                });
                side(&mut keyed.groups[position]).push(element);
            }
        }
        keyed
    }

    fn key(&self) -> &'a str {
        self.keys.names[0]
    }

    fn name_of(&self, element: &Value) -> Option<String> {
        let holder = self.keys.matching.key_holder(element);
        scalar_text(&holder[self.key()])
    }

    fn first_keyless(&self, list: &'a Value) -> Option<usize> {
        let is_marker = |element: &Value| element[PATCH_DIRECTIVE] == "merge";
        elements(list).iter().position(|element| self.name_of(element).is_none() && !is_marker(element))
    }

    pub(super) fn has_missing_or_repeated_key(&self) -> bool {
        let repeats = |group: &Group<'_>| self.has_repeat(&group.base) || self.has_repeat(&group.patch);
        self.first_keyless(self.list.base).or(self.first_keyless(self.list.patch)).is_some()
            || self.groups.iter().any(repeats)
    }

    fn path_of(&self, group: &Group<'_>) -> FieldPath {
        self.list.path.join(Segment::Element { key: self.key().to_owned(), value: group.name.clone() })
    }

    /// The elements that occur once in the result, and at most once in the base and in the patch.
    pub(super) fn merged_elements(&self) -> impl Iterator<Item = MergedField<'a>> {
        let only = |side: &[&'a Value]| side.first().copied().unwrap_or(&Value::Null);
        let is_simple = |group: &&Group<'a>| group.base.len() <= 1 && group.patch.len() <= 1 && group.after.len() == 1;
        self.groups.iter().filter(is_simple).map(move |group| MergedField {
            path: self.path_of(group),
            schema: self.list.schema.element(),
            base: only(&group.base),
            patch: only(&group.patch),
            after: only(&group.after),
            meant: only(&group.meant),
        })
    }

    /// An element without its key spoils the whole list, so that is one fault.
    pub(super) fn faults(&self) -> Vec<MergeFault> {
        let of_groups = || self.groups.iter().filter_map(|group| self.fault_in(group));
        let key = self.key();
        if let Some(index) = self.first_keyless(self.list.patch) {
            let text = format!("the element has no {key}, by which this list merges, so kustomize loses elements");
            let signature =
                of_groups().next().map(|fault| fault.signature).or_else(|| self.signature_if_dropped(index));
            let path = self.list.path.join(Segment::Index(index));
            let fault = |signature| {
                MergeFault::new(Rule::LostElement, path, Message::new(text, format!("add its {key}")), signature)
            };
            return signature.map(fault).into_iter().collect();
        }
        if self.first_keyless(self.list.base).is_some() {
            let text = format!("an element of the base has no {key}, so kustomize loses others when it patches");
            let message = Message::new(text, format!("give each element its {key}"));
            let fault = |first: MergeFault| {
                MergeFault::new(Rule::LostElement, self.list.path.clone(), message, first.signature)
            };
            let is_caused_by_base = self.list.patch.is_null();
            return of_groups()
                .next()
                .map(|first| MergeFault { is_caused_by_base, ..fault(first) })
                .into_iter()
                .collect();
        }
        of_groups().collect()
    }

    /// The list as kustomize made it, if that lacks the patch's element at `index`.
    fn signature_if_dropped(&self, index: usize) -> Option<FaultSignature> {
        let is_there = elements(self.list.after).iter().any(|kept| holds(kept, &self.list.patch[index]));
        (!is_there).then(|| FaultSignature::Fields(vec![(self.list.path.clone(), self.list.after.clone())]))
    }

    fn fault_in(&self, group: &Group<'a>) -> Option<MergeFault> {
        let signature = || FaultSignature::Elements {
            list: self.list.path.clone(),
            key: self.key().to_owned(),
            value: group.name.clone().into(),
            elements: group.after.iter().copied().cloned().collect(),
        };
        if let [deletion, addition] = group.patch[..]
            && deletes_itself(deletion)
            && !deletes_itself(addition)
            && self.is_same_element(deletion, addition)
        {
            return self.is_ignored(addition, group).then(|| self.delete_then_add(group, signature()));
        }
        if let Some(fault) = self.ignored_for_second_key(group, signature) {
            return Some(fault);
        }
        let message = self.ignored_element(group).or_else(|| self.lost_element(group))?;
        let fault = MergeFault::new(Rule::LostElement, self.path_of(group), message, signature());
        Some(MergeFault { is_caused_by_base: group.patch.is_empty(), ..fault })
    }

    fn delete_then_add(&self, group: &Group<'a>, signature: FaultSignature) -> MergeFault {
        let (path, base) = (self.path_of(group), group.base.last().copied().unwrap_or(&Value::Null));
        let first = PatchEdit::RemoveElement(self.list.path.clone(), group.patch[0].clone());
        let fix = Fix::by_restating(first, &path, base, group.patch[1], self.list.schema.element());
        let nulls = fix.nulls().map(|nulls| format!(", and write {nulls} in the element")).unwrap_or_default();
        let text = "the patch deletes this element and then adds it, and kustomize only deletes";
        let message = Message::new(text, format!("remove the delete{nulls}"));
        MergeFault::new(Rule::IgnoredDirective, path, message, signature).with_fix(fix)
    }

    /// kustomize ignores a port whose protocol only one of patch and base states. If it is clear which port is meant,
    /// the fix is to spell the patch's as the base does.
    fn ignored_for_second_key(&self, group: &Group<'a>, signature: impl Fn() -> FaultSignature) -> Option<MergeFault> {
        let (&[old], &[new], second) = (&group.base[..], &group.patch[..], *self.keys.names.get(1)?) else {
            return None;
        };
        if !self.is_ignored(new, group) || !self.may_mean(new, old) {
            return None;
        }
        let path = self.path_of(group);
        let field = path.join(Segment::key(second));
        let (edit, help) = match (scalar_text(&old[second]), scalar_text(&new[second])) {
            (Some(stated), None) => {
                (PatchEdit::Ensure(field, old[second].clone()), format!("write `{second}: {stated}` in the patch too"))
            }
            (None, Some(stated)) => {
                (PatchEdit::RemoveField(field), format!("remove `{second}: {stated}` from the patch"))
            }
            _ => return None,
        };
        let message = Message::new(only_one_states(second), help);
        let fix = Fix { edits: vec![edit], changed_fields: vec![path.clone()] };
        Some(MergeFault::new(Rule::LostElement, path, message, signature()).with_fix(fix))
    }

    /// Explains the first element of the patch that had no effect.
    fn ignored_element(&self, group: &Group<'a>) -> Option<Message> {
        let ignored = group.patch.iter().find(|element| self.is_ignored(element, group))?;
        let (key, start) = (self.key(), "kustomize ignores this element of the patch");
        let on_one_side =
            |second: &&&str| group.base.iter().any(|old| old[second].is_null() != ignored[second].is_null());
        if self.has_repeat(&group.patch) {
            Some(Message::new(format!("{start}, which lists its {key} twice"), "join the two"))
        } else if let Some(second) = self.keys.names.get(1).filter(on_one_side) {
            Some(Message::new(only_one_states(second), format!("write the {second} in both")))
        } else if self.has_repeat(&group.base) {
            Some(Message::new(format!("{start}, as the base has its {key} twice"), "remove one from the base"))
        } else {
            // Without a known cause, a difference inside the element may be only of spelling.
            let is_absent = group.after.is_empty() && !deletes_itself(ignored);
            is_absent.then(|| Message::new(start, "make the change with a JSON Patch"))
        }
    }

    fn is_ignored(&self, element: &Value, group: &Group<'a>) -> bool {
        if deletes_itself(element) {
            let is_added_again = group.patch.last().is_some_and(|last| !deletes_itself(last));
            return !is_added_again && group.after.iter().any(|kept| self.is_same_element(kept, element));
        }
        let mut stated = element.clone();
        if let (true, Value::Object(fields)) = (element["protocol"] == "TCP", &mut stated) {
            fields.remove("protocol");
        }
        !group.after.iter().any(|kept| holds(kept, &stated) && self.may_mean(element, kept))
    }

    /// Explains an element of the base that is gone, though the patch does not delete it.
    fn lost_element(&self, group: &Group<'a>) -> Option<Message> {
        let is_named = |old: &Value| group.patch.iter().any(|element| self.may_mean(element, old));
        let is_deleted = |old: &Value| group.patch.iter().any(|it| deletes_itself(it) && self.may_mean(it, old));
        let is_lost = |old: &&Value| match is_named(old) {
            true => {
                !is_deleted(old)
                    && !group.after.iter().any(|kept| self.is_same_element(kept, old))
                    && group.after.len() < group.base.len()
            }
            false => !group.after.iter().any(|kept| are_alike(kept, old)),
        };
        if group.after.len() >= group.base.len() || !group.base.iter().any(is_lost) {
            return None;
        }
        let (key, start) = (self.key(), "kustomize loses an element when it patches the resource");
        Some(match self.keys.names.get(1) {
            _ if self.has_repeat(&group.base) => {
                Message::new(format!("{start}, as the base has this {key} twice"), "join the two in the base")
            }
            Some(second) => Message::new(format!("{start}, as not all state their {second}"), "write it in each"),
            None => Message::new(start, "make the change with a JSON Patch"),
        })
    }

    /// The value of the second merge key. For a port that is the protocol, which is TCP by default.
    fn second_key(&self, element: &Value) -> Option<String> {
        let written = self.keys.names.get(1).and_then(|key| scalar_text(&element[key]));
        written.or_else(|| (self.keys.matching == Matching::Port).then(|| "TCP".to_owned()))
    }

    /// Whether Kubernetes takes two elements of a group for the same one.
    fn is_same_element(&self, one: &Value, other: &Value) -> bool {
        self.second_key(one) == self.second_key(other)
    }

    /// Whether a patch's element may be meant for `other`. Without the second key, it may be meant for any of its group.
    fn may_mean(&self, element: &Value, other: &Value) -> bool {
        self.keys.names.get(1).is_none_or(|key| element[key].is_null()) || self.is_same_element(element, other)
    }

    fn has_repeat(&self, side: &[&Value]) -> bool {
        side.iter().enumerate().any(|(index, one)| side[..index].iter().any(|other| self.is_same_element(one, other)))
    }
}
