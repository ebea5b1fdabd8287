//! Plain values: the path to a field, the identity of a list's entries, what changed between two values, and the small
//! syntaxes that strings hold.

pub(crate) mod base64;
pub(crate) mod changes;
pub(crate) mod checksum;
pub(crate) mod directives;
pub(crate) mod field_mask;
pub(crate) mod identity;
pub(crate) mod image;
mod misspelling;
mod path;
pub(crate) mod spelled;
mod version;

pub(crate) use self::changes::Replacement;
pub(crate) use self::misspelling::is_misspelling;
pub(crate) use self::path::{
    FieldPath, Segment, field_of, look_up, nested_field, pointer_step, pointer_steps, scalar_text,
};
pub(crate) use self::version::Version;
