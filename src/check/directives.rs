//! `leaked-directive`: a strategic merge directive that a tool copied into its result.

use super::cursor::Cursor;
use super::overlays;
use super::violations::Violations;
use crate::diagnostics::{Rule, Severity};
use crate::schema::{SchemaTrust, ValueType};

pub(super) fn check(map: &Cursor<'_>, key: &str, violations: &mut Violations<'_>) {
    let directive = map.field(key);
    if let Some(severity) = severity(map, &directive) {
        let advice = "remove it, or move the patch that left it into a krm-patch Patch, which carries it out";
        let fault = format!("the patch directive {key} is left in the resource");
        violations.add_as(severity, Rule::LeakedDirective, &directive, fault, advice);
    }
}

fn severity(map: &Cursor<'_>, directive: &Cursor<'_>) -> Option<Severity> {
    let reads_as_directive = match directive.key() {
        Some("$patch") => matches!(directive.value.as_str(), Some("delete" | "replace" | "merge")),
        _ => directive.value.is_array(),
    };
    match map.schema.trust() {
        SchemaTrust::Builtin if map.schema.type_name().is_some() => Some(Severity::Error),
        // Free-form data may be a patch, as a ControllerRevision's is.
        SchemaTrust::Builtin if map.schema.value_type() == ValueType::Any => None,
        _ if !reads_as_directive => None,
        SchemaTrust::Builtin => Some(Severity::Error),
        _ if map.ancestors().filter_map(Cursor::key).any(holds_patches) => None,
        _ if overlays::is_in_complete_spec(map) => Some(Severity::Error),
        _ => Some(Severity::Warning),
    }
}

/// Many custom resources hand patches to their controller: `patch`, `patchesStrategicMerge`, `podSpecPatch`.
fn holds_patches(key: &str) -> bool {
    key.starts_with("patch") || key.contains("Patch")
}
