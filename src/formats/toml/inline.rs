//! The text of what stands after an `=`: a scalar, an array or an inline table.

use std::ops::Range;

use serde_json::{Map, Value};
use toml_edit::{Array, InlineTable};

use super::pairing::pair;
use crate::formats::lines::{BLANKS, LineText};
use crate::value::spelled;

pub(super) fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_bare { name.to_owned() } else { basic_string(name) }
}

/// TOML has JSON's escapes, and needs one more.
fn basic_string(text: &str) -> String {
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

pub(super) fn fresh(value: &Value) -> String {
    match value {
        Value::String(text) => spelled::bare_text(value).map_or_else(|| basic_string(text), str::to_owned),
        Value::Array(list) => format!("[{}]", list.iter().map(fresh).collect::<Vec<_>>().join(", ")),
        Value::Object(map) if !map.is_empty() => {
            format!("{{ {} }}", map.iter().map(fresh_field).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

fn fresh_field((name, value): (&String, &Value)) -> String {
    format!("{} = {}", key(name), fresh(value))
}

/// The text of `wanted` in the place of `node`, whose value is `old`.
pub(super) fn changed(lines: &LineText, node: &toml_edit::Value, old: &Value, wanted: &Value) -> String {
    let written = lines.slice(node.span().unwrap_or_default());
    let kept = match (node, wanted) {
        _ if old == wanted => Some(written.to_owned()),
        (toml_edit::Value::Array(array), Value::Array(wanted)) => changed_array(lines, array, old, wanted),
        (toml_edit::Value::InlineTable(table), Value::Object(wanted)) => changed_table(lines, table, old, wanted),
        (_, Value::String(text)) if spelled::bare_text(wanted).is_none() => {
            string_like(written, text, lines.line_break)
        }
        _ => None,
    };
    kept.unwrap_or_else(|| fresh(wanted))
}

/// The string in the quotes of the old one, if they can hold it without escapes.
fn string_like(old: &str, text: &str, line_break: &str) -> Option<String> {
    let quotes = ["'''", "\"\"\"", "'"].into_iter().find(|quotes| old.starts_with(quotes))?;
    let needs_escape = |character: char| match character {
        '\n' => quotes == "'" || line_break != "\n",
        '\\' => quotes.starts_with('"'),
        _ => character.is_control() || quotes.starts_with(character),
    };
    // A line break right after three quotes is no part of the string.
    let opening_break = if text.contains('\n') { "\n" } else { "" };
    (!text.contains(needs_escape)).then(|| [quotes, opening_break, text, quotes].concat())
}

fn changed_array(lines: &LineText, array: &Array, old: &Value, wanted: &[Value]) -> Option<String> {
    let members = wanted.iter().zip(pair(old.as_array()?, wanted)).map(|(value, place)| {
        let text = place.and_then(|place| Some(changed(lines, array.get(place)?, &old[place], value)));
        Member { place, text: text.unwrap_or_else(|| fresh(value)) }
    });
    let spans: Vec<_> = array.iter().map(toml_edit::Value::span).collect::<Option<_>>()?;
    rebuild(lines, array.span()?, &spans, members.collect())
}

/// A table with dotted keys is written afresh, as its values do not stand one after another.
fn changed_table(lines: &LineText, table: &InlineTable, old: &Value, wanted: &Map<String, Value>) -> Option<String> {
    let (mut spans, mut members) = (Vec::new(), Vec::new());
    for (place, (name, node)) in table.iter().enumerate() {
        if node.as_inline_table().is_some_and(InlineTable::is_dotted) {
            return None;
        }
        let (start, value) = (table.key(name)?.span()?.start, node.span()?);
        spans.push(start..value.end);
        if let Some(wanted) = wanted.get(name) {
            let text = [lines.slice(start..value.start), &changed(lines, node, &old[name], wanted)].concat();
            members.push(Member { place: Some(place), text });
        }
    }
    let added = wanted.iter().filter(|(name, _)| !table.contains_key(name));
    members.extend(added.map(|field| Member { place: None, text: fresh_field(field) }));
    rebuild(lines, table.span()?, &spans, members)
}

/// An element or field, and the position of the one that it continues.
struct Member {
    place: Option<usize>,
    text: String,
}

/// The white space, comma and comments around an old element or field.
struct Trivia<'a> {
    /// Blanks, line breaks and the comments above it.
    before: &'a str,
    /// From it to its comma, if it has one.
    to_comma: Option<&'a str>,
    /// The comment beside it, with the blanks before that.
    comment: &'a str,
}

/// The text between a pair of brackets, with each member that stays among its own comments and spacing.
fn rebuild(lines: &LineText, whole: Range<usize>, spans: &[Range<usize>], members: Vec<Member>) -> Option<String> {
    let comment_at = |at: usize| {
        let rest = lines.slice(at..lines.next_line(at).min(whole.end)).trim_end_matches(['\r', '\n']);
        if rest.trim_start_matches(BLANKS).starts_with('#') { rest } else { "" }
    };
    let mut last_comment = comment_at(whole.start + 1);
    let mut from = whole.start + 1 + last_comment.len();
    let mut out = lines.slice(whole.start..from).to_owned();
    let mut old = Vec::new();
    for span in spans {
        let comma = comma_after(lines, span.end);
        let tail = comma.map_or(span.end, |comma| comma + 1);
        let to_comma = comma.map(|comma| lines.slice(span.end..comma));
        old.push(Trivia { before: lines.slice(from..span.start), to_comma, comment: comment_at(tail) });
        from = tail + comment_at(tail).len();
    }
    let (first, last) = old.first().zip(old.last()).filter(|_| !members.is_empty())?;
    let on_own_line =
        |it: &Trivia<'_>| it.before.rsplit_once('\n').map(|(_, margin)| [lines.line_break, margin].concat());
    let first_spacing = on_own_line(first).unwrap_or_else(|| first.before.to_owned());
    let later_spacing = on_own_line(last).unwrap_or_else(|| if old.len() > 1 { last.before } else { " " }.to_owned());

    // Nothing can follow a comment on its line.
    let after_comment = |comment: &str, next: &str| {
        let needs_break = !comment.is_empty() && !next.starts_with(['\r', '\n']);
        [if needs_break { lines.line_break } else { "" }, next].concat()
    };
    let count = members.len();
    for (position, Member { place, text }) in members.into_iter().enumerate() {
        let own = place.and_then(|place| old.get(place));
        let before = match own {
            Some(own) if own.before.contains('#') || (position > 0 && place > Some(0)) => own.before,
            _ if position == 0 => &first_spacing,
            _ => &later_spacing,
        };
        out.extend([after_comment(last_comment, before), text]);
        if position + 1 < count || last.to_comma.is_some() {
            out.extend([own.and_then(|own| own.to_comma).unwrap_or_default(), ","]);
        }
        last_comment = own.map_or("", |own| own.comment);
        out.push_str(last_comment);
    }
    Some(out + &after_comment(last_comment, lines.slice(from..whole.end)))
}

/// The place of the comma that comes next, past blanks, line breaks and comments.
fn comma_after(lines: &LineText, mut at: usize) -> Option<usize> {
    loop {
        at = match lines.text.as_bytes().get(at)? {
            b',' => return Some(at),
            b'#' => lines.next_line(at),
            b' ' | b'\t' | b'\r' | b'\n' => at + 1,
            _ => return None,
        };
    }
}
