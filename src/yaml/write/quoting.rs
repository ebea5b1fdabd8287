//! Spells strings and numbers so that readers of YAML 1.1, YAML 1.2 and JSON agree on them.

use std::fmt::Write;

use serde_json::{Number, Value};

use crate::value::spelled;
use crate::yaml::scalar::Meaning;
use crate::yaml::{Dialect, scalar};

/// Whether text stands inside `[ ]` or `{ }`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Block,
    Flow,
}

impl Context {
    pub(super) fn allows_in_plain(self, text: &str) -> bool {
        self == Self::Block || !text.contains([',', '[', ']', '{', '}', ':', '?'])
    }
}

/// Whether only an escape in double quotes can carry this character. Tabs and line feeds count.
fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub(super) fn can_be_plain(text: &str, context: Context) -> bool {
    fits_plain(text, context) && !looks_numeric(text) && scalar::resolve(text, Dialect::Kubectl) == Meaning::String
}

/// Whether the text is one scalar without quotes, of whatever type.
pub(super) fn fits_plain(text: &str, context: Context) -> bool {
    let is_syntax = text.starts_with(|first| "?:,[]{}#&*!|>'\"%@` ".contains(first))
        || ["- ", "---", "..."].iter().any(|start| text.starts_with(start))
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || matches!(text, "=" | "<<" | "-");
    !is_syntax && !text.contains(needs_escape) && context.allows_in_plain(text)
}

/// Whether the value holds a bare scalar that cannot stand inside `[ ]` or `{ }`, such as `${HOST}`.
pub(super) fn needs_block(value: &Value) -> bool {
    match &*spelled::untagged(value) {
        Value::Array(list) => list.iter().any(needs_block),
        Value::Object(map) => map.values().any(needs_block),
        scalar => spelled::bare_text(scalar).is_some_and(|text| text.contains([',', '[', ']', '{', '}'])),
    }
}

/// Wide enough for every reader's numbers, dates and times.
fn looks_numeric(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    let has_radix = matches!(unsigned.as_bytes(), [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', ..]);
    has_radix
        || (text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
            && text.contains(|character: char| character.is_ascii_digit() || character == '_')
            && text.chars().all(|character| character.is_ascii_digit() || "+-._:eETtZ ".contains(character)))
}

pub(super) fn can_be_single_quoted(text: &str) -> bool {
    !text.contains(needs_escape)
}

/// kpt and kustomize drop the indentation indicator of a block that starts with a tab, and then nothing can read it.
pub(super) fn can_be_block_scalar(text: &str) -> bool {
    !text.trim().is_empty()
        && !text.trim_start_matches('\n').starts_with('\t')
        && !text.contains(|character| needs_escape(character) && !matches!(character, '\n' | '\t'))
}

pub(super) fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Uses only the escapes that YAML and JSON share.
pub(super) fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            _ if needs_escape(character) => _ = write!(quoted, "\\u{:04x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// YAML 1.1 takes an exponent only with a sign, and only after a dot.
pub(super) fn number(number: &Number) -> String {
    let text = number.to_string();
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    let fraction = if digits.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    format!("{digits}{fraction}e{sign}{exponent}")
}
