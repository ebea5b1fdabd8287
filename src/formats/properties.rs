//! Java's properties: one flat map, with escapes and lines that go on after a backslash.
//!
//! Spring splits such a file into documents at `#---`. The later ones usually hold for one profile only.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use serde_json::Value;

use super::error::USE_TEXT;
use super::lines::{LineText, Splice};
use super::{Error, scalars};
use crate::diagnostics::Message;

const NAME: &str = "properties";
const BLANKS: [char; 3] = [' ', '\t', '\u{c}'];

struct Property {
    key: String,
    value: String,
    lines: Range<usize>,
    /// What stands between the key and the value.
    separator: Range<usize>,
    /// Where the value's text ends.
    end: usize,
}

/// The start of each line that begins another of Spring's documents.
fn document_starts(lines: &LineText) -> Vec<usize> {
    lines.iter().filter(|(_, line)| matches!(line.trim_end(), "#---" | "!---")).map(|(start, _)| start).collect()
}

fn document_of(property: &Property, starts: &[usize]) -> usize {
    starts.partition_point(|start| *start < property.lines.start)
}

/// The property that gives each key its value: the last one in the first document that has the key.
fn by_key<'p>(properties: &'p [Property], starts: &[usize]) -> HashMap<&'p str, &'p Property> {
    let mut found: HashMap<&str, &Property> = HashMap::new();
    for property in properties {
        let earlier = found.entry(&property.key).or_insert(property);
        if document_of(earlier, starts) == document_of(property, starts) {
            *earlier = property;
        }
    }
    found
}

pub(super) fn read(text: &str) -> Result<Value, Error> {
    let lines = LineText::new(text);
    let properties = parse(&lines)?;
    let by_key = by_key(&properties, &document_starts(&lines));
    Ok(properties.iter().map(|property| (&property.key, by_key[property.key.as_str()].value.as_str())).collect())
}

fn parse(lines: &LineText) -> Result<Vec<Property>, Error> {
    let mut properties = Vec::new();
    let mut rest = lines.iter();
    while let Some((start, line)) = rest.next() {
        let unreadable = |cause: &str| Error::unreadable(lines.number(start), NAME, cause);
        let is_comment = line.trim_start_matches(BLANKS).chars().next().is_none_or(|first| "#!".contains(first));
        let (characters, end) =
            if is_comment { (Vec::new(), start + line.len()) } else { join((start, line), &mut rest) };
        if lines.slice(start..end).replace("\r\n", "").contains('\r') {
            return Err(unreadable("it ends in a carriage return alone"));
        }
        if !characters.is_empty() {
            let property = split(&characters, start..lines.next_line(end), end);
            properties
                .push(property.ok_or_else(|| unreadable("a \\u is not followed by the four digits of a character"))?);
        }
    }
    Ok(properties)
}

/// Joins a line and its continuation lines. Returns each character with its offset, and the end of the last line.
fn join<'a>(first: (usize, &'a str), rest: &mut impl Iterator<Item = (usize, &'a str)>) -> (Vec<(usize, char)>, usize) {
    let (mut characters, mut next) = (Vec::new(), first);
    loop {
        let (start, line) = next;
        let (content, end) = (line.trim_start_matches(BLANKS), start + line.len());
        characters.extend(content.char_indices().map(|(at, character)| (end - content.len() + at, character)));
        if content.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0 {
            return (characters, end);
        }
        characters.pop();
        let Some(following) = rest.next() else { return (characters, end) };
        next = following;
    }
}

fn split(characters: &[(usize, char)], lines: Range<usize>, end: usize) -> Option<Property> {
    let character = |index: usize| characters.get(index).map(|(_, character)| *character);
    let past_blanks = |from: usize| (from..).find(|&index| character(index).is_none_or(|it| !BLANKS.contains(&it)));
    let mut key_end = 0;
    while let Some(next) = character(key_end).filter(|it| !BLANKS.contains(it) && !"=:".contains(*it)) {
        key_end += if next == '\\' { 2 } else { 1 };
    }
    let sign = past_blanks(key_end)?;
    let value_start = if matches!(character(sign), Some('=' | ':')) { past_blanks(sign + 1)? } else { sign };
    let place = |index: usize| characters.get(index).map_or(end, |(at, _)| *at);
    let (key, value) = (unescape(characters.get(..key_end)?)?, unescape(characters.get(value_start..)?)?);
    Some(Property { key, value, lines, separator: place(key_end)..place(value_start), end })
}

