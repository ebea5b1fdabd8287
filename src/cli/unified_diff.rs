//! Unified diffs of manifests, without the values of Secrets.

use std::io::IsTerminal;
use std::ops::Range;

use anyhow::Result;
use similar::{Algorithm, DiffTag};

use super::hunks::Hunks;
use super::terminal;
use crate::diagnostics::Lines;
use crate::krm::{Identity, Input, secrets};

pub(super) fn of_text(name: &str, old: &str, new: &str) -> Result<String> {
    of_input(&Input::parse(name, old.to_owned(), Lines::OWN)?, new)
}

pub(super) fn of_input(old: &Input, new: &str) -> Result<String> {
    let hunks = match masked_by_documents(old, new) {
        Some(hunks) => hunks,
        None => {
            let mut hunks = Hunks::default();
            push_masked(&mut hunks, old, new)?;
            hunks
        }
    };
    let (name, hunks) = (old.name(), hunks.into_text());
    Ok(if hunks.is_empty() { hunks } else { format!("--- {name}\n+++ {name}\n{hunks}") })
}

/// To mask a large file whole takes many times its size. Gives nothing unless there may be a Secret, and the documents
/// can each be parsed alone.
fn masked_by_documents(old: &Input, new: &str) -> Option<Hunks> {
    if !secrets::may_be_among(old, new) {
        return None;
    }
    let (old_documents, new_documents) = (documents(old.source().text()), documents(new));
    if old_documents.len() == 1 {
        return None;
    }
    let mut hunks = Hunks::default();
    for [before, after] in counterparts(&old_documents, &new_documents)? {
        let before = Input::parse(old.name(), old_documents[before].concat(), Lines::OWN).ok()?;
        push_masked(&mut hunks, &before, &new_documents[after].concat()).ok()?;
    }
    Some(hunks)
}

/// The ranges of old and new documents that belong together, in order. Most hold one document.
fn counterparts(old: &[&str], new: &[&str]) -> Option<Vec<[Range<usize>; 2]>> {
    let kept: Vec<(usize, usize)> = if old.len() == new.len() {
        (0..old.len()).map(|place| (place, place)).collect()
    } else {
        let operations = similar::capture_diff_slices(Algorithm::Patience, &identities(old)?, &identities(new)?);
        let equal = operations.iter().filter(|operation| operation.tag() == DiffTag::Equal);
        equal.flat_map(|operation| operation.old_range().zip(operation.new_range())).collect()
    };
    // A document that comes or goes stays with both its neighbours, as they may take over its comments.
    let cuts = kept.array_windows().filter(|[above, below]| *below == (above.0 + 1, above.1 + 1)).map(|pair| pair[1]);
    let cuts: Vec<_> = [(0, 0)].into_iter().chain(cuts).chain([(old.len(), new.len())]).collect();
    Some(cuts.array_windows().map(|[start, end]| [start.0..end.0, start.1..end.1]).collect())
}

fn identities(documents: &[&str]) -> Option<Vec<Option<Identity>>> {
    let identity = |text: &&str| {
        let input = Input::parse("", (*text).to_owned(), Lines::OWN).ok()?;
        Some(input.documents().next().map(|document| Identity::of_document(&document)))
    };
    documents.iter().map(identity).collect()
}

fn push_masked(hunks: &mut Hunks, old: &Input, new: &str) -> Result<()> {
    match secrets::masked_texts(old, new)? {
        Some([old, new]) => hunks.push(&old, &new),
        None => hunks.push(old.source().text(), new),
    }
    Ok(())
}

/// Cuts a text before `---` lines. A document of comments alone stays with a neighbour, as it may speak of that.
fn documents(text: &str) -> Vec<&str> {
    let (mut cuts, mut at) = (vec![0], 0);
    let (mut marker, mut has_content) = (None, false);
    for line in text.split_inclusive('\n') {
        let after_marker =
            line.strip_prefix("---").filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\r', '\n']));
        marker = after_marker.map(|_| at).or(marker);
        let content = after_marker.unwrap_or(line).trim_start();
        if !content.is_empty() && !content.starts_with('#') {
            cuts.extend(marker.take().filter(|_| has_content));
            has_content = true;
        }
        at += line.len();
    }
    cuts.push(text.len());
    cuts.array_windows().filter_map(|&[start, end]| text.get(start..end)).collect()
}

/// Coloured on a terminal, unless `NO_COLOR` is set.
pub(super) fn print(diff: &str) -> Result<()> {
    if !std::io::stdout().is_terminal() || std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        return terminal::print(diff);
    }
    let coloured = diff.lines().map(|line| match line.chars().next() {
        Some('-') => format!("\x1b[31m{line}\x1b[0m\n"),
        Some('+') => format!("\x1b[32m{line}\x1b[0m\n"),
        Some('@') => format!("\x1b[36m{line}\x1b[0m\n"),
        _ => format!("{line}\n"),
    });
    terminal::print(&coloured.collect::<String>())
}
