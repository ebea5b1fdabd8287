//! Findings as people read them: a first line, the source line with the place marked, and the remedies.

use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::secret_files::SecretFiles;
use crate::diagnostics::{Escaped, Finding, Severity, SourceLine};

/// Of a longer line, this many characters are shown before the marked place, in it, and after it.
const CHARACTERS_AROUND: usize = 60;
const CUT: &str = "...";

/// An empty line follows each finding that has several lines, but for the last.
pub(super) fn of_findings<'a>(findings: impl IntoIterator<Item = &'a Finding>, is_coloured: bool) -> String {
    let mut secret_files = SecretFiles::default();
    let (mut text, mut needs_gap) = (String::new(), false);
    for finding in findings {
        let is_secret_file = finding.location.as_ref().is_some_and(|place| secret_files.contains(&place.file));
        let body = body(finding, finding.source_line().filter(|_| !is_secret_file), is_coloured);
        if needs_gap {
            text.push('\n');
        }
        needs_gap = !body.is_empty();
        text += &first_line(finding, is_coloured);
        text += &body;
    }
    text
}

fn first_line(finding: &Finding, is_coloured: bool) -> String {
    let colour = match finding.severity {
        Severity::Warning => AnsiColor::Yellow,
        Severity::Advice | Severity::Info => AnsiColor::BrightBlue,
        _ => AnsiColor::BrightRed,
    };
    let [severity, bold] =
        if is_coloured { [colour.on_default().bold(), Style::new().bold()] } else { [Style::new(); 2] };
    format!("{severity}{}{severity:#}{bold}: {}{bold:#}\n", finding.severity.name(), finding.headline())
}

fn body(finding: &Finding, source: Option<SourceLine<'_>>, is_coloured: bool) -> String {
    let escaped = |text: &str| Escaped(text).to_string();
    let mut label = finding.message.label_text().map(escaped);
    let mut group = Group::with_level(match finding.severity {
        Severity::Warning => Level::WARNING,
        Severity::Advice | Severity::Info => Level::INFO,
        _ => Level::ERROR,
    });
    if let Some((source, number)) = source.zip(finding.location.as_ref().and_then(|place| place.line)) {
        let (line, marked) = shortened(&source);
        let mark = AnnotationKind::Primary.span(marked).label(label.take());
        group = group.element(Snippet::source(line).line_start(number).annotation(mark));
    }
    // Without a source line, the label is the first note.
    let notes = label.into_iter().chain(finding.message.notes().iter().map(|note| escaped(note)));
    group = group.elements(notes.map(|note| Level::NOTE.message(note)));
    group = group.elements(finding.helps().map(|help| Level::HELP.message(escaped(&help))));
    if group.is_empty() {
        return String::new();
    }
    let renderer = if is_coloured { Renderer::styled() } else { Renderer::plain() };
    // The line is short already, and the renderer is not to cut it again.
    renderer.term_width(usize::from(u16::MAX)).render(&[group]) + "\n"
}

/// The line and its marked bytes, cut to a readable length and with nothing in it that steers a terminal.
fn shortened(&SourceLine { indent, text, ref marked }: &SourceLine<'_>) -> (String, Range<usize>) {
    let part = |range| text.get(range).unwrap_or_default();
    let (before, rest) = (part(0..marked.start), part(marked.start..text.len()));
    let start_of_last = |text: &str, count| text.char_indices().rev().nth(count).map(|(start, _)| start);
    let end_of_first = |text: &str, count| text.char_indices().nth(count).map(|(end, _)| end);

    let mut line = match start_of_last(before, CHARACTERS_AROUND) {
        Some(start) => format!("{CUT}{}", Escaped(&before[start..])),
        None => format!("{}{}", " ".repeat(indent.min(CHARACTERS_AROUND)), Escaped(before)),
    };
    let end = end_of_first(rest, 2 * CHARACTERS_AROUND);
    let rest = &rest[..end.unwrap_or(rest.len())];
    let (inside, after) = rest.split_at_checked(marked.len()).unwrap_or((rest, ""));

    let mark_start = line.len();
    line += &Escaped(inside).to_string();
    let mark_end = line.len();
    line += &format!("{}{}", Escaped(after), if end.is_some() { CUT } else { "" });
    (line, mark_start..mark_end)
}
