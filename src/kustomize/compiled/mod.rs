//! The files that `compile` writes, and how a kustomization lists them.
//!
//! `compile` proves that a compiled file builds what its source does. So a command that wants the lines of the config
//! builds over [`uncompile`], and never reads the compiled transformers.

mod header;
mod listing;

pub(crate) use self::header::{CompiledHeader, compiled_name, is_first_format, is_same, sealed, source_names};
pub(crate) use self::listing::{SOURCES_PREFIX, relist, source_of, uncompile};
