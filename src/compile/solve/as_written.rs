//! An entry that stock kustomize applies as we do, compiled to its own patch and its own target.
//!
//! A later edit of the patch file then takes effect, and a pattern reaches the resources that a base gains.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::address::{Address, under};
use super::entry::{ConfigEntry, EntryTarget, patch_value};
use super::replay::{EditTask, Replay, ResourceKey};
use super::selection;
use super::shared_guards::{Guard, SharedGuards};
use super::solution::{Forms, NamedGuards, Solution};
use crate::compile::patch_builder::{self, GUARD_AFTER, GUARD_BEFORE, PatchGuards, WrittenPatch, quoted_by, the_same};
use crate::compile::source_guard::sparing_sources;
use crate::compile::transformer::{Action, Transformer};
use crate::krm::{Document, Identity};
use crate::patch::strategic::PATCH_DIRECTIVE;

/// Adds the entry to the solution and returns `Some`, or else adds nothing.
pub(super) fn compile(
    entry: &ConfigEntry,
    tasks: &[EditTask<'_>],
    forms: Forms,
    replay: &Replay<'_>,
    solution: &mut Solution,
) -> Option<()> {
    let first = entry.documents.first().filter(|_| entry.patches_fields)?;
    let is_json = first.node().is_list();
    let is_allowed = if is_json {
        forms < Forms::Plainest && patch_builder::is_plain_json_patch(&entry.intent(first))
    } else {
        forms == Forms::Any
    };
    let keys: Vec<ResourceKey> = tasks.iter().map(|task| task.key).collect();
    if !is_allowed || keys.iter().collect::<HashSet<_>>().len() < keys.len() {
        return None;
    }
    let guards: Vec<PatchGuards> = tasks.iter().map(|task| guards_of(entry, task, replay)).collect::<Option<_>>()?;
    let written = AsWritten { entry, tasks, keys, guards, replay };

    if entry.target.is_none() && written.is_found_by_headings() {
        let guards = written.guards_by_name(&entry.target_of(first))?;
        solution.referenced_files.extend(entry.file.iter().map(|(path, _)| path.clone()));
        solution.push_batched(written.untargeted(), guards, &written.keys);
        return Some(());
    }
    let [document] = &entry.documents[..] else { return None };
    written.with_target(document, &entry.target_of(document), solution)
}

fn guards_of(entry: &ConfigEntry, task: &EditTask<'_>, replay: &Replay<'_>) -> Option<PatchGuards> {
    let Some(change) = &task.change else { return Some(PatchGuards::default()) };
    let intent = entry.intent(&task.edit.by);
    let mut guards = patch_builder::as_written(change, &intent, task.edit.schema.root())?;
    guards.optional.extend(patch_builder::reached_elements(change, &intent).into_iter().map(|element| element.guard));
    if may_escape(entry, &guards) {
        guards.mark_the_resource();
    }
    let leaks = |operations: &[Value]| replay.would_leak(task, &quoted_by(operations));
    guards.optional.retain(|guard| !leaks(std::slice::from_ref(guard)));
    (!leaks(&guards.before) && !leaks(&guards.after)).then_some(guards)
}

/// Whether an edit of the patch could change a label so that the guard after it passes a marked resource by.
fn may_escape(entry: &ConfigEntry, guards: &PatchGuards) -> bool {
    !guards.marks.is_empty() && entry.target.as_ref().is_some_and(EntryTarget::has_selectors)
}

struct AsWritten<'a> {
    entry: &'a ConfigEntry,
    tasks: &'a [EditTask<'a>],
    keys: Vec<ResourceKey>,
    /// One for each task.
    guards: Vec<PatchGuards>,
    replay: &'a Replay<'a>,
}

