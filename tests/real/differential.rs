//! Seeded patches on which kustomize and kubectl are right, and on which our matching `order` must agree with them.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Map, Value, json};

use crate::support::{Folder, config, documents};

const CASES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Base,
    Patch,
}

/// Some of the keys, in any order, each with a body. A patch may delete an element instead.
fn keyed(key: &'static str, keys: Vec<Value>, body: BoxedStrategy<Value>, side: Side) -> BoxedStrategy<Value> {
    let most = keys.len();
    let chosen = subsequence(keys, 1..=most).prop_shuffle();
    let bodies = proptest::collection::vec((body, prop::bool::weighted(0.15)), most);
    let list = (chosen, bodies).prop_map(move |(keys, bodies)| {
        let elements = keys.into_iter().zip(bodies).enumerate().map(|(index, (name, (body, deletes)))| {
            // The first is never a delete, since the tools disagree on what only deleting leaves behind.
            let mut element =
                if deletes && side == Side::Patch && index > 0 { json!({"$patch": "delete"}) } else { body };
            element[key] = name;
            element
        });
        elements.collect()
    });
    list.boxed()
}

fn names(names: &[&str]) -> Vec<Value> {
    names.iter().copied().map(Value::from).collect()
}

/// A patch has some of the fields. The base has all, since both tools leak directives into what they create.
fn fields(fields: Vec<(&'static str, BoxedStrategy<Value>)>, side: Side) -> BoxedStrategy<Value> {
    let each = fields.into_iter().map(|(key, value)| (Just(key), value, prop::bool::weighted(0.6))).collect::<Vec<_>>();
    let present = each.prop_map(move |fields| {
        let present = fields.into_iter().filter(|(_, _, is_there)| *is_there || side == Side::Base);
        Value::Object(present.map(|(key, value, _)| (key.to_owned(), value)).collect())
    });
    present.boxed()
}

fn text_map(side: Side) -> BoxedStrategy<Value> {
    let values = if side == Side::Patch { vec![json!("x"), json!("on"), Value::Null] } else { names(&["p", "0400"]) };
    let entries = proptest::collection::btree_map(select(&["a", "b", "c"][..]), select(values), 1..3);
    entries
        .prop_map(|entries| {
            entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
        })
        .boxed()
}

fn one_field(key: &'static str, values: &[&str]) -> BoxedStrategy<Value> {
    select(names(values)).prop_map(move |value| json!({key: value})).boxed()
}

/// `lists` says whether the container's lists may hold deletes.
fn container(side: Side, lists: Side) -> BoxedStrategy<Value> {
    let ports = [80, 443, 8080, 9090].map(Value::from).to_vec();
    let container = vec![
        ("image", select(names(&["app:1", "app:2"])).boxed()),
        ("args", subsequence(names(&["--a", "--b=1", "c"]), 1..3).prop_map(Value::from).boxed()),
        ("env", keyed("name", names(&["A", "B", "C", "D", "E", "F"]), one_field("value", &["1", "two"]), lists)),
        ("ports", keyed("containerPort", ports, one_field("hostIP", &["::1", "127.0.0.1"]), lists)),
        ("volumeMounts", keyed("mountPath", names(&["/a", "/b", "/c"]), one_field("name", &["u", "v"]), lists)),
    ];
    fields(container, side)
}

fn deployment(side: Side) -> BoxedStrategy<Value> {
    // The base has both of these containers, so that a delete always has a list to act on.
    let containers = (container(side, side), container(side, side)).prop_map(|(mut app, mut proxy)| {
        (app["name"], proxy["name"]) = ("app".into(), "proxy".into());
        for port in proxy.get_mut("ports").and_then(Value::as_array_mut).into_iter().flatten() {
            port["protocol"] = "TCP".into();
        }
        vec![app, proxy]
    });
    let claim =
        one_field("claimName", &["one", "two"]).prop_map(|claim| json!({"persistentVolumeClaim": claim})).boxed();
    let spread = one_field("whenUnsatisfiable", &["DoNotSchedule"]);
    let pod = vec![
        ("containers", containers.prop_shuffle().prop_map(Value::from).boxed()),
        ("initContainers", keyed("name", names(&["p", "q", "r", "s"]), container(side, Side::Base), side)),
        ("volumes", keyed("name", names(&["u", "v", "w", "x"]), claim, side)),
        ("tolerations", one_field("key", &["spot", "edge"]).prop_map(|toleration| json!([toleration])).boxed()),
        ("nodeSelector", text_map(side)),
        ("topologySpreadConstraints", keyed("topologyKey", names(&["zone", "rack", "host"]), spread, Side::Base)),
    ];
    let finalizers =
        subsequence(names(&["a.io/a", "a.io/b", "a.io/c"]), 1..3).prop_shuffle().prop_map(Value::from).boxed();
    let metadata = fields(vec![("labels", text_map(side)), ("finalizers", finalizers)], side);
    let whole = (metadata, fields(pod, side)).prop_map(|(metadata, pod)| {
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"template": {"spec": pod}}})
    });
    whole.boxed()
}

