//! Writes fixes into the texts of the files that their patches are in.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde_json::Value;
use similar::{DiffTag, TextDiff};

use super::judge::Fix;
use crate::krm::Input;
use crate::yaml::{Dialect, Edit, NodeId, comments};

/// The old and the new text of each file, by its real path.
pub(super) type Texts = BTreeMap<PathBuf, [String; 2]>;

/// Nothing if one cannot be changed without losing its layout.
pub(super) fn texts_with(fixes: &[&Fix]) -> Option<Texts> {
    let mut by_file: BTreeMap<&PathBuf, HashMap<Option<NodeId>, Vec<&Fix>>> = BTreeMap::new();
    for fix in fixes {
        let holder = fix.home.holder.as_ref().map(|holder| holder.node().id());
        by_file.entry(&fix.home.file).or_default().entry(holder).or_default().push(fix);
    }
    by_file.into_iter().map(|(file, patches)| Some((file.clone(), file_with(&patches)?))).collect()
}

/// A file is one patch, or holds inline ones.
fn file_with(patches: &HashMap<Option<NodeId>, Vec<&Fix>>) -> Option<[String; 2]> {
    let any = patches.values().flatten().next()?;
    let file = any.home.holder.as_ref().unwrap_or(&any.document).input();
    let (old, mut strings) = (file.source().text().to_owned(), HashMap::new());
    for (holder, fixes) in patches {
        let text = patch_with(fixes)?;
        let Some(holder) = holder else { return Some([old, text]) };
        strings.insert(*holder, Value::from(text));
    }
    Some([old, spliced(file, &strings, Dialect::Kubectl)?])
}

fn patch_with(fixes: &[&Fix]) -> Option<String> {
    let mut documents = HashMap::new();
    for Fix { document, mend, .. } in fixes {
        let written = document.node().to_value(Dialect::Kustomize).ok()?;
        let patch = documents.entry(document.node().id()).or_insert(written);
        mend.repairs.iter().for_each(|repair| repair.apply(patch));
    }
    let input = fixes.first()?.document.input();
    with_lost_comments(input.source().text(), spliced(input, &documents, Dialect::Kustomize)?)
}

fn spliced(input: &Input, values: &HashMap<NodeId, Value>, dialect: Dialect) -> Option<String> {
    let edits: Vec<_> = values.iter().map(|(node, value)| (*node, Edit::Replace(value))).collect();
    let rewritten = input.source().rewrite(&edits, dialect).ok()?;
    rewritten.emitted_afresh.is_empty().then_some(rewritten.text)
}

/// A comment on a line that went goes above the line that now stands in its place.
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
