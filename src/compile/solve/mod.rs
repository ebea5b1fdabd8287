//! Finds built-in transformers that do, at every invocation, just what a config did there.

mod address;
mod as_written;
mod derived;
mod entry;
mod reliance;
mod replay;
mod selection;
mod shared_guards;
mod solution;

use std::path::Path;

use self::derived::Deriver;
use self::entry::ConfigEntry;
use self::replay::{EditTask, Replay};
pub(super) use self::solution::{Forms, Solution};
use super::config_files::ConfigFiles;
use super::indexes::IndexRecord;
use super::invocation::ConfigInvocation;
use super::patch_builder;
use crate::diagnostics::{Finding, Rule};
use crate::function::LoggedEntry;
use crate::krm::Identity;

/// The result of any other kind follows from other resources or from a folder's listing, which no guard can see.
const GUARDED_KINDS: [&str; 3] = ["Patch", "Args", "Check"];

/// `home` is the folder from which comments name files.
pub(super) fn solve(
    invocations: &[ConfigInvocation],
    files: &ConfigFiles<'_>,
    home: &Path,
    forms: Forms,
) -> Result<Solution, Finding> {
    let (mut replay, mut solution) = (Replay::new(invocations), Solution::default());
    for (index, logged) in invocations.first().into_iter().flat_map(|first| first.entries.iter().enumerate()) {
        refuse_unguarded_kind(logged)?;
        let (entry, tasks) = (ConfigEntry::read(logged, files, home, &replay.now), replay.tasks(index));
        record_indexes(&entry, &tasks, &replay, &mut solution);
        if as_written::compile(&entry, &tasks, forms, &replay, &mut solution).is_none() {
            Deriver { entry: &entry, forms, replay: &mut replay, solution: &mut solution }.compile(&tasks)?;
            continue;
        }
        // The guards of a batch name their resources as they are now.
        if tasks
            .iter()
            .any(|task| task.edit.after().map(Identity::of_value) != Some(Identity::of_value(task.edit.before())))
        {
            solution.end_batch();
        }
        tasks.iter().try_for_each(|task| replay.apply(task))?;
    }
    Ok(solution.finish())
}

fn refuse_unguarded_kind(LoggedEntry { config, .. }: &LoggedEntry) -> Result<(), Finding> {
    match config.text(&["kind"]).filter(|kind| !GUARDED_KINDS.contains(kind)) {
        Some(kind) => Err(config
            .error(Rule::NotCompilable, format!("{kind} cannot be compiled, as no guard could keep it right"))
            .help("run it with the plugin, or with `krm-patch run`")),
        None => Ok(()),
    }
}

fn record_indexes(entry: &ConfigEntry, tasks: &[EditTask<'_>], replay: &Replay<'_>, solution: &mut Solution) {
    for task in tasks {
        let Some(change) = &task.change else { continue };
        for element in patch_builder::reached_elements(change, &entry.intent(&task.edit.by)) {
            if !replay.would_leak(task, &patch_builder::quoted_by(&[element.guard])) {
                let resource = replay.resource(task.key).identity().to_string();
                let record = IndexRecord { resource, path: element.path, name: element.name };
                solution.reached.push((record, task.edit.by.clone()));
            }
        }
    }
}
