//! The tables behind the flag rules, against the programs' own parsers. With `--version`, a program only reads its flags.

use serde_json::{Value, json};

use super::{container_in, pod, run_edits};
use crate::known_flags::{KUBERNETES, rows_of};
use crate::kubeadm_node::{IPV4, kubeadm, kubeadm_config};
use crate::support::{Folder, Ran};

fn parsed_by(program: &str, flag: &str) -> Ran {
    Folder::with(&[]).run(program, &[flag, "--version"])
}

#[test]
#[ignore = "needs kube-apiserver, kube-controller-manager, kube-scheduler and kubelet"]
fn each_removed_flag_is_unknown_and_each_hidden_one_is_not() {
    let judged_part = |table: &'static str| table.split_once("\n# No program that the tests run").unwrap().0;
    let removed = judged_part(include_str!("../../../src/flags/removed.txt"));
    let hidden = judged_part(include_str!("../../../src/flags/unlisted.txt"));
    for program in KUBERNETES {
        for (table, is_gone) in [(removed, true), (hidden, false)] {
            for name in rows_of(table, program).into_keys() {
                let ran = parsed_by(program, &format!("--{name}=0"));
                assert_eq!(ran.stderr.contains("unknown flag"), is_gone, "{program} --{name}");
                assert_eq!(ran.status != Some(0), is_gone, "{program} --{name}");
            }
        }
    }
}

#[test]
#[ignore = "needs kube-scheduler"]
fn a_value_is_warned_of_exactly_if_go_refuses_it() {
    let values = [
        ("profiling", "t F TRUE tRUE 1 2 on "),
        ("kube-api-burst", "+5 -5 0x10 1_000 1.0 1k 5s "),
        ("kube-api-qps", "1 .5 1e3 Inf 1,5 "),
        ("log-flush-frequency", "0 00 5 -1.5h .5s 1h2m3s 5µs 1d 5S s "),
    ];
    for (name, values) in values {
        for flag in values.split(' ').map(|value| format!("--{name}={value}")) {
            let resource = pod("app", json!({"command": ["kube-scheduler", flag]})).to_string();
            let checked = Folder::with(&[]).krm_patch_on(&resource, &["check", "--strict"]);
            assert_eq!(checked.status == Some(0), parsed_by("kube-scheduler", &flag).status == Some(0), "{flag}");
        }
    }
}

#[test]
#[ignore = "needs etcd"]
fn etcd_reads_each_number_and_duration_as_the_table_says() {
    for (name, heading) in rows_of(include_str!("../../../src/flags/known.txt"), "etcd") {
        let accepts = |value| parsed_by("etcd", &format!("--{name}={value}")).status == Some(0);
        let read_as = match (accepts("1"), accepts("1s")) {
            (true, false) if heading != "switch" => Some("one integer"),
            (false, true) => Some("one duration"),
            _ => None,
        };
        assert_eq!(read_as, ["one integer", "one duration"].contains(&heading).then_some(heading), "--{name}");
    }
}

#[test]
#[ignore = "needs kube-apiserver, kube-controller-manager and kube-scheduler"]
fn add_items_starts_from_each_list_that_the_help_gives_as_a_default() {
    let default = regex::Regex::new(r"(?m)^ +--([\w-]+) strings.*(?:\n {8,}.*)* \(default \[(.+)\]\)$").unwrap();
    for program in &KUBERNETES[..3] {
        let help = Folder::with(&[]).run(program, &["--help"]).success();
        let defaults: Vec<_> = default.captures_iter(&help).collect();
        assert!(!defaults.is_empty(), "{program}");
        for (_, [name, list]) in defaults.iter().map(regex::Captures::extract) {
            let ran =
                run_edits(&pod("app", json!({"command": [program]})), json!([{"addItems": [format!("--{name}=x")]}]));
            assert_eq!(container_in(&ran.success())["command"][1], format!("--{name}={list},x"));
        }
    }
}

/// A value of a type of `kubelet.txt`, and one that is not.
fn samples(kind: &str) -> [Value; 2] {
    match kind.split_once(" of ") {
        Some(("list", inner)) => samples(inner).map(|value| json!([value])),
        Some((_, inner)) => samples(inner).map(|value| json!({"key": value})),
        None => match kind {
            "boolean" => [json!(true), json!("true")],
            "integer" => [json!(1), json!(1.5)],
            "number" => [json!(0.5), json!("0.5")],
            "duration" => [json!("1m"), json!(60)],
            "duration or nanoseconds" => [json!(60), json!("1d")],
            "quantity" => [json!(1), json!(true)],
            "object" => [json!({}), json!("x")],
            // One of the strings is a time.
            _ => [json!("2026-01-01T00:00:00Z"), json!(1)],
        },
    }
}

/// Sets the field at a path of `kubelet.txt`, in the first element of any list on the way.
fn put(config: &mut Value, path: &str, value: Value) {
    let mut field = config;
    for key in path.split('.') {
        field = if field.is_array() { &mut field[0][key] } else { &mut field[key] };
    }
    *field = value;
}

#[test]
#[ignore = "needs kubeadm"]
fn kubeadm_and_check_agree_on_the_fields_of_the_kubelets_config() {
    let table = include_str!("../../../src/check/control_plane/kubelet.txt");
    let (mut fields, mut kind) = (Vec::new(), "");
    for line in table.split_once("# kubeadm does not judge").unwrap().0.lines().filter(|line| !line.starts_with('#')) {
        match line.strip_suffix(':') {
            Some(heading) => kind = heading,
            None => fields.extend(line.split_whitespace().map(|path| (path, kind))),
        }
    }
    fields.retain(|(path, _)| !["apiVersion", "kind"].contains(path));
    fields.sort_unstable();
    let mut whole = json!({"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"});
    for (path, kind) in &fields {
        put(&mut whole, path, samples(kind)[0].clone());
    }
    let verdicts = |kubelet: &Value| {
        let config = format!("{}---\n{kubelet}\n", kubeadm_config("v1beta4", IPV4, &json!({})));
        let folder = Folder::with(&[("config.yaml", &config)]);
        let ours = folder.krm_patch_on(&kubelet.to_string(), &["check", "--strict"]);
        [kubeadm(&folder, &["config", "validate", "--config", "config.yaml"]), ours]
    };
    for ran in verdicts(&whole) {
        ran.success();
    }

    let mut seen = std::collections::HashSet::new();
    let one_of_each_type = fields.iter().filter(|(_, kind)| seen.insert(*kind));
    let wrong = one_of_each_type.map(|(path, kind)| (*path, samples(kind)[1].clone()));
    for (path, value) in wrong.chain([("maxPodz", json!(1)), ("registerWithTaints.efect", json!("x"))]) {
        let mut spoilt = whole.clone();
        put(&mut spoilt, path, value);
        assert!(verdicts(&spoilt).iter().all(|ran| ran.status != Some(0)), "{path}");
    }
}
