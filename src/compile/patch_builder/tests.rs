use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{Change, Intent, StockPatch, patches};
use crate::schema::KindSchema;

fn pod(spec: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "annotations": {}}, "spec": spec})
}

fn change(before: Value, after: Value) -> Change {
    Change { before: pod(before), after: pod(after), found_right: Vec::new() }
}

fn best(changes: &[&Change], intent: &Intent) -> Option<StockPatch> {
    patches(changes, intent, KindSchema::new("v1", "Pod").root()).next()
}

fn stating(spec: Value) -> Intent {
    Intent::of_patch(json!({"kind": "Pod", "metadata": {"name": "web"}, "spec": spec}))
}

/// Each operation as `op path value`, from the pod's spec.
fn operations(changes: &[&Change], intent: &Intent) -> Vec<String> {
    let Some(StockPatch::Operations(operations)) = best(changes, intent) else { return Vec::new() };
    let line = |it: &Value| {
        let words = ["op", "from", "path", "value"].into_iter().filter_map(|key| it.get(key));
        words.map(Value::to_string).collect::<Vec<_>>().join(" ").replace('"', "").replace("/spec", "")
    };
    operations.iter().map(line).collect()
}

#[test]
fn a_patch_that_kustomize_merges_rightly_stays_as_written_with_what_was_right_already() {
    let containers = |image| json!({"hostname": "a", "containers": [{"name": "app", "image": image}, {"name": "log"}]});
    let written = json!({"hostname": "a", "containers": [{"name": "app", "image": "new"}]});
    let found = best(&[&change(containers("old"), containers("new"))], &stating(written.clone()));
    assert_eq!(found, Some(StockPatch::ByKey(json!({"spec": written}))));
}

#[test]
fn a_switch_is_three_operations() {
    let claim = json!({"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "c"}}]});
    let switch = change(json!({"volumes": [{"name": "data", "emptyDir": {}}]}), claim.clone());
    assert_eq!(
        operations(&[&switch], &stating(claim)),
        [
            "test /volumes/0/name data",
            "remove /volumes/0/emptyDir",
            "add /volumes/0/persistentVolumeClaim {claimName:c}"
        ]
    );
}

#[test]
fn init_containers_go_by_index_even_where_a_key_would_do_today() {
    let with = |image| json!({"initContainers": [{"name": "wait", "image": image}]});
    assert_eq!(
        operations(&[&change(with("old"), with("new"))], &stating(with("new"))),
        ["test /initContainers/0/name wait", "replace /initContainers/0/image new"]
    );
}

#[test]
fn in_kustomize_s_order_a_variable_goes_by_key_and_rules_out_its_other_source() {
    let with = |variable| json!({"containers": [{"name": "app", "env": [variable]}]});
    let (old, new) = (with(json!({"name": "A", "value": "old"})), with(json!({"name": "A", "value": "new"})));
    let mut intent = stating(new.clone());
    intent.puts_listed_first = true;
    let wanted = json!({"spec": with(json!({"name": "A", "value": "new", "valueFrom": null}))});
    assert_eq!(best(&[&change(old, new)], &intent), Some(StockPatch::ByKey(wanted)));
}

#[test]
fn a_list_that_is_made_for_one_element_must_still_be_absent() {
    let after = json!({"containers": [{"name": "app", "env": [{"name": "A"}]}]});
    assert_eq!(
        operations(&[&change(json!({"containers": [{"name": "app"}]}), after.clone())], &stating(after)),
        ["test /containers/0/name app", "test /containers/0/env null", "add /containers/0/env [{name:A}]"]
    );
}

#[test]
fn a_command_line_is_tested_whole_unless_bases_differ_in_it() {
    let args = |words: &str| json!({"containers": [{"name": "app", "args": words.split(' ').collect::<Vec<_>>()}]});
    let (one, other) = (change(args("-v 1"), args("-v 2")), change(args("-v 1 -q"), args("-v 2 -q")));
    let edit = ["test /containers/0/args/1 1", "replace /containers/0/args/1 2"];
    assert_eq!(operations(&[&one], &Intent::default())[1..], ["test /containers/0/args [-v,1]", edit[0], edit[1]]);
    assert_eq!(
        operations(&[&one, &other], &Intent::default())[1..],
        ["test /containers/0/args/0 -v", edit[0], edit[1]]
    );
    assert_eq!(best(&[&one, &change(args("-q -v 1"), args("-q -v 2"))], &Intent::default()), None);
}

#[test]
fn a_list_that_the_author_wrote_whole_or_appends_to_needs_no_guard() {
    let grown = change(json!({"tolerations": [{"key": "a"}]}), json!({"tolerations": [{"key": "a"}, {"key": "b"}]}));
    let by = |path: &str, value| Intent::of_patch(json!([{"op": "add", "path": path, "value": value}]));
    assert_eq!(operations(&[&grown], &by("/spec/tolerations/-", json!({"key": "b"}))), ["add /tolerations/- {key:b}"]);
    let whole = by("/spec/tolerations", grown.after["spec"]["tolerations"].clone());
    assert_eq!(operations(&[&grown], &whole), ["replace /tolerations [{key:a},{key:b}]"]);
}

/// Few names, so that two values have elements in common, in any order and at times twice.
fn value() -> impl Strategy<Value = Value> {
    let word = || prop::sample::select(vec!["a", "b", "c", "-d"]);
    let leaf = prop_oneof![word().prop_map(Value::from), Just(Value::Null), (0..3).prop_map(Value::from)];
    leaf.prop_recursive(4, 40, 4, move |inner| {
        let key = prop::sample::select(vec!["containers", "env", "args", "volumes", "value", "emptyDir", "x/~"]);
        let map = prop::collection::vec((key, inner.clone()), 0..4).prop_map(Value::from_iter).boxed();
        let named = (word(), map.clone()).prop_map(|(name, mut element)| {
            element["name"] = name.into();
            element
        });
        prop_oneof![
            map,
            prop::collection::vec(named, 0..4).prop_map(Value::from),
            prop::collection::vec(inner, 0..4).prop_map(Value::from)
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// `patches` gives only those that make the change, so this holds the operations to it.
    #[test]
    fn one_change_always_has_a_patch(before in value(), after in value(), is_stated: bool, goes_first: bool) {
        let spec = |list: &Value| json!({"containers": list, "other": list});
        let mut intent = if is_stated { stating(spec(&after)) } else { Intent::default() };
        intent.puts_listed_first = goes_first;
        let (change, schema) = (change(spec(&before), spec(&after)), KindSchema::new("v1", "Pod"));
        let changes = [&change];
        let by_index = patches(&changes, &intent, schema.root()).filter(|it| matches!(it, StockPatch::Operations(_)));
        prop_assert_eq!(by_index.count(), 2);
    }
}
