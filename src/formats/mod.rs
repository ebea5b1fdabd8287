//! Reads an application's configuration file (YAML, JSON, TOML, INI, properties) into values, and writes changes back.
//!
//! Each format writes by changing only the bytes of what differs, and reads its result back before it returns it.

mod blank;
mod detect;
mod error;
mod ini;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod json;
#[cfg(any(test, fuzzing))]
mod judges;
mod lines;
mod properties;
mod scalars;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;

use serde_json::{Map, Value};

pub(crate) use self::detect::Format;
use self::detect::TextSyntax;
pub(crate) use self::error::Error;
use self::error::USE_TEXT;
pub(crate) use self::yaml::LAYOUT_LOST;
use crate::diagnostics::{Help, Message, Remark};
use crate::value::spelled;
use crate::value::spelled::MARK;
use crate::yaml::{Dialect, Node, Quotes};

/// A text, and the values that are to be written into it.
pub(crate) struct EmbeddedText {
    syntax: TextSyntax,
    original: String,
    /// The values that patches change. Only YAML can have more than one document.
    pub(crate) documents: Vec<Value>,
    /// The quotes that strings have in the text and in its patches.
    quotes: Quotes,
    /// Whether the text or one of its patches has a list with a tag, such as `!Join [a, b]`.
    pub(crate) has_tagged_lists: bool,
}

#[derive(Debug)]
pub(crate) struct WrittenText {
    pub(crate) text: String,
    pub(crate) warning: Option<Remark>,
}

impl WrittenText {
    fn exact(text: String) -> Self {
        Self { text, warning: None }
    }
}

/// Whether the text holds the character that marks spelled values, literally or as an escape.
fn holds_mark(text: &str) -> bool {
    let starts_with_its_digits = |rest: &str| rest.get(..4).is_some_and(|digits| digits.eq_ignore_ascii_case("fdd0"));
    text.contains(MARK) || ["\\u", "\\U0000"].iter().any(|lead| text.split(lead).skip(1).any(starts_with_its_digits))
}

/// If the text fits another format, the remedies for YAML's syntax would only mislead.
fn suggest_other_formats(error: Error, text: &str) -> Error {
    let mut helps = detect::other_formats(text);
    if helps.len() == 1 {
        helps.splice(0..0, error.0.message.helps.iter().cloned());
    }
    error.with_helps(helps)
}

impl EmbeddedText {
    /// `name` is the key or file that holds the text.
    pub(crate) fn read(text: String, name: &str, stated: Option<Format>) -> Result<Self, Error> {
        if holds_mark(&text) {
            return Err(Error::new(Message::new("the text holds the noncharacter U+FDD0", USE_TEXT)));
        }
        let (syntax, mut quotes) = (TextSyntax::of(&text, name, stated), Quotes::default());
        let documents = match syntax {
            _ if blank::is_blank(&text, syntax) => {
                blank::refuse_unknown_format(name, stated, syntax)?;
                vec![Value::Object(Map::new())]
            }
            TextSyntax::Yaml => yaml::read(&text, &mut quotes).map_err(|error| {
                let is_said_to_be_yaml =
                    stated.is_some() || ["yaml", "yml"].contains(&detect::extension(name).as_str());
                if is_said_to_be_yaml { error } else { suggest_other_formats(error, &text) }
            })?,
            TextSyntax::Json => vec![json::read(&text)?],
            TextSyntax::Toml => vec![toml::read(&text)?],
            TextSyntax::Ini(flavor) => vec![ini::read(&text, flavor)?],
            TextSyntax::Properties => vec![properties::read(&text)?],
        };
        let has_tagged_lists = documents.iter().any(spelled::has_tagged_list);
        Ok(Self { syntax, original: text, documents, quotes, has_tagged_lists })
    }

    /// Reads a patch's YAML for this text's format: in INI and properties, every scalar is a string.
    pub(crate) fn read_patch(&mut self, patch: Node<'_>) -> Result<Value, crate::yaml::Error> {
        let is_flat = matches!(self.syntax, TextSyntax::Ini(_) | TextSyntax::Properties);
        let mut value = patch.to_value(if is_flat { Dialect::Text } else { Dialect::Spelled })?;
        self.has_tagged_lists |= spelled::has_tagged_list(&value);
        match self.syntax {
            TextSyntax::Yaml => self.quotes.note_all(patch),
            // As in a patch of a resource, where kustomize reads a plain `yes` as true only in a JSON Patch.
            TextSyntax::Json | TextSyntax::Toml if patch.is_list() => scalars::old_booleans(&mut value),
            _ => {}
        }
        Ok(value)
    }

    /// The remedies for a text that YAML reads as one long string.
    pub(crate) fn other_formats(&self) -> Vec<Help> {
        detect::other_formats(&self.original)
    }

    pub(crate) fn write(&self) -> Result<WrittenText, Error> {
        if blank::is_blank(&self.original, self.syntax) {
            return blank::fill(&self.original, self.syntax, &self.documents, &self.quotes);
        }
        let (text, wanted) = (self.original.as_str(), self.documents.first().unwrap_or(&Value::Null));
        match self.syntax {
            TextSyntax::Yaml => yaml::write(text, &self.documents, &self.quotes),
            TextSyntax::Json => json::write(text, wanted),
            TextSyntax::Toml => toml::write(text, wanted).map(WrittenText::exact),
            TextSyntax::Ini(flavor) => ini::write(text, wanted, flavor),
            TextSyntax::Properties => properties::write(text, wanted).map(WrittenText::exact),
        }
    }
}
