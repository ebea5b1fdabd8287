//! From what an edit did to one resource, to steps with which stock kustomize does the same.
//!
//! The steps must stay right, or fail, after any change of the base. Today's result is not enough to go by for that: a
//! field that the author set to the value that it had must stay set, and a flag that they removed must stay away. So the
//! steps are made from the author's [`Intent`] as well.

mod flags;
mod guards;
mod intent;
mod lists;
mod maps;
mod merge_guards;
mod patch_guards;
mod patterns;
mod pointers;
mod program;
mod repeats;
mod restated;
mod set_field;
mod stated;
#[cfg(test)]
mod tests;
mod written_operations;

pub(super) use self::guards::{REMEDY, test, the_same, with_remedy};
pub(super) use self::intent::{FlagMention, Intent, Reliance, ResourceChange, WrittenPatch};
pub(super) use self::merge_guards::{GUARD_AFTER, GUARD_BEFORE};
pub(super) use self::patch_guards::PatchGuards;
use self::program::{Addressing, Program};
pub(super) use self::program::{DerivedPatch, FieldCopy, StockStep, quoted_by};
pub(super) use self::repeats::{GUARD_MARKS, MarkPath, unmark};
pub(super) use self::written_operations::{is_plain_json_patch, needs_guards, reached_elements};
use crate::schema::Schema;

/// Returns the guards for the author's own patch, unless kustomize applies it otherwise than we do.
pub(super) fn as_written(change: &ResourceChange, intent: &Intent, schema: Schema<'_>) -> Option<PatchGuards> {
    match &intent.patch {
        WrittenPatch::Fields(fields) => merge_guards::of(fields, change, intent, schema),
        WrittenPatch::Operations(operations) if change.is_made_by(operations) => {
            written_operations::guards(operations, change, intent, schema)
        }
        _ => None,
    }
}

/// Which of kustomize's means a derived patch may use besides a JSON Patch.
#[derive(Clone, Copy)]
pub(super) struct Means {
    pub(super) strategic_merge: bool,
    /// Replacements, which find elements by key. They need a resource that its name singles out.
    pub(super) replacements: bool,
}

/// The patches that each make all of the changes. The first is the one that survives most changes of the base.
pub(super) fn derived(
    changes: &[&ResourceChange],
    intent: &Intent,
    schema: Schema<'_>,
    means: Means,
) -> Vec<DerivedPatch> {
    let programs = |addressing| changes.iter().map(move |change| program(change, intent, schema, addressing));
    let restated = means.strategic_merge.then(|| restated::patch(changes, intent, schema)).flatten();
    // No other form can move or delete an element by its key.
    let (first, later) = if intent.moves_or_deletes_elements() { (restated, None) } else { (None, restated) };

    let makes_all = |program: &Program| changes.iter().all(|change| change.is_made_by(&program.operations));
    let by_key = means.replacements.then(|| the_same(programs(Addressing::ByKey))).flatten().flatten();
    let by_key = by_key.filter(|program| program.has_replacements() || makes_all(program));
    let by_index = programs(Addressing::ByIndex).flatten().find(makes_all);
    let snapshot = || changes.iter().map(|change| maps::snapshot(change, schema)).find(makes_all);

    let [by_key, by_index] = [by_key, by_index.or_else(snapshot)].map(|program| program.map(Program::finish));
    [first, by_key, later, by_index].into_iter().flatten().collect()
}

fn program(change: &ResourceChange, intent: &Intent, schema: Schema<'_>, addressing: Addressing) -> Option<Program> {
    match &intent.patch {
        WrittenPatch::Operations(operations) => pointers::translate(operations, change, intent, schema, addressing),
        _ if intent.replaces_the_resource() => None,
        _ => Some(maps::between(change, intent, schema, addressing)),
    }
}
