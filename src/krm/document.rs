//! Parsed text that remembers where it came from, so that a message can point back.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::shown_text::ShownText;
use crate::diagnostics::{Finding, Lines, Location, Message, Remark, Rule};
use crate::value::{FieldPath, Segment};
use crate::yaml;
use crate::yaml::{Dialect, Node, NodeId, Source};

/// A file, a stream or an inline patch.
#[derive(Clone)]
pub(crate) struct Input {
    text: Arc<ShownText>,
    name: Arc<str>,
    lines: Lines,
    is_unselected: bool,
    is_unbuilt: bool,
}

impl Input {
    pub(crate) fn parse(name: &str, text: String, lines: Lines) -> Result<Self, Finding> {
        let name = Arc::from(name);
        match Source::parse(text) {
            Ok(source) => {
                let text = Arc::new(ShownText::new(source));
                Ok(Self { text, name, lines, is_unselected: false, is_unbuilt: false })
            }
            // Its line is not shown, since nothing tells whether text that does not parse is a Secret's.
            Err(error) => Err(Finding::error(error.rule, error.message).at(Location::new(name, lines, error.line))),
        }
    }

    /// Says which part of a config or a kustomization names this file. If that may be for a Secret, so may the file.
    pub(crate) fn named_by(self, entry: &Document) -> Self {
        self.text.set_host(entry.location(), 0);
        self
    }

    /// A text that we made of what is written at `location`. All its parts stand there.
    pub(crate) fn made_from(location: &Location, text: String) -> Result<Self, Finding> {
        let input = Self::parse(&location.file, text, Lines::On(location.line.unwrap_or(1)))?;
        input.text.set_host(location.clone(), 0);
        Ok(input)
    }

    /// Marks a file that kpt might have passed as items, but for a selector.
    pub(crate) fn unselected(self) -> Self {
        Self { is_unselected: true, ..self }
    }

    pub(super) fn is_unselected(&self) -> bool {
        self.is_unselected
    }

    /// Marks a file in a kustomization's folder. It may be a patch, or lack what the build adds.
    pub(crate) fn mark_unbuilt(&mut self) {
        self.is_unbuilt = true;
    }

    pub(crate) fn is_unbuilt(&self) -> bool {
        self.is_unbuilt
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn source(&self) -> &Source {
        &self.text.source
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = Document> {
        self.source().documents().map(|root| Document { input: self.clone(), id: root.id() })
    }

    pub(crate) fn location(&self, line: usize) -> Location {
        self.location_at(line, self.source().span_on_line(line))
    }

    fn location_at(&self, line: usize, span: Option<Range<usize>>) -> Location {
        let location = Location::new(Arc::clone(&self.name), self.lines, line);
        match (self.lines, self.text.host(), span) {
            (Lines::On(_), Some(quoting_string), _) => quoting_string.clone(),
            (_, _, Some(span)) => location.marking(Arc::clone(&self.text) as _, span),
            (_, _, None) => location,
        }
    }

    pub(crate) fn blame(&self, error: yaml::Error) -> Finding {
        Finding::error(error.rule, error.message).at(self.location(error.line))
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
        self.input.source().node(self.id)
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

    /// The same text under another name, and with another meaning of its line numbers.
    pub(super) fn renamed(&self, name: &str, lines: Lines) -> Self {
        let text = Arc::clone(&self.input.text);
        Self { input: Input { text, name: name.into(), lines, ..self.input }, id: self.id }
    }

    /// Parses this string as YAML of its own. `label` says where it stands, for when line numbers cannot.
    pub(crate) fn parse_inline(&self, label: &str) -> Result<Input, Finding> {
        let node = self.node();
        let text = match node.to_value(Dialect::Kubectl) {
            Ok(Value::String(text)) => text,
            _ => node.scalar().unwrap_or_default().to_owned(),
        };
        self.parse_inline_as(text, label)
    }

    /// As `parse_inline`, for a text that is known to stand here.
    pub(crate) fn parse_inline_as(&self, text: String, label: &str) -> Result<Input, Finding> {
        let (node, Input { name, lines, .. }) = (self.node(), &self.input);
        let lost_indent = node.first_literal_line().map_or(0, |_| node.literal_indent(&text));
        let inline = match (*lines, node.first_literal_line()) {
            (Lines::After(earlier), Some(first)) => Input::parse(name, text, Lines::After(earlier + first - 1)),
            (Lines::After(earlier), None) => Input::parse(name, text, Lines::On(earlier + node.line())),
            (Lines::On(_) | Lines::Unwritten, _) => Input::parse(name, text, *lines),
            (Lines::Relayed { .. }, _) => Input::parse(&format!("{name} {label}"), text, Lines::OWN),
        }?;
        let is_in_file = matches!(lines, Lines::After(_));
        inline.text.set_host(self.location(), if is_in_file { lost_indent } else { 0 });
        Ok(inline)
    }

    pub(crate) fn location(&self) -> Location {
        self.location_of(&FieldPath::default())
    }

    /// The place of the deepest part of `path` that is here.
    pub(crate) fn location_of(&self, path: &FieldPath) -> Location {
        let (line, span) = self.node().place_of(path);
        self.input.location_at(line, Some(span))
    }

    pub(crate) fn error(&self, rule: Rule, message: impl Into<Message>) -> Finding {
        Finding::error(rule, message).at(self.location())
    }

    /// The finding for a remark, at the line of its field or operation in this document.
    pub(crate) fn locate(&self, remark: Remark) -> Finding {
        let location = self.location_of_remark(&remark);
        Finding::from(remark).at(location)
    }

    pub(super) fn location_of_remark(&self, remark: &Remark) -> Location {
        let operation = remark.operation.map(|index| FieldPath(vec![Segment::Index(index)]));
        self.location_of(operation.as_ref().unwrap_or(&remark.path))
    }

    /// The value as kubectl reads it.
    pub(crate) fn value(&self) -> Result<Value, Finding> {
        self.node().to_value(Dialect::Kubectl).map_err(|error| self.input.blame(error))
    }

    /// The value of something that a person wrote for us, in which a repeated or padded key is a mistake.
    pub(crate) fn unambiguous_value(&self, dialect: Dialect) -> Result<Value, Finding> {
        let node = self.node();
        let vetted = node.refuse_padded_keys().and_then(|()| node.refuse_duplicate_keys());
        vetted.and_then(|()| node.to_value(dialect)).map_err(|error| self.input.blame(error))
    }
}
