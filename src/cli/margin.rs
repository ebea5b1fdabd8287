//! Rows of text with a file and a line in an aligned margin.

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use crate::diagnostics::{Escaped, Location};
use crate::yaml;

const UNKNOWN: &str = "(not known)";
/// The least room between the margin and the text.
const GAP: usize = 3;

pub(super) struct Row {
    margin: Margin,
    text: String,
    style: Style,
}

enum Margin {
    Line(Option<Location>),
    Empty,
    /// The text starts at the left edge.
    Heading,
}

impl Row {
    pub(super) fn heading(text: impl Into<String>) -> Self {
        Self { margin: Margin::Heading, ..Self::unmarked(text) }.styled(Style::new().bold())
    }

    /// Without a location, the margin says that the line is not known.
    pub(super) fn at(location: Option<Location>, text: impl Into<String>) -> Self {
        Self { margin: Margin::Line(location), ..Self::unmarked(text) }
    }

    /// A row with an empty margin.
    pub(super) fn unmarked(text: impl Into<String>) -> Self {
        Self { margin: Margin::Empty, text: text.into(), style: Style::new() }
    }

    /// Sets how the text looks on a terminal.
    pub(super) fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

/// In colour, a file that the row above has too is dimmed.
pub(super) fn draw(rows: &[Row], is_coloured: bool) -> String {
    let paint = |text: &str, style: Style| {
        if is_coloured && !text.is_empty() { format!("{style}{text}{style:#}") } else { text.to_owned() }
    };
    let margins: Vec<_> = rows.iter().map(|row| row.margin.parts()).collect();
    let width_of = |(file, line): &(String, String)| file.chars().count() + line.len();
    let width = margins.iter().map(width_of).max().unwrap_or_default() + GAP;

    let (mut text, mut last_file) = (String::new(), "");
    for (row, margin @ (file, line)) in rows.iter().zip(&margins) {
        // A tab in a text steers nothing, and is part of how the text looks.
        let shown = row.text.split('\t').map(|part| Escaped(part).to_string()).collect::<Vec<_>>().join("\t");
        let shown = paint(shown.trim_end_matches(' '), row.style);
        let file_style = match row.margin {
            Margin::Heading => {
                text += &(shown + "\n");
                last_file = "";
                continue;
            }
            Margin::Line(None) => AnsiColor::Yellow.on_default(),
            _ if file == last_file => Style::new().dimmed(),
            _ => AnsiColor::Cyan.on_default(),
        };
        if !file.is_empty() {
            last_file = file;
        }
        let (file, line) = (paint(file, file_style), paint(line, AnsiColor::Green.on_default()));
        text += format!("{file}{line}{}{shown}", " ".repeat(width - width_of(margin))).trim_end_matches(' ');
        text.push('\n');
    }
    text
}

/// A value for a row. It is spelled as the value of a key, so that the later lines of a long text are indented.
pub(super) fn yaml_text(value: &Value) -> String {
    let entry = yaml::to_text(&json!({"k": value})).ok();
    let spelt = entry.as_deref().and_then(|entry| entry.strip_prefix("k: ")?.strip_suffix('\n'));
    spelt.map_or_else(|| value.to_string(), str::to_owned)
}

impl Margin {
    /// The file, and the line with its colon.
    fn parts(&self) -> (String, String) {
        match self {
            Self::Line(Some(Location { file, line, .. })) => {
                (Escaped(file).to_string(), line.map(|line| format!(":{line}")).unwrap_or_default())
            }
            Self::Line(None) => (UNKNOWN.to_owned(), String::new()),
            Self::Empty | Self::Heading => Default::default(),
        }
    }
}
