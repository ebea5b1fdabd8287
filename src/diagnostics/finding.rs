//! One thing that a run has to say, with all that is known of where it applies.

use std::fmt::{self, Write};
use std::ops::Deref;

use serde::Serialize;

use super::{Help, Location, Message, Remark, Rule, Severity};
use crate::value::FieldPath;

/// Boxed, since it is the error of most functions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Finding(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Details {
    pub(crate) rule: Rule,
    pub(crate) severity: Severity,
    pub(crate) message: Message,
    /// The place in a config or a patch that is at fault or, failing that, in the resource.
    pub(crate) location: Option<Location>,
    pub(crate) resource: Option<ResourceRef>,
    pub(crate) path: FieldPath,
    /// Whether it is an error only because the run is strict.
    pub(crate) is_by_strictness: bool,
}

/// A part that the resource lacks is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ResourceRef {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) namespace: String,
    #[serde(skip)]
    pub(crate) file: Option<PackageFile>,
}

/// Where kpt read a resource from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct PackageFile {
    pub(crate) path: String,
    pub(crate) index: usize,
}

impl Deref for Finding {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Finding {
    pub(crate) fn new(severity: Severity, rule: Rule, message: impl Into<Message>) -> Self {
        let (message, path) = (message.into(), FieldPath::default());
        Self(Box::new(Details {
            rule,
            severity,
            message,
            location: None,
            resource: None,
            path,
            is_by_strictness: false,
        }))
    }

    pub(crate) fn error(rule: Rule, message: impl Into<Message>) -> Self {
        Self::new(Severity::Error, rule, message)
    }

    /// Adds a remedy.
    pub(crate) fn help(mut self, help: impl Into<Help>) -> Self {
        self.0.message.helps.push(help.into());
        self
    }

    pub(crate) fn at(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }

    /// Keeps any location that it has. An error about a file as a whole has none, and is the fault of the line that names it.
    pub(crate) fn or_at(self, location: Location) -> Self {
        if self.location.is_some() { self } else { self.at(location) }
    }

    pub(crate) fn field(mut self, path: FieldPath) -> Self {
        self.0.path = path;
        self
    }

    pub(crate) fn about(mut self, resource: impl Into<ResourceRef>) -> Self {
        self.0.resource = Some(resource.into());
        self
    }

    pub(super) fn failed_by_strictness(mut self) -> Self {
        self.0.severity = Severity::Error;
        self.0.is_by_strictness = true;
        self
    }

    /// What follows the place in a line of text: the message, the hint and the rule.
    pub(crate) fn verdict(&self) -> String {
        let cause = if self.is_by_strictness { " (an error, as the run is strict)" } else { "" };
        format!("{}{cause} [{}]", self.message, self.rule)
    }

    /// The line of text without its severity and location, for a format that has those apart.
    pub(crate) fn sentence(&self) -> String {
        let resource = self.resource.iter().map(ResourceRef::to_string);
        let field = (!self.path.is_empty()).then(|| self.path.to_string());
        let parts: Vec<String> = resource.chain(field).chain([self.verdict()]).collect();
        Escaped(&parts.join(": ")).to_string()
    }
}

impl From<Remark> for Finding {
    fn from(Remark { rule, severity, path, mut message, quote, .. }: Remark) -> Self {
        message.text.extend(quote.map(|quote| format!(" ({quote})")));
        Self::new(severity, rule, message).field(path)
    }
}

/// One line, whatever users' names hold.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{}: ", Escaped(&location.to_string()))?;
        }
        f.write_str(&self.sentence())
    }
}

impl std::error::Error for Finding {}

impl fmt::Display for ResourceRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.kind.is_empty() { "an object without a kind" } else { &self.kind })?;
        if !self.name.is_empty() {
            write!(f, "{}{}", if self.kind.is_empty() { ", named " } else { "/" }, self.name)?;
        }
        if !self.namespace.is_empty() {
            write!(f, " in {}", self.namespace)?;
        }
        Ok(())
    }
}

/// Text that can neither start a new line nor steer a terminal.
pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl Escaped<'_> {
    /// Control characters, Unicode's own line breaks, and the marks that turn the direction of text.
    pub(crate) fn covers(character: char) -> bool {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    }
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match Self::covers(character) {
            true => write!(f, "{}", character.escape_default()),
            false => f.write_char(character),
        })
    }
}
