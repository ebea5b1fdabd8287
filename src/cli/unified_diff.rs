//! Unified diffs of manifests, without the values of Secrets.

use std::io::IsTerminal;

use anyhow::Result;

use super::hunks::Hunks;
use super::terminal;
use crate::diagnostics::Lines;
use crate::krm::{Input, secrets};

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
/// pair up and can each be parsed alone.
fn masked_by_documents(old: &Input, new: &str) -> Option<Hunks> {
    if !secrets::may_be_among(old, new) {
        return None;
    }
    let (old_documents, new_documents) = (documents(old.source().text()), documents(new));
    if old_documents.len() != new_documents.len() || old_documents.len() == 1 {
        return None;
    }
    let mut hunks = Hunks::default();
    for (before, after) in old_documents.into_iter().zip(new_documents) {
        push_masked(&mut hunks, &Input::parse(old.name(), before.to_owned(), Lines::OWN).ok()?, after).ok()?;
    }
    Some(hunks)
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
