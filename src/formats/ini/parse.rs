//! The lines of INI and `.env` files. Neither has a standard, so this takes what their common readers agree on.

use std::ops::Range;

use crate::formats::Error;
use crate::formats::lines::{BLANKS, LineText};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::formats) enum IniFlavor {
    Ini,
    /// Properties as shells, Docker and dotenv read them: no escapes, and perhaps `export` and quotes.
    Env,
}

impl IniFlavor {
    pub(super) fn name(self) -> &'static str {
        if self == Self::Ini { "INI" } else { "a .env file" }
    }

    pub(super) fn comment_signs(self) -> &'static [char] {
        if self == Self::Ini { &['#', ';'] } else { &['#'] }
    }
}

pub(super) struct IniSection<'a> {
    /// `None` for the keys above the first header.
    pub(super) name: Option<&'a str>,
    /// From its header to its last key.
    pub(super) lines: Range<usize>,
    pub(super) entries: Vec<Assignment<'a>>,
}

pub(super) struct Assignment<'a> {
    pub(super) lines: Range<usize>,
    /// Its indentation, and any `export`.
    pub(super) lead: &'a str,
    pub(super) key: &'a str,
    /// Empty for a key that stands alone.
    pub(super) separator: &'a str,
    /// The value with its quotes and all its lines, but without the comment beside it.
    pub(super) written: Range<usize>,
}

pub(super) fn parse(lines: &LineText, flavor: IniFlavor) -> Result<Vec<IniSection<'_>>, Error> {
    let mut sections = Vec::new();
    let mut section = IniSection { name: None, lines: 0..0, entries: Vec::new() };
    for (start, line) in lines.iter() {
        let unreadable = |cause: &str| Error::unreadable(lines.number(start), flavor.name(), cause);
        let content = line.trim_matches(BLANKS);
        if line.contains('\r') {
            return Err(unreadable("it ends in a carriage return alone"));
        }
        if start < section.lines.end || content.is_empty() || content.starts_with(flavor.comment_signs()) {
            continue;
        }
        let next = lines.next_line(start);
        if let Some(entry) = section
            .entries
            .last_mut()
            .filter(|entry| flavor == IniFlavor::Ini && entry.is_continued_by(lines, start, line))
        {
            (entry.written.end, entry.lines.end) = (start + line.trim_end_matches(BLANKS).len(), next);
            section.lines.end = next;
        } else if flavor == IniFlavor::Ini && content.starts_with('[') {
            let name = header(content).ok_or_else(|| unreadable("a section's header does not end in ]"))?;
            sections.push(std::mem::replace(
                &mut section,
                IniSection { name: Some(name), lines: start..next, entries: Vec::new() },
            ));
        } else {
            let entry =
                Assignment::parse(lines, start, line, flavor).ok_or_else(|| unreadable("it is not key=value"))?;
            section.lines.end = entry.lines.end;
            section.entries.push(entry);
        }
    }
    sections.push(section);
    Ok(sections)
}

fn header(line: &str) -> Option<&str> {
    let ends_header = |at: &usize| {
        let rest = line.get(at + 1..).unwrap_or_default().trim_start_matches(BLANKS);
        rest.is_empty() || rest.starts_with(IniFlavor::Ini.comment_signs())
    };
    let end = line.match_indices(']').map(|(at, _)| at).find(ends_header)?;
    Some(line.get(1..end)?.trim_matches(BLANKS))
}

