//! Why an embedded text cannot be read, or cannot hold a value.

use crate::diagnostics::{Message, Remark, Rule, Severity};
use crate::value::{FieldPath, Segment};
use crate::yaml;

/// Its path is a place inside the text. Only its quote may tell of the text's content, which may be a Secret's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Error(pub(crate) Box<Remark>);

impl Error {
    pub(super) fn new(message: Message) -> Self {
        Self(Box::new(Remark::new(Severity::Error, Rule::EmbeddedText, FieldPath::default(), message)))
    }

    pub(super) fn unreadable(line: usize, format: &str, cause: impl Into<Box<str>>) -> Self {
        let text = format!("line {line} of the embedded text cannot be read as {format}");
        let mut error = Self::new(Message::new(text, "correct it, name another format, or use type: text"));
        error.0.quote = Some(cause.into());
        error
    }

    pub(super) fn reads_back_otherwise() -> Self {
        Self::new(Message::new("the changed text would not read back as it should", "use type: text"))
    }

    /// The same error, seen from one step further up.
    pub(super) fn under(mut self, step: Segment) -> Self {
        self.0.path.0.insert(0, step);
        self
    }

    pub(super) fn under_key(self, key: &str) -> Self {
        self.under(Segment::key(key))
    }
}

impl From<yaml::Error> for Error {
    fn from(yaml::Error { line, rule, message }: yaml::Error) -> Self {
        let mut error = Self::unreadable(line, "YAML or JSON", message.text.as_str());
        match rule {
            Rule::Limit => {
                let text = format!("line {line} of the embedded text: {}", message.text);
                (error.0.rule, error.0.message.text, error.0.quote) = (rule, text, None);
            }
            Rule::NotWritable => error.0.message.text = format!("line {line} of the embedded text cannot be changed"),
            _ => {}
        }
        error.0.message.helps = message.helps;
        error
    }
}
