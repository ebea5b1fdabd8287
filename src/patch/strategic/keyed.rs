//! Merging a list whose elements have a merge key.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::directives::{PatchDirective, deletes_itself};
use super::every_container::{
    CommandLine, elements_overlap, is_for_every_container, put_command_line, take_command_line,
};
use super::matching::Matcher;
use super::near_miss::Unlisted;
use super::order::Slots;
use super::{Merge, MergeOutcome, MissingContainer, Order, directives, order};
use crate::diagnostics::{Help, Message, Remarks, Rule, Severity, listed, type_name};
use crate::schema::{KeyedBy, ListKeys, Schema, SchemaTrust};
use crate::value::changes;

impl Merge {
    /// Returns the merged elements, and whether the patch replaced the list.
    pub(super) fn keyed_list(
        self,
        base: Vec<Value>,
        patch: &[Value],
        wanted_order: Option<&[Value]>,
        keys: &ListKeys<'_>,
        schema: Schema<'_>,
        remarks: &mut Remarks,
    ) -> (Vec<Value>, bool) {
        let earlier = remarks.0.len();
        let merged = self.merge_keyed(base, patch, wanted_order, keys, schema, remarks);
        let is_warned = remarks.0.iter().skip(earlier).any(|remark| remark.rule == Rule::RepeatedElement);
        // Matching in part is a guess, also where `*` and a named container both list ports. One that a second run
        // would make otherwise is not to be trusted.
        let overlaps = elements_overlap(patch, schema.element());
        if (keys.matching.matches_in_part() || overlaps) && !remarks.has_errors() {
            let mut second = Remarks::default();
            let again = self.merge_keyed(merged.0.clone(), patch, wanted_order, keys, schema, &mut second);
            let is_stable = again == merged && !second.has_errors();
            if !is_stable && !overlaps {
                remarks
                    .error(Rule::MergeKey, "it is unclear which elements the patch means")
                    .help(format!("give each its {}", keys.names.join(" and ")));
            } else if !is_stable && !is_warned {
                refuse_contradiction(&merged.0, &again.0, second, remarks);
            }
        }
        merged
    }

    fn merge_keyed(
        self,
        base: Vec<Value>,
        patch: &[Value],
        wanted_order: Option<&[Value]>,
        keys: &ListKeys<'_>,
        schema: Schema<'_>,
        remarks: &mut Remarks,
    ) -> (Vec<Value>, bool) {
        let action = PatchDirective::of_list(patch);
        let replaces =
            action == Some(PatchDirective::Replace) || (patch.is_empty() && keys.keyed_by != KeyedBy::Kubernetes);
        let base = if replaces { Vec::new() } else { base };
        let mut list = KeyedList {
            merge: if replaces { self.replacing() } else { self },
            element_schema: schema.element(),
            matcher: Matcher::new(&base, patch, keys, schema.element()),
            repeats: if replaces { Repeats::Add } else { Repeats::Merge },
            finished: self.finished_command_lines(&base, patch, schema.element()),
            existing: base.len(),
            elements: base.into_iter().map(Some).collect(),
            listed: Vec::new(),
            patched: HashSet::new(),
            for_every_container: Vec::new(),
            absent: Vec::new(),
        };
        for (index, element) in directives::elements(patch) {
            let mut own = Remarks::default();
            list.take(element, index, &mut own);
            remarks.within(|| list.matcher.segment(element, index), |remarks| remarks.0.append(&mut own.0));
        }

        let slots = list.slots(wanted_order, remarks);
        list.advise_on_near_misses(&slots, remarks);
        if keys.keyed_by == KeyedBy::Us && action.is_none() && list.for_every_container.is_empty() {
            list.tell_of_kept_elements(&slots, remarks);
        }
        if self.order == Order::Keep && slots.wanted.is_none() && keys.order_has_meaning {
            list.warn_of_ignored_order(remarks);
        }
        let arranged = match self.order {
            Order::Kustomize if slots.wanted.is_none() && list.merges_by_two_keys_in_kustomize() => slots.new_first(),
            order => slots.arrange(order),
        };
        (order::collect(list.elements, &arranged), replaces)
    }
}

/// Refuses `name: "*"` beside an element that undoes it, at the first field in which two runs differ.
fn refuse_contradiction(once: &[Value], twice: &[Value], second_run: Remarks, remarks: &mut Remarks) {
    let (once, twice) = (Value::from(once), Value::from(twice));
    let refused = second_run.0.into_iter().find(|remark| remark.severity == Severity::Error).map(|remark| remark.path);
    let changed = || changes::between(&once, &twice).into_iter().next().map(|change| change.path);
    remarks
        .error(Rule::MergeKey, "`name: \"*\"` and another element contradict each other, so a second run would differ")
        .help("set this field in only one of them")
        .path = refused.or_else(changed).unwrap_or_default();
}

