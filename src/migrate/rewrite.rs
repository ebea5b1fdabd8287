//! Rewrites a kustomization without the patches that move.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::component::MovedPatch;
use crate::diagnostics::{Finding, Lines};
use crate::krm::{Document, Input};
use crate::kustomize::{PATCH_LISTS, spellings};
use crate::value::{FieldPath, Segment};
use crate::yaml::{Dialect, Edit, comments};

pub(super) const COMPONENTS: &str = "components";

/// Takes the patches out and lists the Component last. Each comment stays, or goes to its patch.
pub(super) fn replace_patches_by(
    component: &str,
    root: &Document,
    patches: &mut [MovedPatch],
) -> Result<String, Finding> {
    let input = root.input();
    let blame = |error| input.blame(error);
    let value = value_listing(component, root, patches)?;
    let edits = [(root.node().id(), Edit::Replace(&value))];
    let text = input.source().rewrite(&edits, Dialect::Kubectl).map_err(blame)?.text;

    let owners = owners_by_line(root, patches);
    let mut staying = Vec::new();
    for comment in comments::lost(input.source().text(), &text).map_err(blame)? {
        let owner = owners.range(..=comment.subject).next_back().and_then(|(_, owner)| *owner);
        match owner.and_then(|index| patches.get_mut(index)) {
            Some(patch) => patch.comments.push(comment.text),
            None => staying.push(comment.text),
        }
    }

    let rewritten = Input::parse(input.name(), text.clone(), Lines::OWN)?.documents().next();
    let line = rewritten.map_or(1, |root| key_line(&root, components_key(&root)));
    comments::insert(&text, &HashMap::from([(line, staying.as_slice())])).map_err(blame)
}

/// The index of the patch that starts on a line, and none where a patch that stays or a key of the kustomization does.
fn owners_by_line(root: &Document, patches: &[MovedPatch]) -> BTreeMap<usize, Option<usize>> {
    let starts = patches.iter().enumerate().map(|(index, patch)| (patch.written.node().line(), Some(index)));
    let keys = root.node().entries().map(|(key, _)| (key_line(root, key), None));
    let all_entries = patch_lists(root).flat_map(|(_, entries)| entries).map(|entry| (entry.node().line(), None));
    all_entries.chain(starts).chain(keys).chain([(comments::END, None)]).collect()
}

fn key_line(map: &Document, spelled: &str) -> usize {
    map.node().line_of(&FieldPath(vec![Segment::key(spelled)]))
}

fn components_key(root: &Document) -> &str {
    spellings(root, COMPONENTS).last().unwrap_or(COMPONENTS)
}

/// Each list of patches under its key as spelled.
fn patch_lists(root: &Document) -> impl Iterator<Item = (&str, Vec<Document>)> {
    PATCH_LISTS.iter().flat_map(|(key, _)| spellings(root, key)).map(|key| (key, root.elements_of(key)))
}

fn value_listing(component: &str, root: &Document, moved: &[MovedPatch]) -> Result<Value, Finding> {
    let mut value = root.value()?;
    if let Value::Object(fields) = &mut value {
        for (key, mut entries) in patch_lists(root) {
            entries.retain(|entry| moved.iter().all(|patch| patch.written.node().id() != entry.node().id()));
            if entries.is_empty() {
                fields.shift_remove(key);
            } else {
                fields.insert(key.to_owned(), entries.iter().map(Document::value).collect::<Result<_, _>>()?);
            }
        }
        match fields.entry(components_key(root)).or_insert(Value::Null) {
            Value::Array(listed) => listed.push(component.into()),
            absent => *absent = json!([component]),
        }
    }
    Ok(value)
}
