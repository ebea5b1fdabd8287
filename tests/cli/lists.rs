//! Advice from the merge: how it is shown, when it stays quiet, and that each hint keeps what was lost.

use serde_json::{Value, json};

use crate::support::web::{WEB, patch_config};
use crate::support::{Folder, Ran, config, documents, resource_list};

const LOSES_FLAG: &str = "spec: {template: {spec: {containers: [{name: app, args: [--w]}]}}}";

/// Patches the `spec` of a custom resource, under a config that has `settings` at its top.
fn patch_spec(base: &str, patch: &str, settings: &str) -> Ran {
    let resource = format!("apiVersion: example.com/v1\nkind: Thing\nmetadata: {{name: web}}\nspec: {base}\n");
    let config = patch_config(settings, &format!("spec: {patch}"));
    Folder::with(&[("in.yaml", &resource), ("config.yaml", &config)]).krm_patch_line("run -c config.yaml in.yaml")
}

fn spec_of(ran: Ran) -> Value {
    documents(&ran.reports(0, &[]).stdout)[0]["spec"].clone()
}

#[test]
fn advice_fails_only_the_strictest_run() {
    let folder = Folder::with(&[("web.yaml", WEB), ("config.yaml", &patch_config("", LOSES_FLAG))]);
    let run = |flags: &str| folder.krm_patch_line(format!("run -c config.yaml web.yaml {flags}").trim());
    run("").reports(0, &["advice list-replaced"]);
    run("--strict").reports(0, &["advice list-replaced"]);
    run("--strict=all").reports(1, &["error list-replaced"]);
    run("--strict=all --skip list-replaced").reports(0, &[]);
}

#[test]
fn advice_is_a_warning_among_results() {
    let input = resource_list(WEB, &patch_config("strict: true", LOSES_FLAG));
    let output = Folder::with(&[]).krm_patch_on(&input, &[]).success();
    assert_eq!(documents(&output)[0]["results"][0]["severity"], "warning");
}

#[test]
fn the_merge_keys_in_a_hint_keep_what_was_lost() {
    let base = "{groups: [{name: a, rules: [{alert: Slow, expr: x, for: 5m}, {record: sum, expr: z}]}, {name: b}]}";
    let patch = "{groups: [{name: a, rules: [{alert: Slow, for: 30m}]}]}";
    let said = patch_spec(base, patch, "").reports(0, &["advice list-replaced"]).said();
    assert!(said.contains("lost: [name=a].rules[alert=Slow].expr, [name=a].rules[record=sum], [name=b]"), "{said}");

    let merge_keys = said.split('`').nth(1).unwrap();
    let rules = json!([{"alert": "Slow", "expr": "x", "for": "30m"}, {"record": "sum", "expr": "z"}]);
    let kept = json!({"groups": [{"name": "a", "rules": rules}, {"name": "b"}]});
    assert_eq!(spec_of(patch_spec(base, patch, merge_keys)), kept);
}

#[test]
fn a_hint_fits_the_list() {
    let cases = [
        ("{l: [{configMapRef: {name: a}}]}", "{l: [{configMapRef: {name: b}}]}", "`- $patch: merge`"),
        ("{l: [{url: a, wait: 1}]}", "{l: [{url: a}]}", "keys: [url]"),
        ("{l: [{name: a, v: 1, w: 1}, {name: a, v: 2}]}", "{l: [{name: a, v: 3}]}", "restate it"),
        ("{args: [--a, --b]}", "{args: [--a]}", "`- $patch: merge`"),
        ("{args: [serve, --b]}", "{args: [migrate]}", "restate it"),
        ("{extraArgs: [--set=a, --set=b]}", "{extraArgs: [--set=a]}", "lost: --set"),
    ];
    for (base, patch, hint) in cases {
        let said = patch_spec(base, patch, "").reports(0, &["advice list-replaced"]).said();
        assert!(said.contains(hint), "{said}");
    }
}

#[test]
fn a_list_that_is_only_edited_gets_no_advice() {
    let cases = [
        ("{l: [{setWeight: 20}, {pause: {}}]}", "{l: [{setWeight: 50}, {pause: {}}]}"),
        ("{l: [{resources: [pods], verbs: [get]}]}", "{l: [{resources: [pods], verbs: [get, list]}]}"),
        ("{l: [{host: a, http: {path: /, to: web}}]}", "{l: [{host: b, http: {path: /, to: web}}]}"),
        ("{l: [{name: a}, {name: b}]}", "{l: [{name: b}, {name: a}]}"),
        ("{l: [{name: a, wait: 1}]}", "{l: [{name: a, wait: null}]}"),
        ("{l: [{name: a}]}", "{l: []}"),
        ("{command: [app, --a], args: [--b]}", "{command: [app], args: [--a, --b]}"),
    ];
    for (base, patch) in cases {
        patch_spec(base, patch, "").reports(0, &[]);
    }
}

#[test]
fn a_near_miss_is_found_in_a_merge_patch_and_among_deleted_values() {
    let entry = "patches:\n- {target: {name: web}, type: merge, patch: 'spec: {tempalte: null}'}\n";
    let folder = Folder::with(&[("web.yaml", WEB), ("config.yaml", &config("Patch", entry))]);
    folder.krm_patch_line("run -c config.yaml --strict=all web.yaml").refusal(&["did you mean template?"]);
    patch_spec("{l: [backup]}", "{$deleteFromPrimitiveList/l: [bakcup]}", "").reports(0, &["advice near-miss"]);
}

#[test]
fn a_near_miss_is_found_in_a_json_add_unless_the_patch_names_both() {
    let run = |more: &str| {
        let patch = format!("[{{op: add, path: /spec/replica, value: 2}}{more}]");
        Folder::with(&[("config.yaml", &patch_config("", &patch))]).krm_patch_on(WEB, &["run", "-c", "config.yaml"])
    };
    assert!(run("").stderr.contains("(did you mean replicas?)"));
    assert!(!run(", {op: remove, path: /spec/replicas}").stderr.contains("[near-miss]"));
}

#[test]
fn a_field_that_the_schema_has_is_no_near_miss() {
    let pod = |field: &str| format!("{{containers: [{{name: app, image: app}}], {field}: true}}");
    patch_spec(&pod("hostPID"), "{hostIPC: true}", "").reports(0, &[]);
    patch_spec(&pod("hostnetwork"), "{hostNetwork: true}", "").reports(0, &[]);
}

#[test]
fn the_merge_keys_in_a_hint_reach_into_embedded_text() {
    let resource =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a.yaml: 'l: [{id: a, b: 1}, {id: c}]'}}";
    let run = |settings: &str| {
        let entry = "patches: [{target: {name: a}, embedded: /data/a.yaml, patch: 'l: [{id: a, b: 2}]'}]";
        let folder = Folder::with(&[("config.yaml", &config("Patch", &format!("{settings}\n{entry}\n")))]);
        folder.krm_patch_on(resource, &["run", "-c", "config.yaml"])
    };
    let said = run("").said();
    let merge_keys = said.split('`').nth(1).unwrap();
    assert_eq!(merge_keys, "mergeKeys: [{kind: ConfigMap, path: /data/a.yaml/l, keys: [id]}]");
    assert!(run(merge_keys).reports(0, &[]).stdout.contains("l: [{id: a, b: 2}, {id: c}]"));
}
