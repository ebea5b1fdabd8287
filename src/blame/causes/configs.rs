//! One edit that a config of krm-patch made.

use serde_json::Value;

use super::flags::{self, WrittenFlags};
use super::merge::{MergePatch, Merger};
use super::operations::{self, AbsentPath};
use crate::blame::trail::{Cause, Traced};
use crate::blame::writes::Writes;
use crate::function::{LoggedEdit, LoggedEntry};

pub(in crate::blame) fn replay(traced: &mut Traced, entry: &LoggedEntry, edit: &LoggedEdit) {
    let (by, patch, after) = (&edit.by, edit.by.value().unwrap_or_default(), edit.after());
    let (result, mut writes) = (after.unwrap_or(&Value::Null), Writes::default());
    if entry.written.get("embedded").is_some() {
        traced.advance(after.cloned(), &writes, &|_| Cause::at(by.location()));
    } else if let Value::Array(list) = &patch {
        // The entry's options decide what the operations do, and the result tells which way they went.
        let mut replays = [AbsentPath::IsCreated, AbsentPath::IsSkipped].into_iter().map(|absent| {
            let mut replayed = traced.clone();
            operations::replay(&mut replayed, by, list, absent);
            replayed
        });
        match replays.find(|replayed| replayed.is(result)) {
            Some(replayed) => *traced = replayed,
            None => traced.advance(after.cloned(), &writes, &|change| Cause::at(operations::line_for(by, change))),
        }
    } else if entry.config.text(&["kind"]) == Some("Args") {
        let flags = WrittenFlags::of_edit(by);
        flags::add_restated(&mut writes, by, result);
        traced.advance(after.cloned(), &writes, &|change| {
            Cause::at(flags.line_for(change, result).unwrap_or_else(|| by.location()))
        });
    } else {
        let flags = WrittenFlags::of_patch(by);
        let patch = MergePatch { written: by, value: patch, merger: Merger::KrmPatch };
        patch.add_writes(&mut writes, result);
        traced.advance(after.cloned(), &writes, &|change| {
            let flag = change.new.and_then(|_| flags.line_for(change, result));
            Cause::at(flag.unwrap_or_else(|| patch.line_near(change.path)))
        });
    }
}
