//! Which format an embedded text has.

use schemars::JsonSchema;
use serde::Deserialize;

use super::error::USE_TEXT;
use super::ini::IniFlavor;
use super::{ini, json, toml};
use crate::diagnostics::Help;

/// The `format` of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Yaml,
    Json,
    Toml,
    Ini,
    Properties,
}

/// The syntax in which a text is read and written. Unlike `Format`, it tells `.env` files from Java's properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TextSyntax {
    Yaml,
    Json,
    Toml,
    Ini(IniFlavor),
    Properties,
}

impl TextSyntax {
    /// The entry's `format` decides, then the extension of the key's name, then the text itself.
    pub(super) fn of(text: &str, name: &str, stated: Option<Format>) -> Self {
        let is_env_variant = name.starts_with(".env.");
        let is_export = |line: &str| line.strip_prefix("export ").is_some_and(|rest| rest.find('=') > Some(0));
        match (stated, extension(name).as_str()) {
            (Some(Format::Yaml), _) => Self::Yaml,
            (Some(Format::Json), _) => Self::Json,
            (Some(Format::Toml), _) | (None, "toml") => Self::Toml,
            (Some(Format::Ini), _) | (None, "ini") => Self::Ini(IniFlavor::Ini),
            (Some(Format::Properties) | None, "env") => Self::Ini(IniFlavor::Env),
            (Some(Format::Properties), _) if is_env_variant || text.lines().any(is_export) => Self::Ini(IniFlavor::Env),
            (Some(Format::Properties), _) | (None, "properties") => Self::Properties,
            (None, "json" | "jsonc" | "json5") if json::can_be(text) || json::is_blank(text) => Self::Json,
            (None, _) if json::looks_like(text) => Self::Json,
            (None, _) => Self::Yaml,
        }
    }
}

pub(super) fn extension(name: &str) -> String {
    name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

/// The remedies for a text that was taken for YAML only because its name says nothing else, and that is not YAML.
pub(super) fn other_formats(text: &str) -> Vec<Help> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', ';']));
    let has_sections = lines().any(|line| line.starts_with('['));
    let is_assignment = |line: &str| line.split_once('=').is_some_and(|(key, _)| !key.trim().contains([' ', ':']));
    let format = if text.contains("= \"") && toml::read(text).is_ok() {
        Some(("TOML", "toml"))
    } else if has_sections && ini::read(text, IniFlavor::Ini).is_ok() {
        Some(("INI", "ini"))
    } else {
        lines().all(is_assignment).then_some(("properties", "properties"))
    };
    let by_format = format.map(|(name, format)| format!("to read it as {name}, give this entry `format: {format}`"));
    by_format.into_iter().map(Help::from).chain([USE_TEXT.into()]).collect()
}
