//! A text together with its nodes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Mutex;

use super::load::{Reader, json_stream, load, load_by_events};
use super::pieces;
use super::text::Text;
use super::tree::Tree;
use super::{Error, NodeId};
use crate::diagnostics::Message;
use crate::limits;
use crate::value::Segment;

/// The line of a key or a list element, and the node that it leads to.
pub(super) type Child = (usize, NodeId);

/// A collection, and the field by which its elements are named. An empty field stands for keys and indexes.
type IndexedCollection = (NodeId, String);

#[derive(Debug)]
pub(crate) struct Source {
    text: String,
    pub(super) tree: Tree,
    /// The children of the large collections that messages have pointed into, so that a message about each of
    /// 10,000 elements does not search the list 10,000 times.
    pub(super) child_index: Mutex<HashMap<IndexedCollection, HashMap<Segment, Child>>>,
}

impl Source {
    /// Reads YAML or JSON, in any number of documents.
    pub(crate) fn parse(text: String) -> Result<Self, Error> {
        Self::read(text, load)
    }

    /// Parses text that we wrote. It bypasses the fast reader, so that a bug in that reader cannot hide a bad write.
    pub(super) fn read_back(text: String) -> Result<Self, Error> {
        Self::read(text, load_by_events)
    }

    fn read(text: String, load: Reader) -> Result<Self, Error> {
        // This also keeps every offset within a slot's 32 bits.
        if text.len() > limits::INPUT_BYTES {
            let limit = limits::INPUT_BYTES >> 20;
            let text = format!("the text is larger than the input limit of {limit} MiB");
            return Err(Error::over_limit(1, Message::new(text, "split it")));
        }
        let tree = match pieces::load_in_pieces(&text, pieces::PIECE_BYTES, load) {
            Some(tree) => tree,
            None => load(&text)?.tree,
        };
        Ok(Self { text, tree, child_index: Mutex::default() })
    }

    /// The text in a form that can share a stream with other documents.
    pub(crate) fn with_separators(text: &str) -> Cow<'_, str> {
        let Some(objects) = json_stream::objects(text) else { return Cow::Borrowed(text) };
        let objects: Vec<_> = objects.into_iter().filter_map(|object| Some(text.get(object)?.trim_start())).collect();
        Cow::Owned(objects.join("\n---\n") + "\n")
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn bytes(&self) -> Text<'_> {
        Text(&self.text)
    }
}