impl<'a> Assignment<'a> {
    fn parse(lines: &'a LineText, start: usize, line: &'a str, flavor: IniFlavor) -> Option<Self> {
        let mut content = line.trim_start_matches(BLANKS);
        if let Some(exported) = content.strip_prefix("export ").filter(|_| flavor == IniFlavor::Env) {
            content = exported.trim_start_matches(BLANKS);
        }
        let uncommented = content.get(..before_comment(content, flavor))?;
        let sign = separator_sign(uncommented);
        let key = uncommented.get(..sign.unwrap_or(uncommented.len()))?.trim_end_matches(BLANKS);
        let value = match sign {
            Some(sign) if sign + 1 < uncommented.len() || uncommented.len() == content.trim_end().len() => {
                content.get(sign + 1..)?.trim_start_matches(BLANKS)
            }
            // In `key = ; note` the value is empty, but in `colour = #fff` it is not.
            Some(sign) => {
                let rest = content.get(sign + 1..)?;
                let is_note = rest.trim_start_matches(BLANKS).get(1..).is_some_and(|it| it.starts_with(BLANKS));
                if is_note { rest } else { rest.trim_start_matches(BLANKS) }
            }
            None => content.get(key.len()..)?,
        };
        let value_start = start + line.len() - value.len();
        let length = quoted_length(lines, value_start, flavor).unwrap_or_else(|| before_comment(value, flavor));
        let entry = Self {
            lines: start..lines.next_line(value_start + length),
            lead: line.strip_suffix(content)?,
            key,
            separator: content.get(key.len()..content.len() - value.len())?,
            written: value_start..value_start + length,
        };
        (!key.is_empty()).then_some(entry)
    }

    /// Whether the line belongs to this entry's value: after a backslash as for systemd, or indented as for Python.
    /// git and Samba indent their keys, so an indented `key = value` is a key, unless the value above has yet to end.
    fn is_continued_by(&self, lines: &LineText, start: usize, line: &str) -> bool {
        let written = lines.slice(self.written.clone());
        let is_indented = lines.indentation(start).len() > self.lead.len() && !self.separator.is_empty();
        let is_open = written.is_empty() || written.contains('\n');
        let could_stand_alone = separator_sign(line).is_some() || header(line.trim_matches(BLANKS)).is_some();
        (written.ends_with('\\') && start == self.lines.end) || (is_indented && (is_open || !could_stand_alone))
    }

    /// Whether the value starts on the key's own line. Only then is the entry's spacing worth copying.
    pub(super) fn starts_beside_key(&self, lines: &LineText) -> bool {
        lines.slice(self.written.clone()).lines().next().is_some_and(|first| !first.trim().is_empty())
    }

    pub(super) fn value(&self, lines: &LineText) -> String {
        unquoted(lines.slice(self.written.clone())).replace("\r\n", "\n")
    }
}

/// The place of the `=` or `:`. A key may hold a colon that no blank follows, if an `=` comes later.
fn separator_sign(line: &str) -> Option<usize> {
    [line.find('='), line.find(": ")].into_iter().flatten().min().or_else(|| line.find(':'))
}

/// The length of the text before any comment that a blank sets apart, without the blanks.
fn before_comment(text: &str, flavor: IniFlavor) -> usize {
    let mut signs = text.match_indices(flavor.comment_signs()).filter_map(|(at, _)| text.get(..at));
    signs.find(|before| before.ends_with(BLANKS)).unwrap_or(text).trim_end_matches(BLANKS).len()
}

/// Grafana's reader and Python's ConfigObj take these around a value of several lines.
const TRIPLE_QUOTES: [&str; 2] = ["\"\"\"", "'''"];

/// The length of a value that is in quotes as a whole. The quotes may hold several lines.
fn quoted_length(lines: &LineText, start: usize, flavor: IniFlavor) -> Option<usize> {
    let rest = lines.slice(start..lines.text.len());
    let length = match TRIPLE_QUOTES.into_iter().find(|quotes| rest.starts_with(quotes)) {
        Some(quotes) => rest.get(quotes.len()..)?.find(quotes)? + 2 * quotes.len(),
        // In `separator = "`, the quote is the value.
        None if flavor == IniFlavor::Ini && rest.lines().next()?.trim_end() == "\"" => return None,
        None => {
            let quote = rest.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
            let mut is_escaped = false;
            let (end, _) = rest.char_indices().skip(1).find(|&(_, character)| {
                let closes = character == quote && !is_escaped;
                is_escaped = character == '\\' && quote == '"' && !is_escaped;
                closes
            })?;
            end + 1
        }
    };
    let after = lines.slice(start + length..lines.next_line(start + length)).trim();
    (after.is_empty() || after.starts_with(flavor.comment_signs())).then_some(length)
}

pub(super) fn unquoted(written: &str) -> &str {
    let within = |quotes: &str| written.strip_prefix(quotes)?.strip_suffix(quotes).filter(|it| !it.contains(quotes));
    TRIPLE_QUOTES.into_iter().chain(["\"", "'"]).find_map(within).unwrap_or(written)
}
