//! `diff` as a comment on a pull request.
//!
//! Whatever comes from the repository stands in a fenced block or is escaped, so that it can neither format nor mention.

use std::fmt::Write;

use super::lines::{self, OLD_LINE, SignedLine};
use crate::cli::formats;
use crate::diagnostics::{Escaped, Finding, counted, listed};
use crate::diff::{Change, Section};

/// GitHub's limit for a comment. It counts characters, of which a text never has more than bytes.
const MOST_BYTES: usize = 65_536;
/// Kept free for the last sentence.
const CLOSING_BYTES: usize = 200;
const MOST_FINDINGS: usize = 20;
const MOST_LINE_CHARACTERS: usize = 300;
/// When sections must be cut, each that is shown at all has this much room.
const LEAST_SECTION_BYTES: usize = 4000;

pub(super) fn comment(summary: &str, findings: &[Finding], sections: &[Section<'_>]) -> String {
    let mut comment = format!("**{summary}**\n");
    if !findings.is_empty() {
        let shown = findings.iter().take(MOST_FINDINGS).map(|it| plain_line(formats::line(it).trim_end()));
        let more = findings
            .len()
            .checked_sub(MOST_FINDINGS)
            .filter(|more| *more > 0)
            .map(|more| format!("... and {more} more\n"));
        comment += &format!("\n{}", fenced("text", &shown.chain(more).collect::<String>()));
    }

    let room = (MOST_BYTES - CLOSING_BYTES).saturating_sub(comment.len());
    let share = fair_share(sections.iter().map(|section| folded(section, usize::MAX).0.len()).collect(), room);
    let mut left_out = 0;
    for section in sections {
        let (text, shown) = folded(section, share.max(LEAST_SECTION_BYTES));
        let fits = comment.len() + text.len() <= MOST_BYTES - CLOSING_BYTES;
        left_out += section.change_count() - if fits { shown } else { 0 };
        comment.extend(fits.then_some(text));
    }
    if left_out > 0 {
        let changes = counted(left_out, "change");
        comment +=
            &format!("\nThis comment was cut to fit, and leaves out {changes}. `krm-patch diff` shows them all.\n");
    }
    comment
}

/// The most that any section may take, so that the small ones are whole and the large ones are cut alike.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (position, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - position);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

/// A section of about `most_bytes` at most, and how many of its changes that shows.
fn folded(section: &Section<'_>, most_bytes: usize) -> (String, usize) {
    let names = listed(section.deployments.iter().map(|name| format!("<code>{}</code>", as_html(name))));
    let start = format!("\n<details><summary>{names}: {}</summary>\n\n", counted(section.change_count(), "change"));
    let (mut body, mut shown) = (String::new(), 0);
    'resources: for (resources, changes) in &section.by_resources {
        let mut heading = Some(plain_line(&format!("@@ {} @@", lines::heading(resources))));
        for change in changes {
            let text = heading.take().unwrap_or_default() + &text_of(change);
            if start.len() + body.len() + text.len() + CLOSING_BYTES > most_bytes {
                body += &format!("  ... and {}\n", counted(section.change_count() - shown, "more change"));
                break 'resources;
            }
            body += &text;
            shown += 1;
        }
    }
    (format!("{start}{}\n</details>\n", fenced("diff", &body)), shown)
}

fn text_of(change: &Change) -> String {
    let mut cause = change.cause.as_ref().map(|cause| {
        if cause.is_old { format!("  # {} ({OLD_LINE})", cause.location) } else { format!("  # {}", cause.location) }
    });
    let line = |SignedLine { sign, text }| {
        let line = plain_line(&format!("{sign} {text}"));
        format!("{}{}\n", line.trim_end_matches('\n'), Escaped(&cause.take().unwrap_or_default()))
    };
    lines::of(change).into_iter().map(line).collect()
}

/// Without control characters, cut if it is long, and with a line break at its end.
fn plain_line(text: &str) -> String {
    let mut line = Escaped(text).to_string();
    if let Some((end, _)) = line.char_indices().nth(MOST_LINE_CHARACTERS) {
        line.replace_range(end.., "... (cut)");
    }
    line + "\n"
}

/// The fence is longer than any run of backticks in the block.
fn fenced(language: &str, lines: &str) -> String {
    let longest_run = lines.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{lines}{fence}\n")
}

fn as_html(text: &str) -> String {
    Escaped(text).to_string().chars().fold(String::new(), |mut html, character| {
        match character {
            '&' | '<' | '>' | '`' | '*' | '[' | '@' | '\\' => _ = write!(html, "&#{};", u32::from(character)),
            _ => html.push(character),
        }
        html
    })
}
