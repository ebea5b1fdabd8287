use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Map, Value, json};

use super::{Intent, MarkPath, Means, ResourceChange, StockStep, as_written, derived, with_remedy};
use crate::kustomize::stock;
use crate::schema::KindSchema;

const ONLY_OPERATIONS: Means = Means { strategic_merge: false, replacements: false };

fn pod(spec: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec})
}

fn stating(spec: Value, options: Value) -> Intent {
    Intent::new(pod(spec), options.as_object().cloned().unwrap_or_else(Map::new))
}

/// Each operation as `op path value`, from the pod's spec.
fn lines(operations: &[Value]) -> Vec<String> {
    let line = |it: &Value| {
        let words = ["op", "from", "path", "value"].into_iter().filter_map(|key| it.get(key));
        words.map(Value::to_string).collect::<Vec<_>>().join(" ").replace('"', "").replace("/spec", "")
    };
    operations.iter().map(line).collect()
}

fn operations(change: &ResourceChange, intent: &Intent) -> Option<Vec<Value>> {
    let patch = derived(&[change], intent, KindSchema::new("v1", "Pod").root(), ONLY_OPERATIONS).into_iter().next()?;
    match patch.steps.first() {
        Some(StockStep::Operations(_, operations)) => Some(operations.clone()),
        _ => Some(Vec::new()),
    }
}

#[test]
fn a_patch_of_variables_stays_as_written_only_in_kustomize_s_order() {
    let with = |value| json!({"containers": [{"name": "app", "image": "a", "env": [{"name": "A", "value": value}]}]});
    let (change, schema) = (ResourceChange::new(pod(with("old")), pod(with("new"))), KindSchema::new("v1", "Pod"));
    assert_eq!(as_written(&change, &stating(with("new"), json!({})), schema.root()), None);

    let guards = as_written(&change, &stating(with("new"), json!({"order": "kustomize"})), schema.root()).unwrap();
    assert!(lines(&guards.after).contains(&"test /containers/0/env/0/valueFrom null".to_owned()));
    let marks: Vec<_> = guards.marks.iter().map(MarkPath::field_path).collect();
    assert_eq!(marks, ["spec/containers/[name=app]/env/[name=A]/run-krm-patch-compile"]);
}

#[test]
fn a_list_that_a_patch_replaces_is_guarded_unless_the_entry_says_so() {
    let listing = json!({"tolerations": [{"key": "a"}]});
    let (change, schema) = (ResourceChange::new(pod(json!({})), pod(listing.clone())), KindSchema::new("v1", "Pod"));
    let guards =
        |options| lines(&as_written(&change, &stating(listing.clone(), options), schema.root()).unwrap().before);
    assert_eq!(guards(json!({})), ["test /tolerations null"]);
    assert_eq!(guards(json!({"lists": "replace"})), [""; 0]);
}

#[test]
fn a_volume_is_switched_from_whichever_source_it_has() {
    let claim = json!({"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "c"}}]});
    let switch = ResourceChange::new(pod(json!({"volumes": [{"name": "data", "emptyDir": {}}]})), pod(claim.clone()));
    assert_eq!(
        lines(&operations(&switch, &stating(claim, json!({}))).unwrap()),
        [
            "test /volumes/0/name data",
            "test /volumes/0/persistentVolumeClaim null",
            "replace /volumes/0 {name:data,persistentVolumeClaim:{claimName:c}}"
        ]
    );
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
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn one_change_always_has_operations_that_make_it(before in value(), after in value(), is_stated: bool, goes_first: bool) {
        let spec = |list: &Value| json!({"containers": list, "other": list});
        let options = if goes_first { json!({"order": "kustomize"}) } else { json!({}) };
        let intent = if is_stated { stating(spec(&after), options) } else { Intent::default() };
        let change = ResourceChange::new(pod(spec(&before)), pod(spec(&after)));
        let operations = with_remedy(&operations(&change, &intent).unwrap());
        prop_assert_eq!(stock::apply_operations(&change.before, &operations), Some(change.after));
    }
}
