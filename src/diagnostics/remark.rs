//! What an engine has to say about the value that it was given. It knows the field, but no file and no resource.

use std::sync::Arc;

use super::{Help, Message, Rule, Severity};
use crate::value::{FieldPath, Replacement, Segment};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Remark {
    pub(crate) rule: Rule,
    pub(crate) severity: Severity,
    pub(crate) path: FieldPath,
    pub(crate) message: Message,
    /// The part of the message that may quote a Secret's value, and is withheld for one.
    pub(crate) quote: Option<Box<str>>,
    /// The position in its JSON Patch of the operation that this is about.
    pub(crate) operation: Option<usize>,
    /// The list that a patch replaced, so that its losses can be judged again on the run's final result.
    pub(crate) replaced: Option<Arc<Replacement>>,
    /// The flag, value or item that an edit narrowly missed. The fault is mended if a later edit takes it away.
    pub(crate) missed: Option<Box<str>>,
}

impl Remark {
    pub(crate) fn new(severity: Severity, rule: Rule, path: FieldPath, message: impl Into<Message>) -> Self {
        Self {
            rule,
            severity,
            path,
            message: message.into(),
            quote: None,
            operation: None,
            replaced: None,
            missed: None,
        }
    }

    /// Adds a remedy.
    pub(crate) fn help(&mut self, help: impl Into<Help>) -> &mut Self {
        self.message.helps.push(help.into());
        self
    }

    /// See [`Message::context`].
    pub(crate) fn context(&mut self, context: impl Into<String>) -> &mut Self {
        self.message.update(|message| message.context(context));
        self
    }

    /// See [`Message::label`].
    pub(crate) fn label(&mut self, label: impl Into<String>) -> &mut Self {
        self.message.update(|message| message.label(label));
        self
    }

    /// See [`Message::note`].
    pub(crate) fn note(&mut self, note: impl Into<String>) -> &mut Self {
        self.message.update(|message| message.note(note));
        self
    }

    /// Places the remark at a field of the map that is being looked at.
    pub(crate) fn at(&mut self, key: &str) -> &mut Self {
        self.path.0.push(Segment::key(key));
        self
    }

    pub(crate) fn missing(&mut self, text: &str) -> &mut Self {
        self.missed = Some(text.into());
        self
    }

    pub(crate) fn quoting(&mut self, quote: String) -> &mut Self {
        self.quote = Some(quote.into());
        self
    }
}

/// An engine refuses by adding an error, and goes on so that independent errors are reported together.
/// Its caller then discards the value.
#[derive(Debug, Default)]
pub(crate) struct Remarks(pub(crate) Vec<Remark>);

impl Remarks {
    pub(crate) fn add(&mut self, severity: Severity, rule: Rule, message: impl Into<Message>) -> &mut Remark {
        self.0.push_mut(Remark::new(severity, rule, FieldPath::default(), message))
    }

    pub(crate) fn error(&mut self, rule: Rule, message: impl Into<Message>) -> &mut Remark {
        self.add(Severity::Error, rule, message)
    }

    /// An error that `skip` waives. The engine goes on to make its result.
    pub(crate) fn wrong_result(&mut self, rule: Rule, message: impl Into<Message>) -> &mut Remark {
        self.add(Severity::WrongResult, rule, message)
    }

    pub(crate) fn warn(&mut self, rule: Rule, message: impl Into<Message>) -> &mut Remark {
        self.add(Severity::Warning, rule, message)
    }

    pub(crate) fn advise(&mut self, rule: Rule, message: impl Into<Message>) -> &mut Remark {
        self.add(Severity::Advice, rule, message)
    }

    pub(crate) fn info(&mut self, rule: Rule, message: impl Into<Message>) -> &mut Remark {
        self.add(Severity::Info, rule, message)
    }

    /// The value, or nothing once its error is noted.
    pub(crate) fn ok<T>(&mut self, rule: Rule, outcome: Result<T, impl Into<Message>>) -> Option<T> {
        outcome.map_err(|message| self.error(rule, message)).ok()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.0.iter().any(|remark| remark.severity == Severity::Error)
    }

    /// Runs `visit` one step further down. The step's text is built only if there is a remark to carry it.
    pub(crate) fn within<T>(&mut self, step: impl FnOnce() -> Segment, visit: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.0.len();
        let outcome = visit(self);
        if self.0.len() > earlier {
            let step = step();
            for remark in &mut self.0[earlier..] {
                remark.path.0.insert(0, step.clone());
            }
        }
        outcome
    }

    pub(crate) fn within_key<T>(&mut self, key: &str, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.within(|| Segment::key(key), visit)
    }

    pub(crate) fn within_path<T>(&mut self, path: &FieldPath, visit: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.0.len();
        let outcome = visit(self);
        for remark in &mut self.0[earlier..] {
            remark.path.0.splice(0..0, path.0.iter().cloned());
        }
        outcome
    }
}
