//! Why an embedded text cannot be read, or cannot hold a value.

use crate::diagnostics::{Help, Message, Remark, Rule, Severity};
use crate::value::{FieldPath, Segment};
use crate::yaml;

pub(super) const USE_TEXT: &str =
    "to replace pieces of the text, write a patch of `type: text`: `- {old: ..., new: ...}`";

/// The remark's path is a place inside the text. The text may be a Secret's, so only the remark's `quote` may show it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Error(pub(crate) Box<Remark>);

impl Error {
    pub(super) fn new(message: Message) -> Self {
        Self(Box::new(Remark::new(Severity::Error, Rule::EmbeddedText, FieldPath::default(), message)))
    }

    pub(super) fn unreadable(line: usize, format: &str, cause: impl Into<String>) -> Self {
        let text = format!("line {line} of the embedded text cannot be read as {format}");
        let helps = ["correct the line, or name another `format`", USE_TEXT];
        Self::new(Message::from(text).with_helps(helps)).because(cause.into())
    }

    pub(super) fn reads_back_otherwise() -> Self {
        Self::new(Message::new("the changed text would not read back as it should", USE_TEXT))
    }

    fn because(mut self, cause: String) -> Self {
        self.0.quoting(cause);
        self
    }

    /// Replaces the remedies, for a caller that knows better ones.
    pub(super) fn with_helps(mut self, helps: Vec<Help>) -> Self {
        self.0.message.helps = helps;
        self
    }

    /// Prepends a step to the error's path, as the recursion returns.
    pub(super) fn under(mut self, step: Segment) -> Self {
        self.0.path.0.insert(0, step);
        self
    }

    pub(super) fn under_key(self, key: &str) -> Self {
        self.under(Segment::key(key))
    }
}

impl From<yaml::Error> for Error {
    fn from(yaml::Error { line, rule, message, .. }: yaml::Error) -> Self {
        let Message { text: cause, helps, .. } = message;
        let error = match rule {
            Rule::Limit => {
                let text = format!("line {line} of the embedded text: {cause}");
                Self(Box::new(Remark::new(Severity::Error, rule, FieldPath::default(), text)))
            }
            Rule::NotWritable => {
                Self::new(format!("line {line} of the embedded text cannot be changed").into()).because(cause)
            }
            _ => Self::unreadable(line, "YAML or JSON", cause),
        };
        error.with_helps(helps)
    }
}
