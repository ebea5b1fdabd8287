//! Finds what the API server would refuse in a resource, and some things that it accepts but nobody means.
//!
//! A false error blocks a release, so whatever a server might accept is at most a warning.

mod control_plane;
#[cfg(test)]
mod coverage;
mod cursor;
mod custom;
mod decoding;
mod directives;
mod env;
mod exclusions;
mod fields;
mod forms;
pub(crate) mod function;
mod groups;
mod invalid_crd;
mod kinds;
mod overlays;
mod pods;
mod quantity;
mod rows;
#[cfg(test)]
mod tests;
mod type_rules;
mod types;
mod unknown_field;
mod unknown_kind;
mod violations;
mod wording;

use std::borrow::Borrow;

use self::cursor::Cursor;
use self::violations::{Violation, Violations};
use crate::diagnostics::Remark;
use crate::schema::Schema;
use serde_json::Value;

pub(crate) fn check(resource: &Value, schema: Schema<'_>) -> Vec<Remark> {
    find(resource, schema).into_iter().map(Violation::into_remark).collect()
}

/// The violations of `after` that `before` did not have, even if list elements have moved or been renamed since.
/// `before` is asked for only if `after` has any.
pub(crate) fn new_violations<V: Borrow<Value>>(
    before: impl FnOnce() -> V,
    after: &Value,
    schema: Schema<'_>,
) -> Vec<Remark> {
    let found = find(after, schema);
    let new = if found.is_empty() { found } else { violations::subtract(found, find(before().borrow(), schema)) };
    new.into_iter().map(Violation::into_remark).collect()
}

fn find(resource: &Value, schema: Schema<'_>) -> Vec<Violation> {
    let mut violations = Violations::about(resource);
    kinds::metadata::check_identity(&Cursor::root(resource, schema), &mut violations);
    Cursor::root(resource, schema).walk(&mut |place| {
        decoding::check(place, &mut violations);
        types::check_type(place, &mut violations);
        if place.value.is_object() {
            fields::check_keys(place, &mut violations);
            groups::check(place, &mut violations);
            type_rules::check(place, &mut violations);
            match place.schema.type_name() {
                Some("Container") => control_plane::check_container(place, &mut violations),
                Some("CustomResourceDefinition") => invalid_crd::check(place, &mut violations),
                _ => {}
            }
        } else if place.value.is_null() && place.key().is_none() {
            // The server reads a bare "-" in a list as an element without fields.
            type_rules::check(place, &mut violations);
        }
    });
    control_plane::check_documents(&Cursor::root(resource, schema), &mut violations);
    unknown_kind::check(&Cursor::root(resource, schema), &mut violations);
    custom::check(&Cursor::root(resource, schema), &mut violations);
    violations.into_list()
}
