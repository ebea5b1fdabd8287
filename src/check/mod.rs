//! Finds what the API server would refuse in a resource, and some things that it accepts but nobody means.
//!
//! A false error blocks a release, so whatever a server might accept is at most a warning.

mod conflicts;
mod control_plane;
#[cfg(test)]
mod coverage;
mod custom;
mod decoding;
mod directives;
mod duplicates;
mod env;
mod exclusions;
mod fields;
mod forms;
pub(crate) mod function;
mod groups;
mod invalid_crd;
mod kinds;
mod overlays;
mod place;
mod pods;
mod quantity;
mod rows;
#[cfg(test)]
mod tests;
mod unknown_kind;
mod violations;
mod wording;

use std::borrow::Borrow;
use std::collections::HashMap;
use std::sync::LazyLock;

use self::place::Place;
use self::violations::{Violation, Violations};
use crate::diagnostics::Remark;
use crate::schema;
use crate::schema::{Dependent, OneOf, Schema};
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
    find_new(before, after, schema).into_iter().map(Violation::into_remark).collect()
}

/// As `new_violations`, but milder, for a resource that a later layer may yet mend.
pub(crate) fn after_patching<V: Borrow<Value>>(
    before: impl FnOnce() -> V,
    after: &Value,
    schema: Schema<'_>,
) -> Vec<Remark> {
    let found = find_new(before, after, schema).into_iter();
    found.map(|violation| violation.after_patching(schema.trust()).into_remark()).collect()
}

fn find_new<V: Borrow<Value>>(before: impl FnOnce() -> V, after: &Value, schema: Schema<'_>) -> Vec<Violation> {
    let found = find(after, schema);
    if found.is_empty() { found } else { violations::subtract(found, find(before().borrow(), schema)) }
}

fn find(resource: &Value, schema: Schema<'_>) -> Vec<Violation> {
    let mut violations = Violations::about(resource);
    kinds::metadata::check_identity(&Place::root(resource, schema), &mut violations);
    Place::root(resource, schema).walk(&mut |place| {
        decoding::check(place, &mut violations);
        fields::check_type(place, &mut violations);
        if place.value.is_object() {
            fields::check_keys(place, &mut violations);
            groups::check(place, &mut violations);
            if let Some(rules) = place.schema.type_name().and_then(|name| RULES_BY_TYPE.get(name)) {
                rules.check(place, &mut violations);
            }
        } else if place.value.is_null() && place.key().is_none() {
            // The server reads a bare "-" in a list as an element without fields.
            if let Some(rules) = place.schema.type_name().and_then(|name| RULES_BY_TYPE.get(name)) {
                rules.check_rows(place, &mut violations);
            }
        }
    });
    control_plane::check_documents(&Place::root(resource, schema), &mut violations);
    unknown_kind::check(&Place::root(resource, schema), &mut violations);
    custom::check(&Place::root(resource, schema), &mut violations);
    violations.into_list()
}

type Inspection = fn(&Place<'_>, &mut Violations<'_>);

/// The rules that compare the elements of lists or maps, by the type that has those.
static INSPECTIONS: &[(&str, Inspection)] = &[
    ("PodSpec", pods::check_images),
    ("PodSpec", pods::check_mounts),
    ("Container", env::check_order),
    ("Container", pods::check_flags),
    ("Container", control_plane::check_container),
    ("Container", conflicts::check_devices),
    ("CustomResourceDefinition", invalid_crd::check),
    ("ResourceRequirements", conflicts::check_requests),
];

/// The rows of every table that are about one built-in type.
#[derive(Default)]
struct TypeRules {
    groups: Vec<&'static OneOf>,
    disjoint_maps: Vec<[&'static str; 2]>,
    dependents: Vec<&'static Dependent>,
    conflicts: Vec<&'static conflicts::Conflict>,
    unique_keys: Vec<&'static duplicates::UniqueKey>,
    inspections: Vec<Inspection>,
    rows: Vec<&'static rows::Row>,
}

static RULES_BY_TYPE: LazyLock<HashMap<&str, TypeRules>> = LazyLock::new(|| {
    let mut types = HashMap::<&str, TypeRules>::new();
    schema::all_one_of_groups().for_each(|row| types.entry(row.owner).or_default().groups.push(row));
    schema::DISJOINT_MAPS.iter().for_each(|(owner, maps)| types.entry(owner).or_default().disjoint_maps.push(*maps));
    schema::all_dependents().for_each(|row| types.entry(row.owner).or_default().dependents.push(row));
    conflicts::CONFLICTS.iter().for_each(|row| types.entry(row.owner).or_default().conflicts.push(row));
    duplicates::UNIQUE_KEYS.iter().for_each(|row| types.entry(row.owner).or_default().unique_keys.push(row));
    INSPECTIONS.iter().for_each(|(owner, inspect)| types.entry(owner).or_default().inspections.push(*inspect));
    kinds::all_rows().for_each(|(owner, row)| types.entry(owner).or_default().rows.push(row));
    types
});

impl TypeRules {
    fn check(&self, owner: &Place<'_>, violations: &mut Violations<'_>) {
        exclusions::check_groups(&self.groups, owner, violations);
        self.disjoint_maps.iter().for_each(|maps| exclusions::check_disjoint(*maps, owner, violations));
        exclusions::check_dependents(&self.dependents, owner, violations);
        self.conflicts.iter().for_each(|row| row.check(owner, violations));
        self.unique_keys.iter().for_each(|row| row.check(owner, violations));
        self.inspections.iter().for_each(|inspect| inspect(owner, violations));
        self.check_rows(owner, violations);
    }

    fn check_rows(&self, owner: &Place<'_>, violations: &mut Violations<'_>) {
        violations.advisory(|violations| self.rows.iter().for_each(|row| row.check(owner, violations)));
    }
}
