//! Writes fixes into the texts of the files that their patches are in.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde_json::Value;
use similar::{DiffTag, TextDiff};

use super::fault::PatchFix;
use crate::krm::Input;
use crate::kustomize::ChangeSet;
use crate::yaml::{Dialect, Edit, NodeId, comments};

/// `None` if a file cannot be changed without losing its layout.
pub(super) fn changes_for(fixes: &[&PatchFix]) -> Option<ChangeSet> {
    let mut by_file: BTreeMap<&PathBuf, Vec<&PatchFix>> = BTreeMap::new();
    for fix in fixes {
        by_file.entry(&fix.source.file).or_default().push(fix);
    }
    let mut changes = ChangeSet::default();
    for (path, fixes) in by_file {
        let (file, new) = match &fixes[0].source.inline {
            Some(inline) => (inline.input(), with_inline_patches_fixed(inline.input(), &fixes)?),
            None => (fixes[0].document.input(), fixed_patch(&fixes)?),
        };
        changes.replace(path, file.source().text(), &new);
    }
    Some(changes)
}

fn with_inline_patches_fixed(file: &Input, fixes: &[&PatchFix]) -> Option<String> {
    let mut by_string: HashMap<NodeId, Vec<&PatchFix>> = HashMap::new();
    for fix in fixes {
        by_string.entry(fix.source.inline.as_ref()?.node().id()).or_default().push(fix);
    }
    let strings = by_string.into_iter().map(|(string, fixes)| Some((string, fixed_patch(&fixes)?.into())));
    spliced(file, &strings.collect::<Option<_>>()?, Dialect::Kubectl)
}

/// The new text of the one patch that these fixes are for.
fn fixed_patch(fixes: &[&PatchFix]) -> Option<String> {
    let mut documents = HashMap::new();
    for PatchFix { document, fix, .. } in fixes {
        let written = document.node().to_value(Dialect::Kustomize).ok()?;
        let patch = documents.entry(document.node().id()).or_insert(written);
        fix.edits.iter().for_each(|edit| edit.apply(patch));
    }
    let input = fixes.first()?.document.input();
    with_lost_comments(input.source().text(), spliced(input, &documents, Dialect::Kustomize)?)
}

fn spliced(input: &Input, values: &HashMap<NodeId, Value>, dialect: Dialect) -> Option<String> {
    let edits: Vec<_> = values.iter().map(|(node, value)| (*node, Edit::Replace(value))).collect();
    let rewritten = input.source().rewrite(&edits, dialect).ok()?;
    rewritten.emitted_afresh.is_empty().then_some(rewritten.text)
}

/// Keeps the comment of a removed line, by putting it above the line that takes its place.
fn with_lost_comments(old: &str, new: String) -> Option<String> {
    let lost = comments::lost(old, &new).ok()?;
    if lost.is_empty() {
        return Some(new);
    }
    let (difference, last) = (TextDiff::from_lines(old, &new), new.lines().count());
    let mut above: HashMap<usize, Vec<String>> = HashMap::new();
    for comment in lost {
        let hunk = difference.ops().iter().find(|hunk| hunk.old_range().contains(&(comment.subject - 1)));
        let line = hunk.map_or(last, |hunk| {
            let is_kept = hunk.tag() == DiffTag::Equal;
            hunk.new_range().start + if is_kept { comment.subject - hunk.old_range().start } else { 1 }
        });
        above.entry(line.min(last)).or_default().push(comment.text);
    }
    comments::insert(&new, &above.iter().map(|(line, texts)| (*line, texts.as_slice())).collect()).ok()
}
