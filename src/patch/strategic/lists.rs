//! Decides what a patch's list does to the base's: merge by key, by identity or by flag name, or replace it.

use serde_json::{Map, Value};

use super::directives::{self, ListPatch, PatchDirective};
use super::losses::lost_words;
use super::matching::is_nameless;
use super::unkeyed::{literal_list, union};
use super::{ArgsMode, ListMode, Merge, Order};
use crate::diagnostics::{Help, Remarks, Rule};
use crate::flags::{self, Flag};
use crate::schema::{COMMAND_LINE, KeyedBy, ListRule, Schema};

type Fields = Map<String, Value>;

impl Merge {
    /// The mode for one list without a merge key: its own directive, else `args` for flags, else `lists`.
    pub(super) fn mode_of(self, name: &str, base: &[Value], patch: &[Value], schema: Schema<'_>) -> ListMode {
        let is_command_line = || schema.holds_flags() || COMMAND_LINE.contains(&name) || are_flags(base, patch);
        match (PatchDirective::of_list(patch), self.args) {
            (Some(PatchDirective::Merge), _) => ListMode::Merge,
            (Some(PatchDirective::Replace | PatchDirective::Delete), _) => ListMode::Replace,
            (None, Some(ArgsMode::Merge)) if schema.holds_flags() => ListMode::Merge,
            (None, Some(ArgsMode::Replace)) if is_command_line() => ListMode::Replace,
            (None, _) if patch.is_empty() => ListMode::Replace,
            (None, _) => self.lists,
        }
    }

    /// Merges any list but a `command` or `args` that `words_to_merge` takes.
    pub(super) fn list(self, base: &mut Value, patch: ListPatch<'_>, schema: Schema<'_>, remarks: &mut Remarks) {
        let directive = PatchDirective::of_list(patch.elements);
        if patch.elements.iter().filter_map(PatchDirective::of_bare).any(|bare| Some(bare) != directive) {
            remarks.error(Rule::InvalidDirective, "the list has two different bare $patch elements").help("keep one");
        }
        if directive == Some(PatchDirective::Delete) {
            remarks
                .error(Rule::InvalidDirective, "a bare `$patch: delete` names no element")
                .help("to remove one element, add its key")
                .help("to remove them all, set the list to null");
            return;
        }

        let existed = base.is_array();
        let old = base.as_array_mut().map(std::mem::take).unwrap_or_default();
        let mode = self.mode_of(patch.name, &old, patch.elements, schema);
        let rule = rule_of(&old, patch.elements, mode, schema);
        let replaces = match &rule {
            _ if directive == Some(PatchDirective::Replace) => true,
            ListRule::Keyed(keys) => patch.elements.is_empty() && keys.keyed_by != KeyedBy::Kubernetes,
            ListRule::Set => false,
            ListRule::Atomic => mode != ListMode::Merge,
        };
        if !replaces && patch.elements.is_empty() && patch.wanted_order.is_none() && !old.is_empty() {
            refuse_empty_list(remarks);
        }
        let literal = |remarks: &mut Remarks| literal_list(patch.elements, schema, remarks);
        let merged = match rule {
            ListRule::Keyed(keys) if replaces => self.keyed_list(None, patch, &keys, schema, remarks),
            ListRule::Keyed(keys) => self.keyed_list(Some(old), patch, &keys, schema, remarks),
            _ if replaces => union(literal(remarks), Vec::new(), patch.wanted_order, Order::Keep),
            ListRule::Set => union(old, literal(remarks), patch.wanted_order, self.order),
            ListRule::Atomic if are_flags(&old, patch.elements) => {
                let words = merge_words(old, &literal(remarks), remarks);
                union(words, Vec::new(), patch.wanted_order, Order::Keep)
            }
            ListRule::Atomic if COMMAND_LINE.contains(&patch.name) && old.first().is_some_and(is_word) => {
                merge_plain_command(old, literal(remarks), patch.wanted_order, remarks)
            }
            ListRule::Atomic => self.list_by_identity(old, patch, schema, remarks),
        };
        if existed || replaces || !merged.is_empty() {
            *base = Value::Array(merged);
        }
    }

    /// The patch's `command` or `args`, if it is to be merged by flag name together with the other of the two.
    pub(super) fn words_to_merge(
        self,
        key: &str,
        base: &Fields,
        patch: &Fields,
        owner: Schema<'_>,
    ) -> Option<Vec<Value>> {
        let list = patch.get(key)?.as_array()?;
        let old = base.get(key).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let is_directed = || PatchDirective::of_list(list).is_some() && !old.is_empty() && old.iter().all(is_word);
        let is_command_line = owner.is_container() || are_flags(old, list) || is_directed();
        let merges = is_command_line && self.mode_of(key, old, list, owner.field(key)) == ListMode::Merge;
        merges.then(|| directives::elements(list).map(|(_, word)| word.clone()).collect())
    }

