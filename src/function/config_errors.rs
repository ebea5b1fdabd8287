//! serde's errors for a config, in the words of someone who writes YAML.
//!
//! serde offers its errors only as text, so this is the one place that reads a message. The value at fault is never
//! quoted, as it may be an inline patch to a Secret.

use serde_json::Value;

use super::header;
use crate::diagnostics::{Message, nearest, type_name};
use crate::schema::split_api_version;
use crate::value::{FieldPath, Segment, scalar_text};

/// A longer list of the known words would help nobody.
const MOST_CHOICES: usize = 20;

pub(super) struct ConfigError {
    pub(super) path: FieldPath,
    cause: String,
}

impl ConfigError {
    pub(super) fn new(error: &serde_path_to_error::Error<serde_json::Error>) -> Self {
        use serde_path_to_error::Segment as Step;
        let segments = error.path().iter().filter_map(|step| match step {
            Step::Seq { index } => Some(Segment::Index(*index)),
            Step::Map { key } => Some(Segment::key(key)),
            Step::Enum { .. } | Step::Unknown => None,
        });
        Self { path: FieldPath(segments.collect()), cause: error.inner().to_string() }
    }

    pub(super) fn is_unknown_key(&self) -> bool {
        self.cause.starts_with("unknown field")
    }

    pub(super) fn is_missing_key(&self) -> bool {
        self.cause.starts_with("missing field")
    }

    pub(super) fn message(&self, config: &Value) -> Message {
        let found = self.path.find(config).unwrap_or(&Value::Null);
        let mut quoted = self.cause.split('`').skip(1).step_by(2);
        let written = quoted.next().unwrap_or_default();
        if self.is_unknown_key() {
            let header = if self.path.0.len() == 1 { header::KEYS.as_slice() } else { &[] };
            let known: Vec<&str> = quoted.chain(header.iter().copied()).collect();
            let help = match found.as_str() {
                Some(value) if written == "apiVersion" && known.contains(&"group") => group_and_version(value),
                _ => nested_form(written, found, &known).unwrap_or_else(|| choices(written, &known)),
            };
            Message::new(format!("unknown key {written}"), help)
        } else if self.cause.starts_with("unknown variant") {
            Message::new(format!("unknown value {written}"), choices(written, &quoted.collect::<Vec<_>>()))
        } else if self.is_missing_key() {
            Message::new(format!("the key {written} is missing"), "add it")
        } else if self.cause.starts_with("invalid ")
            && let Some((_, expected)) = self.cause.rsplit_once(", expected ")
        {
            wrong_type(found, expected)
        } else {
            self.cause.as_str().into()
        }
    }
}

/// What a target has in place of `apiVersion`.
fn group_and_version(api_version: &str) -> String {
    match split_api_version(api_version) {
        ("", version) => format!("write `version: {version}` in its place"),
        (group, version) => format!("write `group: {group}` and `version: {version}` in its place"),
    }
}

/// The docs name an option as `options.lists`, which is no key. Only a word is quoted, as no patch is one.
fn nested_form(written: &str, found: &Value, known: &[&str]) -> Option<String> {
    let (outer, inner) =
        written.split_once('.').filter(|(outer, inner)| known.contains(outer) && !inner.contains('.'))?;
    let word = scalar_text(found).filter(|text| text.chars().all(char::is_alphanumeric));
    Some(format!("write `{outer}: {{{inner}: {}}}` in its place", word.as_deref().unwrap_or("...")))
}

fn choices(written: &str, known: &[&str]) -> String {
    match nearest(written, known.iter().copied()) {
        Some(near) => format!("did you mean {near}?"),
        None if known.len() > MOST_CHOICES => "check its spelling".to_owned(),
        None => format!("use one of {}", known.join(", ")),
    }
}

fn wrong_type(found: &Value, expected: &str) -> Message {
    let help = match (expected, found) {
        ("a string", Value::Object(_) | Value::Array(_)) => Some("for YAML inside a string, put | after the colon"),
        ("a string", _) => Some("put it in quotes"),
        _ => None,
    };
    let expected = match expected {
        "a sequence" => "a list",
        "a boolean" => "true or false",
        "usize" => "a whole number, 0 or more",
        "string or map" => "a string",
        _ if expected.starts_with("struct ") => "a map",
        _ => expected,
    };
    Message::from(format!("found {}, where there should be {expected}", type_name(found))).with_helps(help)
}
