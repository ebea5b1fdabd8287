//! Patches that would apply, and would not do what they say. `skip` gives the result all the same.

use crate::support::web::{WEB, patch_config};
use crate::support::{Folder, Ran, config};

const POD: &str = "\
apiVersion: example.com/v1
kind: Thing
metadata: {name: web}
spec:
  settings: {retries: 1, targets: [a]}
  initContainers: [{name: fetch, image: f}, {name: migrate, image: m}]
  containers:
  - name: server
    image: shop:1
    resources: {limits: {cpu: 1}}
    env: [{name: A, value: $(B)}, {name: B, value: b}, {name: C, value: c}]
";

fn run(resource: &str, patch: &str, settings: &str) -> Ran {
    Folder::with(&[("config.yaml", &patch_config(settings, patch))])
        .krm_patch_on(resource, &["run", "-c", "config.yaml"])
}

fn container(fields: &str) -> String {
    format!("spec: {{containers: [{{name: server, {fields}}}]}}")
}

#[test]
fn a_slip_is_refused_unless_its_rule_is_skipped() {
    for (patch, rule, words) in [
        ("spec: {settings: }".to_owned(), "dropped-field", "drops retries, targets"),
        (container("env: "), "dropped-field", "drops A, B, C"),
        (container("resources: {limits: {}}"), "no-effect", "containers[name=server].resources.limits"),
        ("spec: {settings: [{retries: 2}]}".to_owned(), "wrong-type", "a list where the base has a map"),
        ("spec: {settings: {targets: {a: b}}}".to_owned(), "wrong-type", "a map where the base has a list"),
        ("spec: {settings: {targets: b}}".to_owned(), "wrong-type", "a string where the base has a list"),
        ("spec: {settings: 2}".to_owned(), "wrong-type", "drops retries, targets"),
        ("spec: {settings: {retires: 2}}".to_owned(), "near-miss", "did you mean retries?"),
        ("spec: {settings: {$deleteFromPrimitiveList/targets: [A]}}".to_owned(), "near-miss", "did you mean a?"),
        ("spec: {containers: [{name: sever, image: other}]}".to_owned(), "near-miss", "did you mean server?"),
        ("spec: {containers: [{name: app, image: shop:2}]}".to_owned(), "near-miss", "`name: server`"),
        ("spec: {initContainers: [{name: migrate}, {name: fetch}]}".to_owned(), "list-order", "init containers"),
        (container("env: [{name: B}, {name: A}]"), "list-order", "B and A"),
        (container("env: [{name: C, value: x}, {name: C, value: z}]"), "repeated-element", "env[name=C]"),
    ] {
        run(POD, &patch, "").refusal(&[&format!("[{rule}]"), words]);
        run(POD, &patch, &format!("skip: [{rule}]")).success();
    }
}

#[test]
fn what_only_looks_like_a_slip_passes() {
    for patch in [
        "spec: {settings: null}".to_owned(),
        "spec: {settings: false}".to_owned(),
        "spec: {settings: {targets: $(TARGETS)}}".to_owned(),
        "spec: {settings: {retries: }, absent: }".to_owned(),
        "spec: {settings: {}, added: {}}".to_owned(),
        container("image: shop:2, resources: {}"),
        container("env: [{name: C}, {name: B}]"),
        container("env: [{name: C, value: x}, {name: C, value: x}]"),
        "spec: {containers: [{name: server, tty: true}, {name: server, stdin: true}]}".to_owned(),
        "spec: {containers: [{name: worker, image: shop:1, args: [work]}]}".to_owned(),
        "spec: {hostIPC: true}".to_owned(),
    ] {
        run(POD, &patch, "strict: true\nskip: [env-order]").success();
    }
    run(POD, "spec: {containers: [{name: sever, image: shop:2}]}", "options: {missingContainer: add}").success();
}

#[test]
fn an_empty_list_does_not_pass_for_emptying_a_keyed_one() {
    let patch = |list: &str| format!("spec: {{template: {{spec: {{{list}: []}}}}}}");
    run(WEB, &patch("containers"), "").refusal(&["[no-effect]", "`null`"]);
    run(WEB, &patch("volumes"), "").success();
}

#[test]
fn a_near_miss_is_found_in_a_merge_patch() {
    let entry = "patches:\n- {target: {name: web}, type: merge, patch: 'spec: {tempalte: null}'}\n";
    let folder = Folder::with(&[("web.yaml", WEB), ("config.yaml", &config("Patch", entry))]);
    folder.krm_patch_line("run -c config.yaml web.yaml").refusal(&["did you mean template?"]);
}

#[test]
fn a_near_miss_is_found_in_a_json_add_unless_the_patch_names_both() {
    let add = |more: &str| run(POD, &format!("[{{op: add, path: /spec/settings/retires, value: 2}}{more}]"), "");
    add("").refusal(&["did you mean retries?"]);
    add(", {op: remove, path: /spec/settings/retries}").success();
}
