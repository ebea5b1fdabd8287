//! `unknown-field` for the fields that the API server drops, and that kubectl therefore has it refuse.

use super::node::CrdNode;
use crate::check::cursor::Cursor;
use crate::check::violations::Violations;
use crate::check::{fields, unknown_field};
use crate::schema::Origin;
use crate::schema::placeholders::is_unresolved_text;
use crate::value::directives::is_known_directive;

pub(super) fn check_keys(map: &Cursor<'_>, node: CrdNode<'_>, violations: &mut Violations<'_>) {
    let fault = match node.origin {
        Origin::Crd => "the CRD has no such field",
        Origin::Cluster => "the cluster's OpenAPI document has no such field",
    };
    for key in map.keys().filter(|key| node.drops(key)) {
        let names = node.properties().into_iter().flatten().map(|(name, _)| name.as_str());
        report(map, key, fault, names, violations);
    }
}

/// Whatever a CRD says of it, a resource's metadata is the built-in type.
pub(super) fn check_metadata(metadata: &Cursor<'_>, violations: &mut Violations<'_>) {
    let names = || metadata.schema.field_names().into_iter().flatten();
    for key in metadata.keys().filter(|key| names().all(|name| name != *key)) {
        report(metadata, key, "ObjectMeta has no such field", names(), violations);
    }
}

fn report<'n>(
    map: &Cursor<'_>,
    key: &str,
    fault: &str,
    names: impl Iterator<Item = &'n str>,
    violations: &mut Violations<'_>,
) {
    // A directive has a rule of its own.
    if fields::is_sops_own(map, key) || is_unresolved_text(key) || is_known_directive(key) {
        return;
    }
    unknown_field::report(map, key, fault.to_owned(), names, violations);
}
