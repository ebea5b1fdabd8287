//! `one-of` in a custom resource, for the groups that the merge switches.

use super::cursor::Cursor;
use super::exclusions::BY_OUR_MERGE;
use super::violations::Violations;
use crate::diagnostics::{Message, Rule, Severity};

/// Reports the first broken group only, as a config, our table and the CRD may all state the same one.
pub(super) fn check(owner: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(map) = owner.value.as_object().filter(|map| map.len() > 1) else { return };
    let mut groups = owner.schema.groups();
    groups.sort_by_key(|group| !group.is_enforced());
    for group in groups {
        let mut rivals = group.rivals(&group.set_members(map));
        if rivals.is_empty() || !violations.is_validated(owner) {
            continue;
        }
        rivals.sort_unstable();
        let (severity, limit) =
            if group.is_enforced() { (Severity::Error, "may be") } else { (Severity::Advice, "can take effect") };
        let fault = format!("{} are set, but only one of them {limit}", rivals.join(" and "));
        return violations.add_message(
            severity,
            Rule::OneOf,
            owner,
            Message::new(fault, "keep one").help(BY_OUR_MERGE),
        );
    }
}
