//! Where in a text a message should point.

use std::sync::PoisonError;

use super::Node;
use super::source::Child;
use super::tree::NodeKind;
use crate::value::{FieldPath, Segment};

/// A collection with fewer nodes than this is searched afresh each time.
const NODES_WORTH_INDEXING: usize = 512;

impl Node<'_> {
    /// The line on which the content of a `|` scalar starts. Only there do its lines match the text's.
    pub(crate) fn first_literal_line(self) -> Option<usize> {
        let is_literal = self.kind() == NodeKind::BlockScalar && self.source.text().get(self.span())?.starts_with('|');
        is_literal.then(|| self.line() + 1)
    }

    /// The line of the deepest key or element along `path` that exists.
    pub(crate) fn line_of(self, path: &FieldPath) -> usize {
        self.lines_along(path).last().unwrap_or(self.line())
    }

    /// The line of each step of `path`, as far as it exists.
    pub(crate) fn lines_along(self, path: &FieldPath) -> impl Iterator<Item = usize> {
        path.0.iter().scan(self, |node, segment| {
            let (line, child) = node.step(segment)?;
            *node = node.source.node(child);
            Some(line)
        })
    }

    /// A patch's element that is named `*` stands for each container that the patch does not name.
    pub(super) fn step(self, segment: &Segment) -> Option<Child> {
        self.exact_step(segment).or_else(|| match segment {
            Segment::Element { key, .. } => self.exact_step(&Segment::Element { key: key.clone(), value: "*".into() }),
            Segment::Key(_) | Segment::Index(_) => None,
        })
    }

    fn exact_step(self, segment: &Segment) -> Option<Child> {
        let key = if let Segment::Element { key, .. } = segment { key.as_str() } else { "" };
        if self.resolved().subtree().len() < NODES_WORTH_INDEXING {
            return self.steps(key).filter(|(named, _)| named == segment).last().map(|(_, step)| step);
        }
        let mut children = self.source.child_index.lock().unwrap_or_else(PoisonError::into_inner);
        children.entry((self.id(), key.to_owned())).or_insert_with(|| self.steps(key).collect()).get(segment).copied()
    }

    /// Each child, with the segment that names it: an element by its field `key`, unless that is empty.
    fn steps(self, key: &str) -> impl Iterator<Item = (Segment, Child)> {
        let entries = self
            .spelled_pairs()
            .filter_map(|(name, value)| Some((Segment::key(name.scalar()?), (name.line(), value.id()))));
        let elements = self.elements().enumerate().filter_map(move |(index, element)| {
            let segment = match key {
                "" => Segment::Index(index),
                _ => {
                    let field = element.get(key).or_else(|| key.split('.').try_fold(element, Node::get))?;
                    Segment::Element { key: key.to_owned(), value: field.scalar()?.to_owned() }
                }
            };
            Some((segment, (element.line(), element.id())))
        });
        entries.chain(elements)
    }
}
