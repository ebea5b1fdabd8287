//! `one-of` and `discriminator`, from the tables that the merge reads too.

use super::cursor::Cursor;
use super::violations::Violations;
use crate::diagnostics::{Message, Rule, Severity};
use crate::schema;
use crate::schema::placeholders::is_unresolved;
use crate::schema::{Dependent, OneOf};

/// The second remedy for a fault that our merge does not make.
pub(super) const BY_OUR_MERGE: &str =
    "or make the switch with a strategic patch in a krm-patch Patch, which drops the old field";

/// The members of `group` that `owner` sets, if they are too many.
pub(super) fn rivals(group: &OneOf, owner: &Cursor<'_>) -> Option<Vec<&'static str>> {
    if group.held_by.is_some_and(|holder| !owner.is_held_by(holder)) {
        return None;
    }
    Some(group.set_members(owner.value.as_object()?)).filter(|members| members.len() > 1)
}

/// Reports the first broken group only, as the groups of one type overlap.
pub(super) fn check_groups(groups: &[&OneOf], owner: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some((group, mut members)) = groups.iter().find_map(|group| Some((group, rivals(group, owner)?))) else {
        return;
    };
    members.sort_unstable();
    let fault = format!("{} are set, but only one of them may be", members.join(" and "));
    let is_merged = schema::one_of_groups(group.owner).next().is_some();
    let message = Message::new(fault, "keep one").with_helps(is_merged.then_some(BY_OUR_MERGE));
    if members.iter().filter(|member| !group.overlooked.contains(member)).count() > 1 {
        violations.add_graded(Rule::OneOf, owner, message);
    } else {
        violations.add_message(Severity::Warning, Rule::OneOf, owner, message);
    }
}

pub(super) fn check_disjoint([first, second]: [&str; 2], owner: &Cursor<'_>, violations: &mut Violations<'_>) {
    let map = owner.field(second);
    for key in map.keys().filter(|key| !map[*key].is_null() && !owner[first][*key].is_null()) {
        let fault = format!("the key is in both {first} and {second}");
        violations.add_graded(Rule::OneOf, &map.field(key), Message::new(fault, "keep one").help(BY_OUR_MERGE));
    }
}

pub(super) fn check_dependents(rows: &[&Dependent], owner: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(map) = owner.value.as_object() else { return };
    let mut reported = Vec::new();
    for row in rows.iter().filter(|row| row.is_broken_in(map) && !is_unresolved(&owner[row.discriminator])) {
        if reported.contains(&row.field) {
            continue;
        }
        reported.push(row.field);
        let is_merged = schema::dependents(row.owner).next().is_some();
        let message = Message::new(row.misfit(map), format!("remove it or change {}", row.discriminator))
            .with_helps(is_merged.then_some(BY_OUR_MERGE));
        let mut report = |holder: &Cursor<'_>| {
            if holder.value.as_object().is_some_and(|holder| row.is_set_in(holder)) {
                violations.add_graded(Rule::Discriminator, &holder.field(row.field), message.clone());
            }
        };
        match row.list {
            Some(list) => owner.field(list).elements().for_each(|element| report(&element)),
            None => report(owner),
        }
    }
}
