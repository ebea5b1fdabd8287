//! What an engine has to say about the value that it was given.

use serde::Serialize;
use serde_json::Value;

use crate::field_path::{FieldPath, Segment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Remark {
    pub(crate) severity: Severity,
    pub(crate) path: FieldPath,
    /// What was found and what to try, on one line. It never quotes what could be a Secret's value.
    pub(crate) message: String,
    /// The part of the message that may quote a Secret's value, and is withheld for one.
    pub(crate) quote: Option<String>,
    /// The position in its JSON Patch of the operation that this is about.
    pub(crate) operation: Option<usize>,
}

impl Remark {
    pub(crate) fn new(severity: Severity, path: FieldPath, message: String) -> Self {
        Self { severity, path, message, quote: None, operation: None }
    }

    /// Places the remark at a field of the map that is being looked at.
    pub(crate) fn at(&mut self, key: &str) -> &mut Self {
        self.path.0.push(Segment::key(key));
        self
    }

    pub(crate) fn quoting(&mut self, quote: String) -> &mut Self {
        self.quote = Some(quote);
        self
    }
}

/// An engine refuses by adding an error, and goes on so that independent errors are reported together.
/// Its caller then discards the value.
#[derive(Debug, Default)]
pub(crate) struct Remarks(pub(crate) Vec<Remark>);

impl Remarks {
    pub(crate) fn add(&mut self, severity: Severity, message: impl Into<String>) -> &mut Remark {
        self.0.push_mut(Remark::new(severity, FieldPath::default(), message.into()))
    }

    pub(crate) fn error(&mut self, message: impl Into<String>) -> &mut Remark {
        self.add(Severity::Error, message)
    }

    pub(crate) fn warn(&mut self, message: impl Into<String>) -> &mut Remark {
        self.add(Severity::Warning, message)
    }

    pub(crate) fn info(&mut self, message: impl Into<String>) -> &mut Remark {
        self.add(Severity::Info, message)
    }

    /// The value, or nothing once its error is noted.
    pub(crate) fn ok<T>(&mut self, outcome: Result<T, String>) -> Option<T> {
        outcome.map_err(|message| self.error(message)).ok()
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

/// A value's type, for a message that must not quote the value.
pub(crate) fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_SIMILARITY: f64 = 0.5;
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