    /// Merges the lists that `words_to_merge` gave, in the order of `COMMAND_LINE`.
    pub(super) fn merge_command_line(
        self,
        base: &mut Fields,
        patch: &Fields,
        lists: &[Option<Vec<Value>>; 2],
        remarks: &mut Remarks,
    ) {
        let stated = || COMMAND_LINE.into_iter().zip(lists).filter_map(|(key, words)| Some((key, words.as_ref()?)));
        let old = |key: &str| base.get(key).and_then(Value::as_array);
        for (key, _) in stated() {
            if patch[key].as_array().is_some_and(Vec::is_empty) && old(key).is_some_and(|old| !old.is_empty()) {
                remarks.within_key(key, refuse_empty_list);
            }
        }
        // A patch that restates the command line changes nothing, even if that is a script whose flags we cannot
        // edit. This is also the second run of a patch that added the container.
        if stated().all(|(key, words)| old(key) == Some(words)) {
            return;
        }
        let restates = self.args.is_none()
            && self.lists == ListMode::Merge
            && stated().all(|(key, words)| old(key).is_some_and(|old| lost_words(old, words).is_empty()));
        let (unmerged, mut own) = (restates.then(|| base.clone()), Remarks::default());
        let [command, args] = lists;
        flags::merge_into_container(base, command.as_deref(), args.as_deref(), &mut own);
        match unmerged {
            // What the default mode takes is no error here either, such as a new script after `sh -c`.
            Some(unmerged) if own.0.iter().any(|remark| remark.rule == Rule::CommandLine) => {
                *base = unmerged;
                base.extend(stated().map(|(key, words)| (key.to_owned(), words.clone().into())));
            }
            _ => remarks.0.append(&mut own.0),
        }
    }
}

/// How the list merges, given what it holds.
pub(super) fn rule_of<'a>(base: &[Value], patch: &[Value], mode: ListMode, schema: Schema<'a>) -> ListRule<'a> {
    match if mode == ListMode::Merge { schema.list_rule_merging_flags() } else { schema.list_rule() } {
        ListRule::Keyed(keys) if keys.may_lack_name && has_no_names_to_go_by(base, patch) => ListRule::Atomic,
        rule => rule,
    }
}

/// Merges a list of flags that is no container's, such as a chart's `extraArgs`.
fn merge_words(base: Vec<Value>, patch: &[Value], remarks: &mut Remarks) -> Vec<Value> {
    if patch.is_empty() || base == patch {
        return base;
    }
    let (mut container, earlier) = (Fields::from_iter([("args".to_owned(), base.into())]), remarks.0.len());
    flags::merge_into_container(&mut container, None, Some(patch), remarks);
    remarks.0[earlier..].iter_mut().for_each(|remark| remark.path.0.clear());
    container.get_mut("args").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default()
}

/// A command without flags, such as a probe's `[cat, /tmp/ready]`, has nothing to merge by. The patch may only extend it.
fn merge_plain_command(
    base: Vec<Value>,
    patch: Vec<Value>,
    wanted_order: Option<&[Value]>,
    remarks: &mut Remarks,
) -> Vec<Value> {
    if !(patch.is_empty() || patch.starts_with(&base)) {
        remarks
            .error(Rule::CommandLine, "the patch's words differ from the base's, and only flags merge")
            .help(Help::option("to take the patch's list as it is", "args", "replace"));
    }
    union(if patch.is_empty() { base } else { patch }, Vec::new(), wanted_order, Order::Keep)
}

/// Whether the base's list holds words, and it or the patch's has a flag among them.
fn are_flags(base: &[Value], patch: &[Value]) -> bool {
    let words = || base.iter().chain(directives::elements(patch).map(|(_, word)| word));
    !base.is_empty() && words().all(is_word) && words().filter_map(Value::as_str).any(|it| Flag::parse(it).is_some())
}

fn is_word(value: &Value) -> bool {
    !(value.is_object() || value.is_array() || value.is_null())
}

/// Several containers without a name cannot be told apart.
fn has_no_names_to_go_by(base: &[Value], patch: &[Value]) -> bool {
    let in_base = base.iter().filter(|element| is_nameless(element)).count();
    let in_patch = directives::elements(patch).filter(|(_, element)| is_nameless(element)).count();
    let base_has_only_names = in_base == 0 && !base.is_empty();
    !base_has_only_names && in_patch > 0 && in_base.max(in_patch) > 1
}

fn refuse_empty_list(remarks: &mut Remarks) {
    remarks
        .wrong_result(Rule::NoEffect, "`[]` does not empty a list that merges")
        .label("the base's entries stay")
        .help("to remove them, write `null` in place of `[]`")
        .help(Help::skip("to keep them", Rule::NoEffect));
}
