use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Meaning, NodeMarks, PatchTarget, Plan, stock};
use crate::diagnostics::Remarks;
use crate::flags::{FlagIntent, Program};

const TARGET: PatchTarget = PatchTarget::Program(Program::ApiServer);

fn pod(flags: &[&str], volumes: Value) -> Value {
    let command = [&["kube-apiserver"], flags].concat();
    let containers = json!([{"name": "kube-apiserver", "image": "kube-apiserver:v1", "command": command}]);
    json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": containers, "volumes": volumes}})
}

fn exported_onto(mut object: Value, generated: &Value, edited: &Value) -> Value {
    let mut remarks = Remarks::default();
    // These short command lines often lose most of their flags, which would be refused as a slip.
    let intent = FlagIntent { removes_by_position: true, ..FlagIntent::of_files(generated, edited, TARGET) };
    let plan = Plan::between(generated, edited, TARGET, &NodeMarks::default(), &intent, &mut remarks);
    plan.strategic.iter().for_each(|patch| stock::apply_strategic(&mut object, patch, &mut remarks));
    plan.json.iter().for_each(|patch| stock::apply_json(&mut object, patch, &mut remarks));
    assert!(!remarks.has_errors(), "{remarks:?}");
    object
}

#[test]
fn the_stock_merge_keeps_a_volumes_old_source_and_puts_new_volumes_first() {
    let mut object = pod(&[], json!([{"name": "a", "hostPath": {"path": "/a"}}, {"name": "b", "emptyDir": {}}]));
    let patch = json!({"spec": {"volumes": [{"name": "c", "emptyDir": {}}, {"name": "a", "emptyDir": {}}]}});
    stock::apply_strategic(&mut object, &patch, &mut Remarks::default());
    let both = json!({"name": "a", "hostPath": {"path": "/a"}, "emptyDir": {}});
    assert_eq!(object["spec"]["volumes"], json!([{"name": "c", "emptyDir": {}}, both, {"name": "b", "emptyDir": {}}]));
}

#[test]
fn the_order_of_one_flags_values_has_meaning_and_that_of_flags_has_none() {
    let meaning = |flags: &[&str]| Meaning::of(&pod(flags, Value::Null), TARGET);
    assert_eq!(
        meaning(&["--a=1", "--api-audiences=x,y"]),
        meaning(&["--api-audiences=x", "--a=1", "--api-audiences=y"])
    );
    assert_ne!(meaning(&["--a=1", "--a=2"]), meaning(&["--a=2", "--a=1"]));
    assert_ne!(
        meaning(&["--service-account-issuer=x,y"]),
        meaning(&["--service-account-issuer=x", "--service-account-issuer=y"])
    );
}

fn flags() -> impl Strategy<Value = Vec<&'static str>> {
    const WORDS: &[&str] = &[
        "--service-account-issuer=a",
        "--service-account-issuer=b",
        "--service-account-issuer=c",
        "--api-audiences=x",
        "--api-audiences=x,y",
        "--api-audiences=y,x",
        "--profiling",
        "--profiling=false",
        "--v=2",
        "-v=3",
    ];
    prop::collection::vec(prop::sample::select(WORDS), 0..7)
}

fn volumes() -> impl Strategy<Value = Value> {
    let sources = [
        ("emptyDir", json!({})),
        ("emptyDir", json!({"medium": "Memory"})),
        ("hostPath", json!({"path": "/a"})),
        ("hostPath", json!({"path": "/b", "type": "File"})),
    ];
    let names = prop::sample::subsequence(vec!["a", "b", "c", "d"], 0..=4).prop_shuffle();
    (names, prop::collection::vec(prop::sample::select(sources.to_vec()), 4)).prop_map(|(names, sources)| {
        names.into_iter().zip(sources).map(|(name, (kind, source))| json!({"name": name, kind: source})).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_plan_gives_the_edited_pod_wherever_other_flags_stand(
        old in flags(), new in flags(), old_volumes in volumes(), new_volumes in volumes(),
    ) {
        let (generated, edited) = (pod(&old, old_volumes.clone()), pod(&new, new_volumes.clone()));
        for others in [&[][..], &["--first", "--second=2"]] {
            let result = exported_onto(pod(&[others, &old].concat(), old_volumes.clone()), &generated, &edited);
            let wanted = pod(&[others, &new].concat(), new_volumes.clone());
            prop_assert_eq!(Meaning::of(&result, TARGET), Meaning::of(&wanted, TARGET));
        }
    }
}