fn warn_of_repeat(remarks: &mut Remarks) {
    remarks
        .warn(Rule::RepeatedElement, "the patch lists this element twice, and the two apply in turn")
        .help("list it once");
}

/// What becomes of a key that the patch lists twice.
#[derive(PartialEq, Eq)]
enum Repeats {
    Merge,
    /// A patch that replaces the list states it in full, repeats included.
    Add,
}

/// One keyed list while a patch merges into it. A slot is the index of an element of the base, or of one added after them.
struct KeyedList<'a> {
    merge: Merge,
    element_schema: Schema<'a>,
    matcher: Matcher<'a>,
    repeats: Repeats,
    existing: usize,
    /// By slot. A deleted element leaves its place, which a later one with its key takes.
    elements: Vec<Option<Value>>,
    /// The slots of each element of the patch. Repeats of a key move together, so that the last stays last.
    listed: Vec<Vec<usize>>,
    patched: HashSet<usize>,
    /// The elements named `*` so far. They reach a container that the patch adds, as a second run's would.
    for_every_container: Vec<&'a Value>,
    /// The command lines that the patch has nothing more to do to, by slot.
    finished: HashMap<usize, CommandLine>,
    /// The patch's elements that match none, each with its position.
    absent: Vec<(usize, &'a Value)>,
}

impl<'a> KeyedList<'a> {
    fn take(&mut self, element: &'a Value, index: usize, remarks: &mut Remarks) {
        if !element.is_object() {
            let message = format!("an element of this list must be a map, but is {}", type_name(element));
            remarks.error(Rule::InvalidPatch, message);
            return;
        }
        if is_for_every_container(element) && self.element_schema.type_name().is_some() {
            return self.take_for_every_container(element, remarks);
        }
        if self.matcher.is_ambiguous(element) {
            remarks
                .error(Rule::MergeKey, "several constraints have this topologyKey")
                .help("add whenUnsatisfiable to say which is meant");
            return;
        }
        let mut slots = self.matcher.find(element);
        if slots.is_empty() {
            if !self.can_be_new(element, remarks) {
                return;
            }
            self.absent.push((index, element));
            if !deletes_itself(element) && !self.may_add(remarks) {
                return;
            }
        }
        if deletes_itself(element) {
            for slot in slots {
                self.elements[slot] = None;
                if self.patched.remove(&slot) {
                    warn_of_repeat(remarks);
                }
            }
            return;
        }
        if self.repeats == Repeats::Add {
            slots.clear();
        }
        let slot = slots.last().copied().unwrap_or_else(|| {
            let slot = self.elements.len();
            self.elements.push(None);
            self.matcher.add(element, slot);
            slots.push(slot);
            slot
        });
        if !self.patched.insert(slot) {
            warn_of_repeat(remarks);
        }
        if self.elements[slot].is_none() {
            self.elements[slot] = Some(Value::Null);
            for earlier in self.for_every_container.clone().into_iter().filter(|earlier| !deletes_itself(earlier)) {
                self.merge_as_named(slot, earlier, element["name"].clone(), remarks);
            }
        }
        self.merge_into(slot, element, remarks);
        if let Some(key) = self.elements[slot].as_ref().and_then(|merged| self.matcher.missing_key(merged)) {
            remarks
                .error(Rule::MergeKey, format!("the patch removes the element's {key}"))
                .help("to remove the element, put `$patch: delete` beside its fields");
        }
        self.listed.push(slots);
    }

    fn can_be_new(&self, element: &Value, remarks: &mut Remarks) -> bool {
        let missing = self.matcher.missing_key(element).filter(|_| !self.matcher.deletes_by_name(element));
        if let Some(key) = &missing {
            remarks
                .error(Rule::MergeKey, format!("the element has no {key}, by which this list merges"))
                .help(format!("give it its {key}"))
                .help("to replace the whole list, put `- $patch: replace` in it");
        }
        missing.is_none()
    }

    fn may_add(&self, remarks: &mut Remarks) -> bool {
        match self.merge.missing_container {
            _ if !self.element_schema.is_container() => return true,
            MissingContainer::Add => return true,
            MissingContainer::Skip => {
                remarks.info(Rule::MissingContainer, "there is no such container, so it was skipped")
            }
            MissingContainer::Refuse => remarks
                .error(Rule::MissingContainer, "there is no such container")
                .help("correct the name or the target")
                .help(Help::option("to leave it out", "missingContainer", "skip"))
                .help(Help::option("to add it", "missingContainer", "add")),
        };
        false
    }

