//! Merging a list whose elements have a merge key.

use std::collections::HashMap;

use serde_json::Value;

use super::directives::{ListPatch, PatchDirective, deletes_itself};
use super::every_container::{
    CommandLine, elements_overlap, is_for_every_container, put_command_line, take_command_line,
};
use super::matching::Matcher;
use super::near_miss::Unlisted;
use super::order::Slots;
use super::{ListMode, Merge, MergeOutcome, MissingContainer, Order, directives, order};
use crate::diagnostics::{Help, Message, Remarks, Rule, Severity, listed, type_name};
use crate::schema::{KeyedBy, ListKeys, Schema, SchemaTrust};
use crate::value::{changes, image};

/// How many earlier elements with its key an element is compared with. It bounds the time for a huge list.
const MOST_REPEATS: usize = 10;

impl Merge {
    /// `base` is absent if the patch replaces the list.
    pub(super) fn keyed_list(
        self,
        base: Option<Vec<Value>>,
        patch: ListPatch<'_>,
        keys: &ListKeys<'_>,
        schema: Schema<'_>,
        remarks: &mut Remarks,
    ) -> Vec<Value> {
        let (earlier, replaces) = (remarks.0.len(), base.is_none());
        let merged = self.merge_keyed(base, patch, keys, schema, remarks);
        let has_conflict = remarks.0.iter().skip(earlier).any(|remark| remark.rule == Rule::RepeatedElement);
        // Matching in part is a guess, also where `*` and a named container both list ports. One that a second run
        // would make otherwise is not to be trusted.
        let overlaps = elements_overlap(patch.elements, schema.element());
        if (keys.matching.matches_in_part() || overlaps) && !remarks.has_errors() {
            let mut second = Remarks::default();
            let again = self.merge_keyed((!replaces).then(|| merged.clone()), patch, keys, schema, &mut second);
            let is_stable = again == merged && !second.has_errors();
            if !is_stable && !overlaps {
                remarks
                    .error(Rule::MergeKey, "it is unclear which elements the patch means")
                    .help(format!("give each its {}", keys.names.join(" and ")));
            } else if !is_stable && !has_conflict {
                refuse_contradiction(&merged, &again, second, remarks);
            }
        }
        merged
    }

