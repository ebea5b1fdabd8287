use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{NodeIdentifiers, PatchPlan};
use crate::diagnostics::Remarks;
use crate::flags::{FlagIntent, Program};
use crate::kubeadm::export::normalized::Normalized;
use crate::kubeadm::export::pairs::intent_of_hand_edit;
use crate::kubeadm::patches::PatchTarget;
use crate::kubeadm::patches::stock::StockPatch;

const TARGET: PatchTarget = PatchTarget::Program(Program::ApiServer);

fn pod(flags: &[&str], volumes: Value) -> Value {
    let command = [&["kube-apiserver"], flags].concat();
    let containers = json!([{"name": "kube-apiserver", "image": "kube-apiserver:v1", "command": command}]);
    json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": containers, "volumes": volumes}})
}

fn exported_onto(mut object: Value, generated: &Value, edited: &Value) -> Value {
    let mut remarks = Remarks::default();
    // These short command lines often lose most of their flags, which would be refused as a slip.
    let intent = FlagIntent { removes_by_position: true, ..intent_of_hand_edit(generated, edited, TARGET) };
    let plan = PatchPlan::between(generated, edited, TARGET, &NodeIdentifiers::default(), &intent, &mut remarks);
    let patches = [plan.strategic.map(StockPatch::Strategic), plan.json.map(StockPatch::Json)];
    patches.iter().flatten().for_each(|patch| patch.apply(&mut object, &mut remarks));
    assert!(!remarks.has_errors(), "{remarks:?}");
    object
}

#[test]
fn the_stock_merge_keeps_a_volumes_old_source_and_puts_new_volumes_first() {
    let mut object = pod(&[], json!([{"name": "a", "hostPath": {"path": "/a"}}, {"name": "b", "emptyDir": {}}]));
    let patch = json!({"spec": {"volumes": [{"name": "c", "emptyDir": {}}, {"name": "a", "emptyDir": {}}]}});
    StockPatch::Strategic(patch).apply(&mut object, &mut Remarks::default());
    let both = json!({"name": "a", "hostPath": {"path": "/a"}, "emptyDir": {}});
    assert_eq!(object["spec"]["volumes"], json!([{"name": "c", "emptyDir": {}}, both, {"name": "b", "emptyDir": {}}]));
}

#[test]
fn the_order_of_one_flags_values_has_meaning_and_that_of_flags_has_none() {
    let meaning = |flags: &[&str]| Normalized::of(&pod(flags, Value::Null), TARGET);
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
            prop_assert_eq!(Normalized::of(&result, TARGET), Normalized::of(&wanted, TARGET));
        }
    }
}