    fn take_for_every_container(&mut self, element: &'a Value, remarks: &mut Remarks) {
        if self.element_schema.type_name() != Some("Container") {
            remarks
                .error(Rule::InvalidDirective, "`name: \"*\"` works only in containers and initContainers")
                .help("name each element");
            return;
        }
        for slot in 0..self.elements.len() {
            if let Some(name) = self.elements[slot].as_ref().map(|container| container["name"].clone()) {
                self.merge_as_named(slot, element, name, remarks);
            }
        }
        self.for_every_container.push(element);
    }

    fn merge_as_named(&mut self, slot: usize, element: &Value, name: Value, remarks: &mut Remarks) {
        let mut named = element.clone();
        named["name"] = name;
        self.merge_into(slot, &named, remarks);
    }

    fn merge_into(&mut self, slot: usize, element: &Value, remarks: &mut Remarks) {
        let Some(base) = &mut self.elements[slot] else { return };
        let outcome = match self.finished.get(&slot) {
            None => self.merge.value(base, element, self.element_schema, remarks),
            Some(command_line) => {
                let mut rest = element.clone();
                take_command_line(&mut rest);
                let outcome = self.merge.value(base, &rest, self.element_schema, remarks);
                put_command_line(base, command_line.clone());
                outcome
            }
        };
        if outcome == MergeOutcome::Remove {
            self.elements[slot] = None;
        }
    }

    fn slots(&self, wanted_order: Option<&[Value]>, remarks: &mut Remarks) -> Slots {
        let wanted = wanted_order.map(|wanted| self.wanted_slots(wanted, remarks));
        let is_live = |slot: &usize| self.elements[*slot].is_some();
        Slots {
            existing: self.existing,
            live: (0..self.elements.len()).filter(is_live).collect(),
            listed: order::distinct(self.listed.iter().flatten().copied().filter(is_live)),
            wanted: wanted.map(|wanted| order::distinct(wanted.into_iter().filter(is_live))),
        }
    }

    fn wanted_slots(&self, wanted: &[Value], remarks: &mut Remarks) -> Vec<usize> {
        if let Some(key) = wanted.iter().find_map(|element| self.matcher.missing_key(element)) {
            remarks
                .error(Rule::InvalidDirective, format!("an element of this list's $setElementOrder has no {key}"))
                .help(format!("write each as `{key}: ...`"));
        }
        wanted.iter().flat_map(|element| self.matcher.named_in_order(element)).collect()
    }

    /// kustomize orders such a list in another way than all others, and a changed order restarts pods.
    fn merges_by_two_keys_in_kustomize(&self) -> bool {
        matches!(self.element_schema.trust(), SchemaTrust::Builtin | SchemaTrust::OtherVersion)
            && self.elements.iter().flatten().any(|element| self.matcher.has_second_key(element))
    }

    fn warn_of_ignored_order(&self, remarks: &mut Remarks) {
        let existing = self.listed.iter().filter_map(|slots| slots.last().copied());
        let existing = order::distinct(existing.filter(|&slot| slot < self.existing && self.elements[slot].is_some()));
        if !existing.is_sorted() {
            remarks
                .warn(Rule::ListOrder, "the patch lists existing elements in another order, and they stay as they are")
                .help("to move them, use $setElementOrder")
                .help("to leave them, list them in the base's order");
        }
    }

    /// The first keys of the base's elements that the patch does not list.
    fn unlisted_names(&self, slots: &Slots) -> Vec<String> {
        slots.unlisted().iter().filter_map(|&slot| self.matcher.first_key(self.elements[slot].as_ref()?)).collect()
    }

    fn advise_on_near_misses(&self, slots: &Slots, remarks: &mut Remarks) {
        if self.absent.is_empty() || self.existing == 0 {
            return;
        }
        let mut unlisted = Unlisted::new(self.unlisted_names(slots));
        for &(index, element) in &self.absent {
            let Some(name) = self.matcher.first_key(element) else { continue };
            let consequence =
                if deletes_itself(element) { "there is no such element to delete" } else { "this element is new" };
            if let Some(remark) = unlisted.advise(&name, consequence, remarks) {
                remark.path.0.push(self.matcher.segment(element, index));
            }
        }
    }

    fn tell_of_kept_elements(&self, slots: &Slots, remarks: &mut Remarks) {
        let kept = self.unlisted_names(slots);
        if !kept.is_empty() {
            let message = Message::new(
                "merged by key, keeping elements that the patch omits and kustomize would drop",
                "put `- $patch: replace` in the list to drop them",
            );
            remarks.info(Rule::KeptElements, message).label(format!("kept: {}", listed(kept)));
        }
    }
}
