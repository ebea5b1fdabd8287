//! YAML text to values and back.
//!
//! A [`Source`] is a text with the position of each of its nodes. A [`Node`] is read in place, and becomes a
//! `Value` only on request. [`Source::rewrite`] splices changed values into the text and leaves the rest alone.

mod builder;
pub(crate) mod comments;
mod error;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod load;
mod node;
mod packed;
mod padding;
mod pieces;
mod portability;
mod position;
mod redact;
mod scalar;
mod shortcut;
mod source;
mod spans;
mod spelling;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod value;
mod write;

pub(crate) use error::Error;
pub(crate) use node::Node;
pub(crate) use packed::Packed;
pub(crate) use redact::{Redaction, Verdict, WITHHELD, WITHHELD_COMMENT};
pub(crate) use scalar::Dialect;
pub(crate) use source::Source;
pub(crate) use spelling::{Quote, Quotes};
pub(crate) use tree::NodeId;
pub(crate) use write::{Edit, to_text};