impl AsWritten<'_> {
    /// Whether kustomize finds by each document's identity what we found.
    fn is_found_by_headings(&self) -> bool {
        let count = self.entry.documents.len();
        let is_found = |(index, document): (usize, &Document)| {
            let keys: Vec<_> = self.keys.iter().copied().skip(index).step_by(count).collect();
            let identity = Identity::of_document(document);
            self.replay.is_heading_of(&Address::of(identity.clone()), &identity.api_version, &keys)
        };
        self.keys.len() == count * self.replay.invocations.len()
            && self.entry.documents.iter().enumerate().all(is_found)
    }

    fn untargeted(&self) -> Vec<Transformer> {
        let label = [self.entry.label.as_str()];
        let inline = |document| Action::Patch { target: None, patch: patch_value(document) }.commented(&label);
        match (&self.entry.file, &self.entry.documents[..]) {
            (Some((path, _)), [_]) => vec![Action::PatchFile { target: None, path: path.clone() }.commented(&label)],
            (Some((path, _)), _) => vec![Action::MergeFile(path.clone()).commented(&label)],
            (None, documents) => documents.iter().map(inline).collect(),
        }
    }

    fn by_name(&self, target: &EntryTarget, part: impl Fn(&PatchGuards) -> Guard<'_>) -> (SharedGuards, bool) {
        let guards: Vec<_> = self.keys.iter().copied().zip(self.guards.iter().map(part)).collect();
        SharedGuards::of(&guards, target, self.replay)
    }

    fn optional_guards(&self, target: &EntryTarget) -> SharedGuards {
        self.by_name(target, |guards| Guard::of(&guards.optional)).0
    }

    fn guards_by_name(&self, target: &EntryTarget) -> Option<NamedGuards> {
        let mut before = self.optional_guards(target);
        let (needed, is_complete) = self.by_name(target, |guards| Guard::of(&guards.before));
        let (after, is_after_complete) =
            self.by_name(target, |guards| Guard { operations: &guards.after, marks: &guards.marks });
        before.extend(needed);
        (is_complete && is_after_complete).then_some(NamedGuards { before, after })
    }

    fn with_target(&self, document: &Document, target: &EntryTarget, solution: &mut Solution) -> Option<()> {
        let (entry, patch) = (self.entry, patch_value(document));
        let deletes = patch[PATCH_DIRECTIVE] == "delete";
        // Without a resource, nothing shows whether kustomize's merge would be ours.
        let is_proven = patch.is_array() || deletes || !self.tasks.is_empty();
        if !is_proven || !target.excludes.is_empty() || self.replay.selected_by(&target.selects) != self.keys {
            return None;
        }
        let selects = sparing_sources(target.selects.clone());
        let shared = the_same(self.guards.iter().map(|guards| (&guards.before, &guards.marks, &guards.after)));
        let shared = shared.filter(|_| !target.is_one_name());
        let intent = entry.intent(document);
        // A resource of another kind has other lists and groups.
        let fits_any_kind =
            patch.is_array() || matches!(&intent.patch, WrittenPatch::Fields(fields) if has_only_metadata(fields));
        let is_unguarded = self.guards.iter().all(|guards| guards.after.is_empty());
        let fits_newcomers = deletes
            || (is_unguarded && !patch_builder::needs_guards(&intent))
            || (target.is_one_name() && !self.tasks.is_empty())
            || (shared.is_some() && (fits_any_kind || target.literal("kind").is_some()));
        let is_fixed = !fits_newcomers || entry.counts_matches();
        let selection = if is_fixed { selection::fixed(entry, target, self.replay).ok()? } else { Vec::new() };

        let mut guards = match shared {
            Some(_) => NamedGuards { before: self.optional_guards(target), ..NamedGuards::default() },
            None => self.guards_by_name(target)?,
        };
        if !deletes && !entry.may_match_nothing() {
            guards.before.extend(self.require_a_match(target, solution));
        }
        let guard = |operations: &[Value], comment| {
            (!operations.is_empty()).then(|| Action::operations(selects.clone(), operations).commented(&[comment]))
        };
        let mut patches = selection;
        patches.extend(shared.and_then(|(before, ..)| guard(before, GUARD_BEFORE)));
        let marks = shared.into_iter().flat_map(|(_, marks, _)| marks);
        patches.extend(Transformer::marking(marks.map(|mark| (selects.clone(), mark.clone()))));
        solution.marks_resources |= self.guards.iter().any(|guards| may_escape(entry, guards));
        patches.push(self.targeted(document, patch, selects.clone(), solution).commented(&[&entry.label]));
        patches.extend(shared.and_then(|(.., after)| guard(after, GUARD_AFTER)));

        // A pattern may come to select a resource that a neighbouring patch is for.
        if !target.is_one_name() {
            solution.end_batch();
        }
        solution.push_batched(patches, guards, &self.keys);
        if !target.is_one_name() {
            solution.end_batch();
        }
        Some(())
    }

    /// We refuse a target that matches nothing, so one resource must stay, and stay selected. If the entry counts its
    /// matches, all must.
    fn require_a_match(&self, target: &EntryTarget, solution: &mut Solution) -> SharedGuards {
        let mut required = self.tasks.iter().filter(|task| solution.try_to_require(task.key, target, self.replay));
        let witness = if self.entry.counts_matches() { required.last() } else { required.next() };
        let Some(witness) = witness else { return SharedGuards::default() };
        let tests = selection::keeps_selected_labels(target, witness.edit.before());
        let in_each = self
            .tasks
            .iter()
            .filter(|task| self.replay.resource(task.key).identity() == self.replay.resource(witness.key).identity());
        let guards: Vec<_> = in_each.map(|task| (task.key, Guard::of(&tests))).collect();
        SharedGuards::of(&guards, target, self.replay).0
    }

    fn targeted(&self, document: &Document, mut patch: Value, target: Value, solution: &mut Solution) -> Action {
        let identity = Identity::of_document(document);
        let has_heading = !identity.kind.is_empty() && identity.has_own_name();
        // kustomize takes a text that starts with a bracket for JSON.
        let is_readable = |text: &str| match patch.is_array() {
            true => !text.starts_with('[') || serde_json::from_str::<Value>(text).is_ok(),
            false => has_heading,
        };
        if let Some((path, _)) = self.entry.file.as_ref().filter(|(_, text)| is_readable(text)) {
            solution.referenced_files.insert(path.clone());
            return Action::PatchFile { target: Some(target), path: path.clone() };
        }
        solution.copied_files.extend(self.entry.file.iter().map(|(path, _)| path.clone()));
        if patch.is_object() && !has_heading {
            // With a target, kustomize needs these and ignores them.
            patch = under(json!({"apiVersion": "v1", "kind": "Any", "metadata": {"name": "any"}}), &patch);
        }
        Action::Patch { target: Some(target), patch }
    }
}

fn has_only_metadata(fields: &Value) -> bool {
    fields.as_object().is_some_and(|fields| fields.keys().all(|key| key == "metadata"))
}
