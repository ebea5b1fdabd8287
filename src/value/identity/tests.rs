use serde_json::Value;

use super::ListIdentity;
use crate::value::FieldPath;

fn list(yaml: &str) -> Vec<Value> {
    serde_yaml::from_str(yaml).unwrap()
}

/// The index in `old` of each entry of `new`, with `-` for none and `?` after one of several.
fn pairs(name: &str, old: &str, new: &str) -> String {
    let (old, new) = (list(old), list(new));
    let shown = ListIdentity::of(name, &old, &new).pair(&old, &new).into_iter().map(|found| match found {
        None => "-".to_owned(),
        Some(found) => format!("{}{}", found.index, if found.is_ambiguous { "?" } else { "" }),
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn an_unknown_list_is_known_by_name_only_if_every_entry_has_its_own() {
    assert_eq!(pairs("jobs", "[{name: a, x: 1}, {name: b}]", "[{name: b, x: 2}, {name: c}]"), "1 -");
    assert_eq!(pairs("jobs", "[{name: a, x: 1}, {name: a}]", "[{name: a, x: 2}, {name: a}]"), "- 1");
    assert_eq!(pairs("jobs", "[{name: a, x: 1}, {x: 2}]", "[{name: a, x: 2}]"), "-");
    assert_eq!(pairs("hosts", "[a, b, a]", "[a, a, a, b]"), "0 2 - 1");
}

#[test]
fn an_exact_key_must_be_absent_on_both_sides_and_an_optional_one_need_not() {
    let old = "[{key: a, operator: Equal, value: x, effect: NoExecute}]";
    assert_eq!(pairs("tolerations", old, "[{key: a, effect: NoExecute, tolerationSeconds: 1}]"), "0");
    assert_eq!(pairs("tolerations", old, "[{key: a, value: x}]"), "-");
    assert_eq!(pairs("tolerations", old, "[{key: a, effect: NoExecute, value: z}]"), "-");
    assert_eq!(pairs("tolerations", old, "[{key: a, effect: NoExecute, operator: Exists}]"), "-");
}

#[test]
fn a_default_counts_as_written() {
    let old = "[{port: web, path: /other}, {port: web}]";
    assert_eq!(pairs("endpoints", old, "[{port: web, interval: 5s}]"), "1");
    assert_eq!(pairs("endpoints", old, "[{port: web, path: /metrics}, {port: web, path: /new}]"), "1 -");
}

#[test]
fn the_fields_of_the_entries_tell_lists_of_one_name_apart() {
    assert_eq!(pairs("rules", "[{resources: [a, b], verbs: [get]}]", "[{resources: [b, a], verbs: [list]}]"), "0");
    assert_eq!(pairs("rules", "[{host: a, http: 1}, {http: 1}]", "[{http: 2}]"), "1");
    assert_eq!(pairs("rules", "[{from: a, to: b}]", "[{from: a, to: c}]"), "-");
}

#[test]
fn an_alert_is_known_by_its_name_and_the_labels_that_the_patch_states() {
    let old = "[{alert: A, expr: a, labels: {level: low}}, {alert: A, expr: b, labels: {level: high}}]";
    assert_eq!(pairs("rules", old, "[{alert: A, for: 1m}]"), "0?");
    assert_eq!(pairs("rules", old, "[{alert: A, labels: {level: high, team: x}}]"), "1");
    assert_eq!(pairs("rules", old, "[{alert: A, expr: c, labels: {level: mid}}]"), "-");
    assert_eq!(pairs("rules", "[{alert: A, labels: {level: low}}]", "[{alert: A, labels: {level: mid}}]"), "0");
}

#[test]
fn a_path_names_an_entry_by_the_first_key_that_singles_it_out() {
    let paths = |name, yaml| {
        let entries = list(yaml);
        let namer = ListIdentity::of(name, &entries, &[]).namer(&entries, &[]);
        let root = Value::from(entries.clone());
        let shown = entries.iter().enumerate().map(|(index, entry)| {
            let path = FieldPath(vec![namer.segment(entry, None, index)]);
            assert_eq!(path.find(&root), Some(entry));
            path.to_string()
        });
        shown.collect::<String>()
    };
    assert_eq!(paths("envFrom", "[{secretRef: {name: a}}]"), "[secretRef.name=a]");
    assert_eq!(paths("ports", "[{port: 53, name: a}, {port: 53, name: b}, {port: 80}]"), "[name=a][name=b][port=80]");
    assert_eq!(paths("tolerations", "[{operator: Exists}, {operator: Exists, effect: E}]"), "[0][effect=E]");
}