/// Pairs of a base and its patch, each pair with its own name.
fn pairs() -> Vec<[Value; 2]> {
    let mut runner = TestRunner::deterministic();
    let sides = [deployment(Side::Base), deployment(Side::Patch)];
    let pair = |number: usize| {
        sides.each_ref().map(|side| {
            let mut resource = side.new_tree(&mut runner).unwrap().current();
            resource["metadata"]["name"] = format!("case-{number:03}").into();
            resource
        })
    };
    (0..CASES).map(pair).collect()
}

fn folder_of(pairs: &[[Value; 2]]) -> Folder {
    let stream = |side: usize| pairs.iter().map(|pair| format!("---\n{}\n", pair[side])).collect::<String>();
    Folder::with(&[("base.yaml", &stream(0)), ("patch.yaml", &stream(1))])
}

fn assert_agreement(pairs: &[[Value; 2]], order: &str, theirs: &[Value]) {
    let folder = folder_of(pairs);
    // The two tools replace lists and validate nothing, and the generated resources are fragments.
    let settings =
        format!("options: {{order: {order}, lists: replace}}\nskip: [required, missing-image, dangling-mount]");
    folder.write("config.yaml", config("Patch", &format!("{settings}\npatches:\n- path: patch.yaml\n")));
    let ours = documents(&folder.krm_patch(&["run", "-c", "config.yaml", "base.yaml"]).success());
    assert_eq!((ours.len(), theirs.len()), (CASES, CASES));
    let differing: Vec<_> =
        pairs.iter().zip(ours.iter().zip(theirs)).filter(|(_, (ours, theirs))| ours != theirs).collect();
    if let Some(([base, patch], (ours, theirs))) = differing.first() {
        let [ours, theirs] = [ours, theirs].map(|value| {
            let mut sorted = Value::clone(value);
            sorted.sort_all_objects();
            sorted
        });
        panic!("{} differ; the first:\nbase {base}\npatch {patch}\nours {ours}\n{order} {theirs}", differing.len());
    }
}

#[test]
#[ignore = "needs kustomize"]
fn order_kustomize_gives_kustomizes_result() {
    let pairs = pairs();
    let folder = folder_of(&pairs);
    folder.write("kustomization.yaml", "resources: [base.yaml]\npatches:\n- path: patch.yaml\n");
    let built = folder.run("kustomize", &["build"]).success();
    assert_agreement(&pairs, "kustomize", &documents(&built));
}

#[test]
#[ignore = "needs kubectl"]
fn order_kubectl_gives_kubectls_result() {
    let pairs = pairs();
    let patched = pairs.iter().flat_map(|[base, patch]| {
        let folder = Folder::with(&[("base.json", &base.to_string())]);
        let arguments = ["patch", "--local", "-f", "base.json", "-o", "json", "--patch", &patch.to_string()];
        documents(&folder.run("kubectl", &arguments).success())
    });
    assert_agreement(&pairs, "kubectl", &patched.collect::<Vec<_>>());
}
