//! Parsed text that remembers where it came from, so that a message can point back.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::{Finding, annotations};
use crate::field_path::FieldPath;
use crate::yaml::{self, Dialect, Node, NodeId, Source};

/// What a line number in the text means to its author.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lines {
    /// The text is the file, or stands in it after this many lines.
    After(usize),
    /// The text is quoted on this line of the file.
    On(usize),
    /// An orchestrator rewrote the text on its way to us, and the document starts on line `first`. It added
    /// `added` lines of annotations from line `added_at`, and may have dropped comments and blank lines.
    Relayed { first: usize, added_at: usize, added: usize },
}

impl Lines {
    pub(crate) const OWN: Self = Self::After(0);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    name: Arc<str>,
    lines: Lines,
    line: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, line, .. } = self;
        match self.lines {
            Lines::After(earlier) => write!(f, "{name}:{}", earlier + line),
            Lines::On(line) => write!(f, "{name}:{line}"),
            Lines::Relayed { first, added_at, added } => {
                let skipped = added.min(line.saturating_sub(added_at));
                write!(f, "{name} (about line {})", line.saturating_sub(first + skipped) + 1)
            }
        }
    }
}

/// A file, a stream or an inline patch.
#[derive(Clone)]
pub(crate) struct Input {
    source: Arc<Source>,
    name: Arc<str>,
    lines: Lines,
}

impl Input {
    pub(crate) fn parse(name: &str, text: String, lines: Lines) -> Result<Self, Finding> {
        let name = Arc::from(name);
        match Source::parse(text) {
            Ok(source) => Ok(Self { source: Arc::new(source), name, lines }),
            Err(error) => Err(Finding::error(error.message).at(Location { name, lines, line: error.line })),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = Document> {
        self.source.documents().map(|root| Document { input: self.clone(), id: root.id() })
    }

    pub(crate) fn location(&self, line: usize) -> Location {
        Location { name: Arc::clone(&self.name), lines: self.lines, line }
    }

    pub(crate) fn blame(&self, error: yaml::Error) -> Finding {
        Finding::error(error.message).at(self.location(error.line))
    }
}

/// A node of an input: a resource, a config, a patch, or a part of one.
#[derive(Clone)]
pub(crate) struct Document {
    input: Input,
    id: NodeId,
}

impl Document {
    pub(crate) fn input(&self) -> &Input {
        &self.input
    }

    pub(crate) fn node(&self) -> Node<'_> {
        self.input.source.node(self.id)
    }

    fn part(&self, node: Node<'_>) -> Self {
        Self { input: self.input.clone(), id: node.id() }
    }

    pub(crate) fn get(&self, key: &str) -> Option<Self> {
        Some(self.part(self.node().get(key)?))
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = Self> {
        self.node().elements().map(|element| self.part(element))
    }

    /// The elements of the list under `key`, if there is one.
    pub(crate) fn elements_of(&self, key: &str) -> Vec<Self> {
        self.get(key).map(|list| list.elements().collect()).unwrap_or_default()
    }

    /// The text of the scalar that these keys lead to.
    pub(crate) fn text(&self, keys: &[&str]) -> Option<&str> {
        let node = keys.iter().try_fold(self.node(), |node, key| node.get(key))?;
        node.scalar().filter(|_| !node.is_null())
    }

    /// This document, or the ones that it holds if it is a `List`.
    pub(crate) fn flatten(self) -> Vec<Self> {
        let holds_items = self.node().get("items").is_some_and(Node::is_list);
        // A custom resource's kind may end in List too, but it has a name.
        match self.text(&["kind"]) {
            Some(kind)
                if holds_items
                    && (kind == "List" || kind.ends_with("List") && self.text(&["metadata", "name"]).is_none()) =>
            {
                self.elements_of("items").into_iter().flat_map(Self::flatten).collect()
            }
            _ => vec![self],
        }
    }

    /// The same text under the name by which its author knows it.
    pub(crate) fn relayed_as(&self, name: &str) -> Self {
        let source = Arc::clone(&self.input.source);
        let (added_at, added) = annotations::added_lines(self);
        let lines = Lines::Relayed { first: self.node().line(), added_at, added };
        Self { input: Input { source, name: name.into(), lines }, id: self.id }
    }

    /// Parses this string as YAML of its own. `label` says where it stands, for when line numbers cannot.
    pub(crate) fn parse_inline(&self, label: &str) -> Result<Input, Finding> {
        let node = self.node();
        let text = match node.to_value(Dialect::Kubectl) {
            Ok(Value::String(text)) => text,
            _ => node.scalar().unwrap_or_default().to_owned(),
        };
        let Input { name, lines, .. } = &self.input;
        match (*lines, node.first_literal_line()) {
            (Lines::After(earlier), Some(first)) => Input::parse(name, text, Lines::After(earlier + first - 1)),
            (Lines::After(earlier), None) => Input::parse(name, text, Lines::On(earlier + node.line())),
            (Lines::On(_), _) => Input::parse(name, text, *lines),
            (Lines::Relayed { .. }, _) => Input::parse(&format!("{name} {label}"), text, Lines::OWN),
        }
    }

    pub(crate) fn location(&self) -> Location {
        self.input.location(self.node().line())
    }

    /// The line of the deepest part of `path` that is here.
    pub(crate) fn location_of(&self, path: &FieldPath) -> Location {
        self.input.location(self.node().line_of(path))
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Finding {
        Finding::error(message).at(self.location())
    }

    /// The value as kubectl reads it.
    pub(crate) fn value(&self) -> Result<Value, Finding> {
        self.node().to_value(Dialect::Kubectl).map_err(|error| self.input.blame(error))
    }

    /// The value of something that a person wrote for us, in which a repeated key is a mistake.
    pub(crate) fn unambiguous_value(&self, dialect: Dialect) -> Result<Value, Finding> {
        let node = self.node();
        node.refuse_duplicate_keys().and_then(|()| node.to_value(dialect)).map_err(|error| self.input.blame(error))
    }
}
