//! Args edits with `path`, in each form that flags can have.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, config, documents};

fn release(name: &str, values: &str) -> String {
    format!(
        "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {name}}}\nspec:\n  values: {values}\n"
    )
}

fn run(edit: &str, input: &str) -> Ran {
    let config = config("Args", &format!("edits:\n- {{target: {{name: 'shop.*'}}, {edit}}}\n"));
    Folder::with(&[("args.yaml", &config)]).krm_patch_on(input, &["run", "-c", "args.yaml"])
}

fn values_after(edit: &str, values: &str) -> Value {
    let once = run(edit, &release("shop", values)).success();
    assert_eq!(run(edit, &once).success(), once, "a second run of {edit}");
    documents(&once)[0]["spec"]["values"].take()
}

#[test]
fn a_flag_that_the_list_has_without_dashes_is_refused() {
    let edit = "path: /spec/values/args, remove: [--v]";
    run(edit, &release("shop", "{args: [v=2, debug]}")).reports(1, &["error flag-spelling"]);
    assert_eq!(values_after(edit, "{args: [--set, v=2]}")["args"], json!(["--set", "v=2"]));
}

#[test]
fn all_six_operations_work_in_each_form() {
    let edit = "path: /spec/values/args, remove: [--debug], removeItems: [--gates=A], set: [--v=2, --quiet], \
                prepend: [--first=a], add: [--peer=b], addItems: [--gates=C=true]";
    let entries = |pairs: &str| {
        let entry = |(name, value)| format!("{{name: {name}, value: '{value}'}}");
        format!(
            "[{}]",
            pairs.split(' ').filter_map(|pair| pair.split_once('=')).map(entry).collect::<Vec<_>>().join(",")
        )
    };
    for (before, after) in [
        (
            "[--debug, --v, 1, '--gates=A=true,B=true', --first=z, --port, 80]".to_owned(),
            "[--v, '2', '--gates=B=true,C=true', --first=a, --first=z, --port, 80, --quiet, --peer=b]".to_owned(),
        ),
        (
            entries("debug=true v=1 gates=A=true,B=true first=z peer=a"),
            entries("v=2 gates=B=true,C=true first=a first=z peer=a peer=b quiet=true"),
        ),
        (
            "{debug: true, v: 1, gates: 'A=true,B=true', port: 80}".to_owned(),
            "{v: '2', gates: 'B=true,C=true', port: 80, quiet: 'true', first: a, peer: b}".to_owned(),
        ),
    ] {
        assert_eq!(values_after(edit, &format!("{{args: {before}}}"))["args"], documents(&after)[0]);
    }
}

#[test]
#[rustfmt::skip]
fn a_field_keeps_its_form() {
    for (before, edit, after) in [
        ("{}", "set: [--v=2]", "{args: [--v=2]}"),
        ("{}", "remove: [--v]", "{}"),
        ("{args: null}", "set: [--v=2]", "{args: [--v=2]}"),
        ("{args: {}}", "set: [--v=2]", "{args: {v: '2'}}"),
        ("{args: [--v=1]}", "remove: [--v]", "{args: []}"),
        ("{args: {v: 1}}", "remove: [--v]", "{args: {}}"),
        ("{args: {v: 1, up: true}}", "set: [--v=1, --up]", "{args: {v: 1, up: true}}"),
        ("{args: {--v: 1}}", "set: [--v=2, --w=3]", "{args: {--v: '2', --w: '3'}}"),
        ("{args: {s: [a]}}", "add: [--s=b]", "{args: {s: [a, b]}}"),
        ("{args: [{name: a}, {name: v, value: 1, note: x}]}", "set: [--a, --v=2]", "{args: [{name: a}, {name: v, value: '2', note: x}]}"),
        ("{command: [java], args: [-jar, a.jar]}", "set: [-Xmx1g]", "{command: [java], args: [-Xmx1g, -jar, a.jar]}"),
        ("{command: [app]}", "set: [--v=1]", "{command: [app], args: [--v=1]}"),
        ("{command: [app], args: [--v=1]}", "remove: [--v]", "{command: [app], args: []}"),
    ] {
        assert_eq!(values_after(&format!("path: /spec/values/args, {edit}"), before), documents(after)[0], "{before}");
    }
}

#[test]
fn a_path_picks_elements_as_in_a_json_patch() {
    let before = "[{name: a, flags: [--v=1]}, {name: b}]";
    let after = |step: &str| values_after(&format!("path: '/spec/values/{step}/flags', set: [--v=2]"), before);
    assert_eq!(after("[name=a]"), json!([{"name": "a", "flags": ["--v=2"]}, {"name": "b"}]));
    assert_eq!(after("*"), json!([{"name": "a", "flags": ["--v=2"]}, {"name": "b", "flags": ["--v=2"]}]));
}

#[test]
fn what_a_path_cannot_do_is_refused() {
    for (values, edit, finding) in [
        ("{args: {s: a}}", "path: /spec/values/args, prepend: [--s=b]", "error repeated-flag"),
        ("{args: {s: a}}", "path: /spec/values/args, before: x, set: [--s=b]", "error invalid-config"),
        ("{args: --v=1}", "path: /spec/values/args, set: [--v=2]", "error wrong-type"),
        ("{args: [{v: 1}]}", "path: /spec/values/args, set: [--v=2]", "error wrong-type"),
        ("{image: {tag: a}}", "path: /spec/values, set: [--v=2]", "error wrong-type"),
        ("{extraArgs: []}", "path: /spec/values/extraArg, set: [--v=2]", "error near-miss"),
        ("{args: {insecure: true}}", "path: /spec/values/args, remove: [--insecur]", "error near-miss"),
        ("{command: [sh, -c], args: [app]}", "path: /spec/values/args, set: [--v=2]", "error command-line"),
        ("[]", "path: '/spec/values/*/args', set: [--v=2]", "error missing-path"),
        ("{}", "path: /spec/values/a/args, set: [--v=2]", "error missing-path"),
        ("{}", "path: spec.values.args, set: [--v=2]", "error invalid-config"),
        ("{}", "path: '', set: [--v=2]", "error invalid-config"),
        ("{}", "path: /spec/values/args, container: app, set: [--v=2]", "error invalid-config"),
    ] {
        run(edit, &release("shop", values)).reports(1, &[finding]);
    }
}

#[test]
fn only_a_match_of_another_kind_may_lack_the_path() {
    let (edit, first) = ("path: /spec/values/a/args, set: [--v=2]", release("shop", "{a: {}}"));
    run(edit, &format!("{first}---\napiVersion: v1\nkind: Service\nmetadata: {{name: shop}}\n")).success();
    run(edit, &(first + &release("shop-2", "{}"))).reports(1, &["error missing-path"]);
}

#[test]
fn a_path_to_kubeadms_extra_args_keeps_its_defaults() {
    let input = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nmetadata: {name: shop}\n";
    let output = run("path: /apiServer/extraArgs, addItems: [--enable-admission-plugins=AlwaysPullImages]", input);
    assert!(output.success().contains("value: NodeRestriction,AlwaysPullImages"));
}
