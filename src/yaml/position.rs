//! Where in a text a message should point.

use super::Node;
use super::tree::Kind;
use crate::field_path::{FieldPath, Segment};

impl Node<'_> {
    pub(crate) fn is_absent(self) -> bool {
        self.is_null()
    }

    /// The line on which the content of a `|` scalar starts. Only there do its lines match the text's.
    pub(crate) fn first_literal_line(self) -> Option<usize> {
        let is_literal = self.kind() == Kind::BlockScalar && self.source.text().get(self.span())?.starts_with('|');
        is_literal.then(|| self.line() + 1)
    }

    /// How many steps of `path` exist.
    pub(crate) fn steps_found(self, path: &FieldPath) -> usize {
        let mut node = Some(self);
        let mut step = |segment: &Segment| {
            node = node.and_then(|node| match segment {
                Segment::Key(key) => node.get(key),
                Segment::Index(index) => node.elements().nth(*index),
                Segment::Element { key, value } => {
                    node.elements().find(|element| element.get(key).and_then(Node::scalar) == Some(value))
                }
            });
            node.is_some()
        };
        path.0.iter().take_while(|segment| step(segment)).count()
    }
}
