//! Reads a spliced entry back without the blocks that were copied unchanged, which are most of its text.
//!
//! A plain word stands in for each such block. New text that would have run into the block runs into the word, and
//! then the entry does not read as wanted.
//!
//! ```yaml
//! - name: web          # is read as   - name: web
//!   image: web:2       #                image: web:2
//!   ports:             #                ports: same
//!   - containerPort: 80
//! ```

use std::ops::Range;

use serde_json::Value;

use crate::yaml::text::Text;
use crate::yaml::tree::{NodeKind, Tag};
use crate::yaml::{Dialect, Node};

/// It follows a colon or a dash.
const STAND_IN: &str = " same";

/// A block map or list that the output has byte for byte, from just after its colon or dash.
pub(super) struct CopiedBlock<'a> {
    text: &'a str,
    /// The column at which the text began in the source. Its later lines fit only there.
    column: usize,
    output_start: usize,
    /// Only its address tells the value that the block stands for from an equal one elsewhere.
    value_address: usize,
}

impl<'a> CopiedBlock<'a> {
    /// `None` if the meaning of `node` could depend on the text around it.
    pub(super) fn of(node: Node<'a>, lead: usize, value: &Value, output_start: usize) -> Option<Self> {
        let stands_alone = node.kind().is_block_collection()
            && node.slot().tag == Tag::None
            && node.source.tree.aliases.is_empty()
            && node.last_leaf().kind() != NodeKind::BlockScalar;
        let source = node.source.bytes();
        stands_alone.then(|| Self {
            text: source.slice(lead..node.span().end),
            column: source.column(lead),
            output_start,
            value_address: std::ptr::from_ref(value).addr(),
        })
    }
}

/// Where each stand-in is in an abridged text, with the address of the value that it stands for.
#[derive(Default)]
pub(super) struct StandIns(Vec<(Range<usize>, usize)>);

/// Appends `written` to `text`, with a stand-in for each block that is still where and what it should be.
pub(super) fn append(text: &mut String, written: &str, blocks: &[CopiedBlock<'_>]) -> StandIns {
    let (written, mut stand_ins, mut from) = (Text(written), StandIns::default(), 0);
    for block in blocks {
        text.push_str(written.slice(from..block.output_start));
        from = block.output_start;
        if written.from(from).starts_with(block.text) && Text(text).column(text.len()) == block.column {
            text.push_str(STAND_IN);
            stand_ins.0.push((text.len() - STAND_IN.trim_start().len()..text.len(), block.value_address));
            from += block.text.len();
        }
    }
    text.push_str(written.from(from));
    stand_ins
}

impl StandIns {
    /// Whether `node`, of the abridged text, gives `value` once each stand-in is taken for its block.
    pub(super) fn give(&self, node: Node<'_>, value: &Value, dialect: Dialect) -> bool {
        let span = node.span();
        let first = self.0.get(self.0.partition_point(|(place, _)| place.start < span.start));
        let Some((place, address)) = first.filter(|(place, _)| place.start < span.end) else {
            return node.equals(value, dialect);
        };
        match value {
            _ if *place == span => *address == std::ptr::from_ref(value).addr(),
            Value::Array(values) if node.is_list() => {
                node.elements().count() == values.len()
                    && node.elements().zip(values).all(|(element, value)| self.give(element, value, dialect))
            }
            Value::Object(map) if node.is_map() && node.has_keys_in_order(map, dialect) => {
                node.pairs().zip(map.values()).all(|((_, own), value)| self.give(own, value, dialect))
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::yaml::Source;

    /// Whether `written` passes for `value`, given that its block under `ports` was copied.
    fn passes(written: &str, value: &Value, stands_for: &str) -> bool {
        let source = Source::parse("ports:\n  http: 80\n".to_owned()).unwrap();
        let ports = source.documents().next().unwrap().get("ports").unwrap();
        let start = written.find("ports:").unwrap() + "ports:".len();
        let block = CopiedBlock::of(ports, "ports:".len(), &value[stands_for], start).unwrap();
        let mut text = String::new();
        let stand_ins = append(&mut text, written, &[block]);
        let gives_value = |read: Source| stand_ins.give(read.documents().next().unwrap(), value, Dialect::Kubectl);
        Source::read_back(text).is_ok_and(gives_value)
    }

    #[test]
    fn a_fault_beside_a_copied_block_is_seen() {
        let value = json!({"ports": {"http": 80}, "image": "b"});
        assert!(passes("ports:\n  http: 80\nimage: b\n", &value, "ports"));
        assert!(!passes("ports:\n  http: 80\nimage: b\n", &value, "image"));
        for wrong in [
            "ports:\n  http: 80\nimage: a\n",
            "ports:\n  http: 80\n  image: b\n",
            "ports:\n  http: 80\n    more\nimage: b\n",
            "ports:\n  http: 800\nimage: b\n",
            "ports:\n  http: 81\nimage: b\n",
            "ports:\n  http: 80\n",
            "  ports:\n  http: 80\n  image: b\n",
        ] {
            assert!(!passes(wrong, &value, "ports"), "{wrong}");
        }
    }
}
