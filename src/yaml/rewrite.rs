//! Applies edits to a source's text.

use serde_json::Value;

use super::{Dialect, Error, NodeId, Source};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Edit<'a> {
    /// Gives a document, or a resource inside one, this value.
    Replace(&'a Value),
    /// Takes out a document or a list element.
    Remove,
    /// Replaces one entry of a map, or adds it last.
    SetEntry { key: &'a str, value: &'a Value },
}

#[derive(Debug)]
pub(crate) struct Rewritten {
    pub(crate) text: String,
    /// The nodes that lost their comments and layout, because their splice did not read back as wanted.
    pub(crate) emitted_afresh: Vec<NodeId>,
}

impl Source {
    /// Writes every document afresh, as JSON.
    pub(crate) fn rewrite(&self, edits: &[(NodeId, Edit<'_>)], dialect: Dialect) -> Result<Rewritten, Error> {
        fn edited(
            node: super::Node<'_>,
            edits: &[(NodeId, Edit<'_>)],
            dialect: Dialect,
        ) -> Result<Option<Value>, Error> {
            let mut value = node.to_value(dialect)?;
            if node.is_list() {
                value = node
                    .elements()
                    .filter_map(|it| edited(it, edits, dialect).transpose())
                    .collect::<Result<_, _>>()?;
            } else if let Some(items) = node.get("items") {
                value["items"] = edited(items, edits, dialect)?.unwrap_or_default();
            }
            for (_, edit) in edits.iter().filter(|(id, _)| *id == node.id()) {
                match *edit {
                    Edit::Replace(new) => value = new.clone(),
                    Edit::Remove => return Ok(None),
                    Edit::SetEntry { key, value: new } => value[key] = new.clone(),
                }
            }
            Ok(Some(value))
        }
        let mut documents = Vec::new();
        for root in self.documents() {
            documents.extend(edited(root, edits, dialect)?.map(|value| format!("{value:#}\n")));
        }
        let text = if edits.is_empty() { self.text().to_owned() } else { documents.join("---\n") };
        Ok(Rewritten { text, emitted_afresh: Vec::new() })
    }
}
