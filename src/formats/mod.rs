//! The texts that applications read, to values and back.
//!
//! Each format writes by changing only the bytes of what differs, and reads its result back before it returns it.

mod error;
mod ini;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod json;
#[cfg(any(test, fuzzing))]
mod judges;
mod lines;
mod properties;
mod settle;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::error::Error;
use self::ini::Flavor;
pub(crate) use self::yaml::LAYOUT_LOST;
use crate::diagnostics::Message;
use crate::value::spelled;
use crate::value::spelled::MARK;
use crate::yaml::{Dialect, Node, Quotes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Yaml,
    Json,
    Toml,
    Ini,
    Properties,
}

/// A format, as far as a name and a content have narrowed it down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Syntax {
    Yaml,
    Json,
    Toml,
    Ini(Flavor),
    Properties,
}

impl Syntax {
    fn of(text: &str, name: &str, stated: Option<Format>) -> Self {
        let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        match (stated, extension.as_deref().unwrap_or_default()) {
            (Some(Format::Yaml), _) => Self::Yaml,
            (Some(Format::Json), _) => Self::Json,
            (Some(Format::Toml), _) | (None, "toml") => Self::Toml,
            (Some(Format::Ini), _) | (None, "ini") => Self::Ini(Flavor::Ini),
            (Some(Format::Properties) | None, "env") => Self::Ini(Flavor::Env),
            (Some(Format::Properties), _) | (None, "properties") => Self::Properties,
            (None, "json" | "jsonc" | "json5") if json::can_be(text) => Self::Json,
            (None, _) if json::looks_like(text) => Self::Json,
            (None, _) => Self::Yaml,
        }
    }
}

/// A text, and the values that are to be written into it.
pub(crate) struct EmbeddedText {
    syntax: Syntax,
    original: String,
    /// Only YAML can have more than one.
    pub(crate) documents: Vec<Value>,
    /// The quotes that strings have in the text and in its patches.
    quotes: Quotes,
    /// Whether the text or one of its patches has had one.
    pub(crate) has_tagged_lists: bool,
}

#[derive(Debug)]
pub(crate) struct Written {
    pub(crate) text: String,
    /// Whether the values could only be written without the comments among them.
    pub(crate) lost_layout: bool,
}

/// As it is, or as an escape.
fn holds_mark(text: &str) -> bool {
    let starts_with_its_digits = |rest: &str| rest.get(..4).is_some_and(|digits| digits.eq_ignore_ascii_case("fdd0"));
    text.contains(MARK) || ["\\u", "\\U0000"].iter().any(|lead| text.split(lead).skip(1).any(starts_with_its_digits))
}

impl EmbeddedText {
    /// `name` is the key or file that holds the text.
    pub(crate) fn read(text: String, name: &str, stated: Option<Format>) -> Result<Self, Error> {
        if holds_mark(&text) {
            return Err(Error::new(Message::new("the text holds the noncharacter U+FDD0", "use type: text")));
        }
        let (syntax, mut quotes) = (Syntax::of(&text, name, stated), Quotes::default());
        let documents = match syntax {
            Syntax::Yaml => yaml::read(&text, &mut quotes)?,
            Syntax::Json => vec![json::read(&text)?],
            Syntax::Toml => vec![toml::read(&text)?],
            Syntax::Ini(flavor) => vec![ini::read(&text, flavor)?],
            Syntax::Properties => vec![properties::read(&text)?],
        };
        let has_tagged_lists = documents.iter().any(spelled::has_tagged_list);
        Ok(Self { syntax, original: text, documents, quotes, has_tagged_lists })
    }

    /// What the YAML of a patch means for this text.
    pub(crate) fn read_patch(&mut self, patch: Node<'_>) -> Result<Value, crate::yaml::Error> {
        let is_flat = matches!(self.syntax, Syntax::Ini(_) | Syntax::Properties);
        let mut value = patch.to_value(if is_flat { Dialect::Text } else { Dialect::Spelled })?;
        self.has_tagged_lists |= spelled::has_tagged_list(&value);
        match self.syntax {
            Syntax::Yaml => self.quotes.note_all(patch),
            // As in a patch of a resource, where kustomize reads a plain `yes` as true only in a JSON Patch.
            Syntax::Json | Syntax::Toml if patch.is_list() => settle::old_booleans(&mut value),
            _ => {}
        }
        Ok(value)
    }

    pub(crate) fn write(&self) -> Result<Written, Error> {
        let (text, wanted) = (self.original.as_str(), self.documents.first().unwrap_or(&Value::Null));
        let exact = |text| Written { text, lost_layout: false };
        match self.syntax {
            Syntax::Yaml => yaml::write(text, &self.documents, &self.quotes),
            Syntax::Json => json::write(text, wanted),
            Syntax::Toml => toml::write(text, wanted).map(exact),
            Syntax::Ini(flavor) => ini::write(text, wanted, flavor).map(exact),
            Syntax::Properties => properties::write(text, wanted).map(exact),
        }
    }
}
