//! YAML and JSON that hold nothing but comments and white space. Such a text is read as an empty map.

use serde_json::Value;

use super::detect::{Format, TextSyntax, extension};
use super::error::USE_TEXT;
use super::{Error, WrittenText, json, yaml};
use crate::diagnostics::Message;
use crate::yaml::Quotes;

/// The writers copy the style of a text, so the first values are written over one of these.
const YAML_MODEL: &str = "_: 0\n";
const JSON_MODEL: &str = "{\n  \"_\": 0\n}\n";

pub(super) fn is_blank(text: &str, syntax: TextSyntax) -> bool {
    let is_empty_line =
        |line: &str| line.trim_end() == "---" || matches!(line.trim_start().as_bytes(), [] | [b'#', ..]);
    match syntax {
        TextSyntax::Yaml => text.trim_start_matches('\u{feff}').split(['\n', '\r']).all(is_empty_line),
        TextSyntax::Json => json::is_blank(text),
        _ => false,
    }
}

/// Nothing in an empty `nginx.conf` shows that it is not YAML, so the name must not speak against that.
pub(super) fn refuse_unknown_format(name: &str, stated: Option<Format>, syntax: TextSyntax) -> Result<(), Error> {
    if stated.is_some() || syntax == TextSyntax::Json || ["", "yaml", "yml"].contains(&extension(name).as_str()) {
        return Ok(());
    }
    let message = Message::from("the text holds no values, and its name does not show its format");
    Err(Error::new(message.with_helps(["give this entry a `format`, such as `format: yaml`", USE_TEXT])))
}

/// Writes the one document below the comments.
pub(super) fn fill(text: &str, syntax: TextSyntax, documents: &[Value], quotes: &Quotes) -> Result<WrittenText, Error> {
    let mut written = match documents {
        [Value::Object(map)] if map.is_empty() => return Ok(WrittenText::exact(text.to_owned())),
        [document] if syntax == TextSyntax::Json => json::write(JSON_MODEL, document)?,
        _ => yaml::write(YAML_MODEL, documents, quotes)?,
    };
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let comments = text.trim_end_matches([' ', '\t']);
    let is_ended = comments.trim_start_matches('\u{feff}').is_empty() || comments.ends_with('\n');
    written.text = [comments, if is_ended { "" } else { line_break }, &written.text.replace('\n', line_break)].concat();
    Ok(written)
}
