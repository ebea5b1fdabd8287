//! Parsers that share no code with ours, to read what we write.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::TextSyntax;
use super::ini::IniFlavor;
use crate::value::spelled;
use crate::yaml::Dialect;

pub(super) fn read(text: &str, syntax: TextSyntax) -> Option<Value> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match syntax {
        TextSyntax::Yaml => serde_yaml::from_str(text).ok(),
        TextSyntax::Json => {
            Some(jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?.into())
        }
        TextSyntax::Toml => basic_toml::from_str(text).ok(),
        TextSyntax::Ini(_) => ini(text),
        TextSyntax::Properties => {
            // Java's format is Latin-1 at heart, which has escapes for the rest.
            let escaped = |unit: u16| {
                u8::try_from(unit)
                    .ok()
                    .filter(u8::is_ascii)
                    .map_or(format!("\\u{unit:04x}"), |byte| char::from(byte).into())
            };
            let ascii: String = text.encode_utf16().map(escaped).collect();
            Some(java_properties::read(ascii.as_bytes()).ok()?.into_iter().collect())
        }
    }
}

fn ini(text: &str) -> Option<Value> {
    let options = ::ini::ParseOption { enabled_escape: false, ..::ini::ParseOption::default() };
    // This judge takes an indented comment for the start of a key, as few readers do.
    let text: String = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(['#', ';'])).collect();
    let mut root = Map::new();
    for (name, entries) in &::ini::Ini::load_from_str_opt(&text, options).ok()? {
        let fields = match name {
            Some(name) => root.entry(name).or_insert_with(|| Map::new().into()).as_object_mut()?,
            None => &mut root,
        };
        fields.extend(entries.iter().map(|(key, value)| (key.to_owned(), value.into())));
    }
    Some(root.into())
}

pub(super) fn can_follow(text: &str, syntax: TextSyntax) -> bool {
    syntax != TextSyntax::Yaml || !(has_leading_tab(text) || repeats_an_anchor(text))
}

/// YAML allows a tab in an empty line. Its judge takes one there only after a plain scalar.
fn has_leading_tab(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| line.trim_start_matches(' ').starts_with('\t'))
}

/// YAML allows an anchor's name to be given again. Its judge then confuses that anchor with the next one.
fn repeats_an_anchor(text: &str) -> bool {
    let ends_name = |character: char| !character.is_ascii_alphanumeric() && !"-_".contains(character);
    let mut names = text.split('&').skip(1).filter_map(|rest| rest.split(ends_name).next());
    let mut seen = HashSet::new();
    names.any(|name| !name.is_empty() && !seen.insert(name))
}

/// Whether the value stays within what the format's judge can read, and on which its dialects agree.
pub(super) fn can_judge(value: &Value, syntax: TextSyntax) -> bool {
    let is_common = |text: &str| match syntax {
        TextSyntax::Ini(IniFlavor::Ini | IniFlavor::Env) => {
            // The judge of a .env file reads INI, and would take `[a]=b` for a section.
            !text.contains(['"', '\'', '\\', '\n', ':', ';', '#']) && !text.starts_with('[') && text.trim() == text
        }
        TextSyntax::Properties => text.chars().all(|character| character.len_utf16() == 1),
        TextSyntax::Yaml => text != "<<",
        TextSyntax::Json | TextSyntax::Toml => true,
    };
    match (value, spelled::bare_text(value)) {
        _ if spelled::tag(value).is_some() => false,
        (_, Some(bare)) => bare.len() < 16 && serde_json::from_str::<f64>(bare).is_ok(),
        (Value::String(text), _) => is_common(text),
        (Value::Array(list), _) => list.iter().all(|element| can_judge(element, syntax)),
        (Value::Object(map), _) => map.iter().all(|(key, field)| is_common(key) && can_judge(field, syntax)),
        _ => true,
    }
}

/// A judge knows a number's value, but not its digits.
pub(super) fn agree(theirs: &Value, ours: &Value) -> bool {
    match (theirs, ours, spelled::bare_text(ours)) {
        (Value::Number(theirs), _, Some(bare)) => {
            Dialect::Kustomize.read_plain(bare).and_then(|it| it.as_f64()) == theirs.as_f64()
        }
        (Value::Array(theirs), Value::Array(ours), _) => {
            theirs.len() == ours.len() && theirs.iter().zip(ours).all(|(theirs, ours)| agree(theirs, ours))
        }
        (Value::Object(theirs), Value::Object(ours), _) => {
            theirs.len() == ours.len()
                && ours.iter().all(|(key, ours)| theirs.get(key).is_some_and(|theirs| agree(theirs, ours)))
        }
        _ => theirs == ours,
    }
}