fn unescape(characters: &[(usize, char)]) -> Option<String> {
    let mut units = Vec::new();
    let mut rest = characters.iter().map(|(_, character)| *character);
    while let Some(first) = rest.next() {
        let meant = match if first == '\\' { rest.next() } else { None } {
            None => first,
            Some('u') => {
                let digits = (0..4).map(|_| rest.next().filter(char::is_ascii_hexdigit)).collect::<Option<String>>()?;
                units.push(u16::from_str_radix(&digits, 16).ok()?);
                continue;
            }
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('f') => '\u{c}',
            Some(other) => other,
        };
        units.extend_from_slice(meant.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16(&units).ok()
}

pub(super) fn write(text: &str, wanted: &Value) -> Result<String, Error> {
    let (lines, fields) = (LineText::new(text), scalars::root(wanted, NAME)?);
    let properties = parse(&lines)?;
    let starts = document_starts(&lines);
    let by_key = by_key(&properties, &starts);
    let is_overridden = |key: &str, first: &Property| {
        !starts.is_empty() && properties.iter().any(|other| other.key == key && other.lines.start > first.lines.start)
    };
    let is_for_a_profile = |property: &Property| {
        document_of(property, &starts) == 0 && property.key.starts_with("spring.config.activate.")
    };
    let refusal = |key: &str, text: &str| Error::new(Message::new(text, USE_TEXT)).under_key(key);
    let separator_of = |property: &Property| {
        Some(lines.slice(property.separator.clone())).filter(|it| !it.is_empty() && !it.contains('\n'))
    };
    let usual_separator =
        properties.iter().rev().filter_map(separator_of).find(|it| it.contains(['=', ':'])).unwrap_or("=");
    let escaper = Escaper { is_ascii_only: text.is_ascii() && text.contains("\\u") };

    let end_of_first_document = starts.first().map_or(lines.text.len(), |start| lines.above(*start, str::is_empty));
    let removed = properties.iter().filter(|property| !fields.contains_key(&property.key));
    let mut splices: Vec<_> = removed.map(|property| Splice::remove(property.lines.clone())).collect();
    for (key, value) in fields {
        let value = scalars::flat_text(value, NAME, "write the whole key, as in `pool.size: 8`")
            .map_err(|error| error.under_key(key))?;
        match by_key.get(key.as_str()) {
            Some(property) if property.value == value => {}
            Some(property) if is_overridden(key, property) => {
                return Err(refusal(key, "the key is in several of the documents that `#---` sets apart"));
            }
            None if !starts.is_empty() && properties.iter().any(is_for_a_profile) => {
                return Err(refusal(key, "the key is new, and the first document before `#---` does not always hold"));
            }
            Some(property) => {
                let separator = separator_of(property).unwrap_or(usual_separator);
                let range = property.separator.start..property.end;
                splices.push(Splice { range, text: escaper.value(separator, value) });
            }
            None => {
                let line = [&escaper.key(key), &escaper.value(usual_separator, value), lines.line_break].concat();
                splices.push(Splice::insert(end_of_first_document, line));
            }
        }
    }
    let written = lines.spliced(splices);
    if read(&written).as_ref() == Ok(wanted) { Ok(written) } else { Err(Error::reads_back_otherwise()) }
}

struct Escaper {
    /// A text that escapes all but ASCII is likely read as Latin-1, as Java did before it took UTF-8.
    is_ascii_only: bool,
}

impl Escaper {
    fn key(&self, key: &str) -> String {
        self.escape(key, |position, character| " =:".contains(character) || (position == 0 && "#!".contains(character)))
    }

    /// The separator and the value.
    fn value(&self, separator: &str, value: &str) -> String {
        let taken_for_separator = if separator.contains(['=', ':']) { " " } else { " =:" };
        let is_special = |position, character| position == 0 && taken_for_separator.contains(character);
        format!("{separator}{}", self.escape(value, is_special))
    }

    fn escape(&self, text: &str, is_special: impl Fn(usize, char) -> bool) -> String {
        let mut escaped = String::new();
        for (position, character) in text.char_indices() {
            match character {
                '\t' => escaped.push_str("\\t"),
                '\n' => escaped.push_str("\\n"),
                '\r' => escaped.push_str("\\r"),
                _ if character == '\\' || is_special(position, character) => escaped.extend(['\\', character]),
                _ if character.is_control()
                    || character == '\u{feff}'
                    || (self.is_ascii_only && !character.is_ascii()) =>
                {
                    character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(escaped, "\\u{unit:04x}"));
                }
                _ => escaped.push(character),
            }
        }
        escaped
    }
}
