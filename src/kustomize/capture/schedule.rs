//! Sorts a layer's entries into as few stages as can be, since each stage costs a capture point.
//!
//! Entries for different resources give the same build in any order. So an entry goes into the first stage after those
//! that it depends on, and there are about as many stages as one resource has patches.

use std::collections::BTreeSet;

use super::entry::StockEntry;
use crate::krm::{Document, Identity, ResourceId, Resources};

/// A target's selectors, each with the map in `metadata` that it reads.
const SELECTORS: [(&str, &str); 2] = [("labelSelector", "labels"), ("annotationSelector", "annotations")];

/// `built` is the finished build, if there is one. It tells what a pattern or a selector stands for.
pub(super) fn stages(entries: Vec<StockEntry>, built: Option<&Resources>) -> Vec<Vec<StockEntry>> {
    let footprints: Vec<_> = entries.iter().map(|entry| Footprint::of(entry, built)).collect();
    let mut levels: Vec<usize> = Vec::new();
    for footprint in &footprints {
        let dependencies = footprints.iter().zip(&levels).filter(|(earlier, _)| earlier.may_meet(footprint));
        levels.push(dependencies.map(|(_, level)| level + 1).max().unwrap_or(0));
    }
    let mut stages: Vec<Vec<StockEntry>> = Vec::new();
    for (entry, level) in entries.into_iter().zip(levels) {
        stages.resize_with(stages.len().max(level + 1), Vec::new);
        stages[level].push(entry);
    }
    stages
}

/// What an entry is for, and what it may change that other entries select by.
struct Footprint {
    /// Those of the finished build that it selects. Empty if a higher layer renamed them.
    selected: BTreeSet<ResourceId>,
    /// The kinds and names of those, or else as they are written. An empty part stands for any.
    patterns: Vec<Identity>,
    may_rename: bool,
    /// For each of `SELECTORS`, whether the entry has it, and whether it may change what that reads.
    has_selector: [bool; 2],
    may_relabel: [bool; 2],
}

impl Footprint {
    fn of(entry: &StockEntry, built: Option<&Resources>) -> Self {
        let (mut selected, mut patterns) = (BTreeSet::new(), Vec::new());
        let written = match (&entry.documents, &entry.target) {
            (None, _) => vec![Identity::default()],
            (Some(_), Some(target)) => vec![target.as_identity()],
            (Some(documents), None) => documents.iter().map(Identity::of_document).collect(),
        };
        if let (Some(built), [_]) = (built, &written[..]) {
            selected.extend(entry.select(built).into_iter().map(|(id, _)| id));
            patterns.extend(selected.iter().map(|id| built[*id].identity().clone()));
        }

        let operations: Vec<Document> = entry.patches().flat_map(|patch| patch.document.elements()).collect();
        let paths = || operations.iter().filter_map(|operation| operation.text(&["path"]));
        let may_change = |map: &str| {
            paths().any(|path| path.starts_with(&format!("/metadata/{map}")))
                || entry.patches().any(|patch| patch.document.get("metadata").is_some_and(|it| it.get(map).is_some()))
        };
        let renames = |path| matches!(path, "" | "/kind" | "/metadata" | "/metadata/name" | "/metadata/namespace");
        Self {
            selected,
            patterns: if patterns.is_empty() { written } else { patterns },
            may_rename: entry.value.get("options").is_some() || paths().any(renames),
            has_selector: SELECTORS.map(|(key, _)| entry.value["target"][key].is_string()),
            may_relabel: SELECTORS.map(|(_, map)| may_change(map)),
        }
    }

    /// Whether what one of two entries selects or does may depend on the other.
    fn may_meet(&self, other: &Self) -> bool {
        let overlaps = if self.selected.is_empty() || other.selected.is_empty() {
            self.patterns.iter().any(|own| other.patterns.iter().any(|other| may_match_one_resource(own, other)))
        } else {
            !self.selected.is_disjoint(&other.selected)
        };
        overlaps || self.may_redirect(other) || other.may_redirect(self)
    }

    fn may_redirect(&self, other: &Self) -> bool {
        self.may_rename || self.may_relabel.iter().zip(other.has_selector).any(|(changes, reads)| *changes && reads)
    }
}

fn may_match_one_resource(one: &Identity, other: &Identity) -> bool {
    let may_be_equal = |one: &str, other: &str| one == other || !is_literal(one) || !is_literal(other);
    // A resource answers to its name with and without the prefixes and suffixes of lower layers.
    let is_within = |inner: &str, outer: &str| format!("-{outer}-").contains(&format!("-{inner}-"));
    let may_be_alias = || is_within(&one.name, &other.name) || is_within(&other.name, &one.name);
    may_be_equal(&one.kind, &other.kind) && (may_be_equal(&one.name, &other.name) || may_be_alias())
}

fn is_literal(pattern: &str) -> bool {
    !pattern.is_empty() && pattern.chars().all(|character| character.is_alphanumeric() || "-.:".contains(character))
}
