//! Every row of every table must have a case among those that a real API server judges.

#[path = "../../tests/real/mutants.rs"]
mod mutants;
#[path = "../../tests/real/rule_cases.rs"]
mod rule_cases;

use std::sync::LazyLock;

use self::rule_cases::{Judged, accepted, around_limits, gated, refused, switches, unswitched, valid};
use super::*;
use crate::diagnostics::Severity;
use crate::schema::{self, KindSchema, Loss};
use serde_json::json;

static CASES: LazyLock<Vec<Judged>> =
    LazyLock::new(|| [unswitched(), refused(), accepted(), around_limits()].into_iter().flatten().collect());

/// Whether any of the cases has a value of type `owner` of which `is_hit` holds.
fn any_has(cases: &[Judged], owner: &str, is_hit: impl Fn(&Cursor<'_>) -> bool) -> bool {
    cases.iter().any(|Judged { resource, .. }| {
        let mut found = false;
        Cursor::root(resource, KindSchema::of(resource).root())
            .walk(&mut |place| found |= place.is(owner) && is_hit(place));
        found
    })
}

#[test]
fn each_case_breaks_its_rule_and_no_other() {
    for Judged { resource, refusal, rules } in CASES.iter() {
        let severity = if refusal.is_some() { Severity::Error } else { Severity::Warning };
        let violations = check(resource, KindSchema::of(resource).root());
        let mut found: Vec<_> = violations.iter().map(|found| (found.rule.name(), found.severity)).collect();
        found.dedup();
        assert_eq!(found, rules.iter().map(|rule| (rule.as_str(), severity)).collect::<Vec<_>>(), "{resource}");
    }
}

#[test]
fn what_only_some_servers_refuse_is_advice() {
    for Judged { resource, rules, .. } in gated() {
        let violations = check(&resource, KindSchema::of(&resource).root());
        let found: Vec<_> = violations.iter().map(|found| (found.rule.name(), found.severity)).collect();
        assert_eq!(found, [(rules[0].as_str(), Severity::Advice)], "{resource}");
    }
}

#[test]
fn the_base_of_each_switch_breaks_no_rule() {
    for (base, _) in switches().iter().map(rule_cases::Switch::base_and_patch) {
        assert_eq!(check(&base, KindSchema::of(&base).root()), [], "{base}");
    }
}

#[test]
fn each_member_of_a_one_of_group_has_a_case() {
    let switches = unswitched();
    for group in schema::all_one_of_groups() {
        let is_merged = schema::one_of_groups(group.owner).next().is_some();
        for member in group.members {
            let cases = if is_merged && !group.overlooked.contains(member) { &switches } else { &*CASES };
            let has_rival =
                |owner: &Cursor<'_>| exclusions::rivals(group, owner).is_some_and(|set| set.contains(member));
            assert!(any_has(cases, group.owner, has_rival), "{}.{member}", group.owner);
        }
    }
    for (owner, [first, second]) in schema::DISJOINT_MAPS {
        assert!(any_has(&switches, owner, |owner| owner[first].is_object() && owner[second].is_object()), "{owner}");
    }
}

#[test]
fn each_dependent_field_has_a_case() {
    let switches = unswitched();
    for row in schema::all_dependents() {
        let is_dropped = schema::dependents(row.owner).next().is_some() && !matches!(row.loss, Loss::Dangerous(_));
        let cases = if is_dropped { &switches } else { &*CASES };
        let is_broken = |owner: &Cursor<'_>| owner.value.as_object().is_some_and(|map| row.is_broken_in(map));
        assert!(any_has(cases, row.owner, is_broken), "{}.{}", row.owner, row.field);
    }
}

#[test]
fn each_row_of_the_kinds_is_broken_by_a_mutant_or_a_case() {
    // A row that several types share needs one of them.
    let mut unbroken: Vec<(Vec<&str>, rows::Row)> =
        kinds::all_rows().map(|(owners, row)| (owners.collect(), row)).collect();
    let valid = valid();
    let mut mutants = mutants::mutants(&valid);
    mutants.extend(mutants::random_mutants(&valid, 1, mutants::RANDOM_MUTANTS));
    // The server accepts this fault, and the program does not, so it is no case of the server's.
    let container = json!({"name": "a", "image": "a", "command": ["kube-scheduler", "--v=1", "--v=2"]});
    let repeated_flag = json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [container]}});
    for resource in mutants
        .iter()
        .map(mutants::Mutant::resource)
        .chain(CASES.iter().chain(&gated()).map(|case| case.resource.clone()))
        .chain([repeated_flag])
    {
        Cursor::root(&resource, KindSchema::of(&resource).root()).walk(&mut |place| {
            let Some(owner) = place.value.as_object().and(place.schema.type_name()) else { return };
            let finds_fault = |row: &rows::Row| {
                let mut violations = Violations::about(&resource);
                row.check(place, &mut violations);
                !violations.into_list().is_empty()
            };
            unbroken.retain(|(owners, row)| !(owners.contains(&owner) && finds_fault(row)));
        });
    }
    let left: Vec<_> = unbroken.iter().map(|(owners, row)| (owners[0], row.field)).collect();
    assert_eq!(left, []);
}

#[test]
fn each_row_of_the_kinds_is_about_a_type_that_exists() {
    let table = include_str!("../schema/generated.rs");
    kinds::all_rows()
        .flat_map(|(owners, _)| owners)
        .for_each(|owner| assert!(table.contains(&format!(".{owner}\"")), "{owner}"));
}

#[test]
fn a_valid_resource_stays_so_with_a_placeholder_in_any_place() {
    let valid = valid();
    let mut alarms = Vec::new();
    for spot in mutants::spots(&valid).iter().filter(|spot| !spot.pointer.is_empty()) {
        for stand_in in ["${LATER}", "a-$(LATER)", "ENC[AES256_GCM,data:YQ==,type:str]"] {
            let mutant =
                mutants::Mutant { original: spot.resource, pointer: spot.pointer.clone(), value: stand_in.into() };
            let resource = mutant.resource();
            let found = check(&resource, KindSchema::of(&resource).root());
            alarms
                .extend(found.iter().map(|found| format!("{} {}: {}", resource["kind"], spot.pointer, found.message)));
        }
    }
    assert!(alarms.is_empty(), "{alarms:#?}");
}

#[test]
fn what_a_mutant_came_with_is_not_new() {
    for resource in mutants::random_mutants(&valid(), 1, 500).iter().map(mutants::Mutant::resource) {
        assert_eq!(new_violations(|| &resource, &resource, KindSchema::of(&resource).root()), [], "{resource}");
    }
}

/// Tables index freely into values, so each refused case is also run with a stray value in each of its places.
#[test]
fn a_stray_value_in_any_place_is_judged_without_a_panic() {
    let mut strays =
        [json!(null), json!(true), json!(-0.5), json!("é$("), json!([[]]), json!({"": {}})].into_iter().cycle();
    for resource in refused().into_iter().map(|case| case.resource).chain(valid()) {
        let schema = KindSchema::of(&resource);
        let mut paths = Vec::new();
        Cursor::root(&resource, schema.root()).walk(&mut |place| paths.push(place.path()));
        for (path, stray) in paths.iter().zip(&mut strays) {
            let mut broken = resource.clone();
            *path.find_mut(&mut broken).unwrap() = stray;
            assert_eq!(new_violations(|| &broken, &broken, schema.root()), [], "{broken}");
        }
    }
}
