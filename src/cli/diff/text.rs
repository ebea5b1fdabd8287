//! `diff` for a terminal: each change under its deployments and resources, with its line in the margin.

use anstyle::{AnsiColor, Style};

use super::lines::{self, ADDED, OLD_LINE, REMOVED, SignedLine};
use crate::cli::margin::{self, Row};
use crate::diff::{Change, Section};

/// Each section has a margin as wide as its own files need.
pub(super) fn draw(summary: &str, sections: &[Section<'_>], is_coloured: bool) -> String {
    let mut text = margin::draw(&[Row::heading(summary)], is_coloured);
    for section in sections {
        let mut rows = vec![Row::heading(""), Row::heading(section.deployments.join(", "))];
        for (resources, changes) in &section.by_resources {
            rows.push(Row::unmarked(lines::heading(resources)).styled(Style::new().bold()));
            rows.extend(changes.iter().flat_map(|change| rows_of(change)));
        }
        text += &margin::draw(&rows, is_coloured);
    }
    text
}

fn rows_of(change: &Change) -> impl Iterator<Item = Row> {
    lines::of(change).into_iter().enumerate().map(|(position, SignedLine { sign, text })| {
        let text = format!("{sign} {text}");
        let row = match &change.cause {
            _ if position > 0 => Row::unmarked(text),
            Some(cause) if cause.is_old => Row::at(Some(cause.location.clone()), format!("{text}  # {OLD_LINE}")),
            cause => Row::at(cause.as_ref().map(|cause| cause.location.clone()), text),
        };
        row.styled(match sign {
            ADDED => AnsiColor::Green.on_default(),
            REMOVED => AnsiColor::Red.on_default(),
            _ => Style::new(),
        })
    })
}