    fn merge_keyed(
        self,
        base: Option<Vec<Value>>,
        ListPatch { name, elements: patch, wanted_order }: ListPatch<'_>,
        keys: &ListKeys<'_>,
        schema: Schema<'_>,
        remarks: &mut Remarks,
    ) -> Vec<Value> {
        let replaces = base.is_none();
        let base = base.unwrap_or_default();
        // A custom resource's volumes and variables switch their source. Its containers keep the keys of their own schema.
        let element_schema = Some(schema.entry(name)).filter(|it| !it.is_container()).unwrap_or(schema.element());
        let mut list = KeyedList {
            merge: if replaces { self.replacing() } else { self },
            element_schema,
            matcher: Matcher::new(&base, patch, keys, element_schema),
            repeats: if replaces { Repeats::Add } else { Repeats::Merge },
            repeated_key_rule: match keys.keyed_by {
                _ if schema.holds_flags() => Some(Rule::AmbiguousFlag),
                KeyedBy::Config => Some(Rule::MergeKey),
                _ => (schema.trust() == SchemaTrust::Custom).then_some(Rule::MergeKey),
            },
            finished: self.finished_command_lines(&base, patch, element_schema),
            existing: base.len(),
            elements: base.into_iter().map(Some).collect(),
            listed: Vec::new(),
            patched: HashMap::new(),
            for_every_container: Vec::new(),
            absent: Vec::new(),
        };
        for (index, element) in directives::elements(patch) {
            if is_for_every_container(element) && schema.element().type_name().is_some() {
                list.take_for_every_container(element, index, remarks);
                continue;
            }
            let mut own = Remarks::default();
            list.take(element, index, &mut own);
            remarks.within(|| list.matcher.segment(element, index), |remarks| remarks.0.append(&mut own.0));
        }

        let slots = list.slots(wanted_order, remarks);
        list.refuse_near_misses(&slots, remarks);
        let merges_unasked = PatchDirective::of_list(patch).is_none() && self.lists != ListMode::Merge;
        if keys.keyed_by == KeyedBy::Us && merges_unasked && list.for_every_container.is_empty() {
            list.tell_of_kept_elements(&slots, remarks);
        }
        if self.order == Order::Keep && slots.wanted.is_none() && keys.order_has_meaning {
            list.refuse_ignored_order(name, remarks);
        }
        let arranged = match self.order {
            Order::Kustomize if slots.wanted.is_none() && list.merges_by_two_keys_in_kustomize() => slots.new_first(),
            order => slots.arrange(order),
        };
        order::collect(list.elements, &arranged)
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

fn refuse_conflict(remarks: &mut Remarks) {
    remarks
        .wrong_result(Rule::RepeatedElement, "the patch lists this element twice, and the second undoes the first")
        .help("list it once")
        .help(Help::skip("to apply the two in turn", Rule::RepeatedElement));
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
    /// The rule that refuses an element whose key the base repeats. Without one the last changes, as it is the one that
    /// counts in a built-in list.
    repeated_key_rule: Option<Rule>,
    existing: usize,
    /// By slot. A deleted element leaves its place, which a later one with its key takes.
    elements: Vec<Option<Value>>,
    /// The slots of each element of the patch. Repeats of a key move together, so that the last stays last.
    listed: Vec<Vec<usize>>,
    /// The patch's elements that have merged into each slot.
    patched: HashMap<usize, Vec<&'a Value>>,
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
        if let Some(keys) = self.matcher.keys_to_single_out(element) {
            remarks
                .error(Rule::MergeKey, "this fits several elements of the base")
                .help(format!("to single one out, add its {keys}"));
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
                if self.patched.remove(&slot).is_some() {
                    refuse_conflict(remarks);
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
        self.refuse_repeated_key(element, &slots, remarks);
        if self.elements[slot].is_none() {
            self.elements[slot] = Some(Value::Null);
            for earlier in self.for_every_container.clone().into_iter().filter(|earlier| !deletes_itself(earlier)) {
                self.merge_as_named(slot, earlier, element["name"].clone(), remarks);
            }
        }
        self.merge_into(slot, element, remarks);
        if self.undoes_earlier_element(slot) {
            refuse_conflict(remarks);
        }
        self.patched.entry(slot).or_default().push(element);
        if let Some(key) = self.elements[slot].as_ref().and_then(|merged| self.matcher.missing_key(merged)) {
            remarks
                .error(Rule::MergeKey, format!("the patch removes the element's {key}"))
                .help("to remove the element, put `$patch: delete` beside its fields");
        }
        self.listed.push(slots);
    }

    fn refuse_repeated_key(&self, element: &Value, slots: &[usize], remarks: &mut Remarks) {
        let Some(rule) = self.repeated_key_rule.filter(|_| slots.len() > 1) else { return };
        let fitting: Vec<&Value> = slots.iter().filter_map(|slot| self.elements[*slot].as_ref()).collect();
        if fitting.len() > 1 && fitting.last() != Some(&element) {
            remarks
                .wrong_result(rule, format!("this fits {} elements of the base", fitting.len()))
                .help("to replace them all, put an element with `$patch: delete` and this key before it")
                .help(Help::skip("to change only the last", rule));
        }
    }

    /// Whether an element that merged into this slot before would change it again.
    fn undoes_earlier_element(&self, slot: usize) -> bool {
        let (Some(earlier), Some(merged)) = (self.patched.get(&slot), &self.elements[slot]) else { return false };
        earlier.iter().rev().take(MOST_REPEATS).any(|element| {
            let (mut again, mut remarks) = (merged.clone(), Remarks::default());
            self.merge.value(&mut again, element, self.element_schema, &mut remarks);
            again != *merged || remarks.has_errors()
        })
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
            None | Some(MissingContainer::Add) => return true,
            Some(MissingContainer::Skip) => {
                remarks.info(Rule::MissingContainer, "there is no such container, so it was skipped")
            }
            Some(MissingContainer::Refuse) => remarks
                .error(Rule::MissingContainer, "there is no such container")
                .help("correct the name or the target")
                .help(Help::option("to leave it out", "missingContainer", "skip"))
                .help(Help::option("to add it", "missingContainer", "add")),
        };
        false
    }

    fn take_for_every_container(&mut self, element: &'a Value, index: usize, remarks: &mut Remarks) {
        if self.element_schema.type_name() != Some("Container") {
            let message = "`name: \"*\"` works only in containers and initContainers";
            let remark = remarks.error(Rule::InvalidDirective, message).help("name each element");
            return remark.path.0.push(self.matcher.segment(element, index));
        }
        for slot in 0..self.elements.len() {
            if let Some(container) = &self.elements[slot] {
                let (name, step) = (container["name"].clone(), self.matcher.segment(container, slot));
                remarks.within(|| step, |remarks| self.merge_as_named(slot, element, name, remarks));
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

    /// Init containers run in their order. The order of variables matters only where one refers to another.
    fn refuse_ignored_order(&self, list: &str, remarks: &mut Remarks) {
        let existing = self.listed.iter().filter_map(|slots| slots.last().copied());
        let existing = order::distinct(existing.filter(|&slot| slot < self.existing && self.elements[slot].is_some()));
        if existing.is_sorted() {
            return;
        }
        if self.element_schema.is_container() {
            return order::refuse_ignored_order(list, "init containers", remarks);
        }
        let text = |slot: usize, key: &str| self.elements[slot].as_ref().and_then(|it| it[key].as_str()).unwrap_or("");
        let mut listed_before: HashMap<&str, usize> = HashMap::new();
        for slot in existing {
            let mut referred = text(slot, "value").split("$(").skip(1).filter_map(|rest| rest.split(')').next());
            if let Some(other) = referred.find(|name| listed_before.get(name).is_some_and(|other| *other > slot)) {
                return order::refuse_ignored_order(list, &format!("{other} and {}", text(slot, "name")), remarks);
            }
            listed_before.insert(text(slot, "name"), slot);
        }
    }

    /// The first keys of the base's elements that the patch does not list.
    fn unlisted_names(&self, slots: &Slots) -> Vec<String> {
        slots.unlisted().iter().filter_map(|&slot| self.matcher.first_key(self.elements[slot].as_ref()?)).collect()
    }

    fn refuse_near_misses(&self, slots: &Slots, remarks: &mut Remarks) {
        if self.absent.is_empty() || self.existing == 0 {
            return;
        }
        let is_container = self.element_schema.is_container();
        let mut unlisted = Unlisted::new(self.unlisted_names(slots));
        for &(index, element) in &self.absent {
            let Some(name) = self.matcher.first_key(element) else { continue };
            let step = || self.matcher.segment(element, index);
            remarks.within(step, |remarks| match self.merge.missing_container {
                _ if deletes_itself(element) => {
                    _ = unlisted.refuse(&name, "there is no such element to delete", remarks);
                }
                _ if !is_container => _ = unlisted.refuse(&name, "this element is new", remarks),
                Some(MissingContainer::Add | MissingContainer::Refuse) => {}
                Some(MissingContainer::Skip) => _ = unlisted.refuse(&name, "this container is skipped", remarks),
                None => {
                    if unlisted.refuse(&name, "this container is new", remarks).is_none() {
                        self.refuse_copy_of_sibling(element, slots, remarks);
                    }
                }
            });
        }
    }

    /// A new container that is only a name and a sibling's image is a new tag for that sibling, under a wrong name.
    fn refuse_copy_of_sibling(&self, element: &Value, slots: &Slots, remarks: &mut Remarks) {
        let image_of = |container: &Value| Some(image::name(container["image"].as_str()?).to_owned());
        let is_bare = element.as_object().is_some_and(|fields| fields.len() == 2) && element["name"].is_string();
        let Some(image) = image_of(element).filter(|_| is_bare) else { return };
        let mut siblings = slots.unlisted().into_iter().filter_map(|slot| self.elements[slot].as_ref());
        let sibling = siblings.find(|sibling| image_of(sibling).as_ref() == Some(&image));
        if let Some(name) = sibling.and_then(|sibling| sibling["name"].as_str()) {
            remarks
                .wrong_result(Rule::NearMiss, format!("this container is new, and has only the image of {name}"))
                .help(format!("to change that one, write `name: {name}`"))
                .help(Help::option("to add a second one", "missingContainer", "add"));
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
