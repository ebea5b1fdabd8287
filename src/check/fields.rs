//! Sorts the keys of a map that its type lacks into directives and unknown fields.

use super::cursor::Cursor;
use super::violations::Violations;
use super::{directives, unknown_field};
use crate::schema::{SchemaTrust, ValueType};
use crate::value::directives::is_known_directive;

pub(super) fn check_keys(map: &Cursor<'_>, violations: &mut Violations<'_>) {
    // A cluster's own document wins over the table.
    let is_by_table = map.schema.trust() == SchemaTrust::Builtin && map.schema.defined().definition().is_none();
    let knows_all_fields = is_by_table && map.schema.type_name().is_some();
    for key in map.keys() {
        if is_known_directive(key) {
            directives::check(map, key, violations);
        } else if knows_all_fields && !has_field(map, key) && !is_sops_own(map, key) {
            let owner = map.schema.type_name().unwrap_or_default();
            let fault = format!("{owner} has no such field in Kubernetes {}", map.schema.releases());
            unknown_field::report(map, key, fault, map.schema.field_names().into_iter().flatten(), violations);
        }
    }
}

/// SOPS takes this field away when it decrypts the resource.
pub(super) fn is_sops_own(map: &Cursor<'_>, key: &str) -> bool {
    key == "sops" && map.parent().is_none()
}

fn has_field(map: &Cursor<'_>, key: &str) -> bool {
    map.schema.has_field(key) || map.schema.field(key).value_type() != ValueType::Any
}
