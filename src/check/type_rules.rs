//! Finds the rules of a built-in type: its rows in `kinds`, and the exclusions that the merge reads too.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::cursor::Cursor;
use super::rows::Row;
use super::violations::Violations;
use super::{exclusions, kinds};
use crate::schema::{self, Dependent, OneOf};

#[derive(Default)]
struct TypeRules {
    groups: Vec<&'static OneOf>,
    disjoint_maps: Vec<[&'static str; 2]>,
    dependents: Vec<&'static Dependent>,
    rows: Vec<Row>,
}

static RULES_BY_TYPE: LazyLock<HashMap<&str, TypeRules>> = LazyLock::new(|| {
    let mut types = HashMap::<&str, TypeRules>::new();
    schema::all_one_of_groups().for_each(|row| types.entry(row.owner).or_default().groups.push(row));
    schema::DISJOINT_MAPS.iter().for_each(|(owner, maps)| types.entry(owner).or_default().disjoint_maps.push(*maps));
    schema::all_dependents().for_each(|row| types.entry(row.owner).or_default().dependents.push(row));
    for (owners, row) in kinds::all_rows() {
        owners.for_each(|owner| types.entry(owner).or_default().rows.push(row));
    }
    types
});

pub(super) fn check(owner: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(rules) = owner.schema.type_name().and_then(|name| RULES_BY_TYPE.get(name)) else { return };
    exclusions::check_groups(&rules.groups, owner, violations);
    rules.disjoint_maps.iter().for_each(|maps| exclusions::check_disjoint(*maps, owner, violations));
    exclusions::check_dependents(&rules.dependents, owner, violations);
    rules.rows.iter().for_each(|row| row.check(owner, violations));
}
