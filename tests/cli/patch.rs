//! Patch on untidy input, and its options, where a case folder would say less than a few lines do.

use serde_json::{Value, json};

use crate::support::web::{WEB, patch_config};
use crate::support::{Folder, Ran, config, documents};

/// Runs a Patch whose `patches` is this one entry.
fn run(resources: &str, entry: &str) -> Ran {
    let config = config("Patch", &format!("patches:\n- {entry}\n"));
    Folder::with(&[("in.yaml", resources), ("config.yaml", &config)]).krm_patch_line("run -c config.yaml in.yaml")
}

fn thing(spec: &str) -> String {
    format!("apiVersion: example.com/v1\nkind: Thing\nmetadata: {{name: web}}\nspec: {spec}\n")
}

fn patch_thing(spec: &str, patch: &str, options: &str) -> Ran {
    run(&thing(spec), &format!("{{target: {{name: web}}, patch: '{patch}', options: {{{options}}}}}"))
}

#[track_caller]
fn spec_of(ran: Ran) -> Value {
    documents(&ran.success())[0]["spec"].clone()
}

fn config_maps(names: &[&str]) -> String {
    names.iter().map(|name| format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: '{name}'}}\n")).collect()
}

#[test]
fn an_absent_path_is_skipped_for_each_element_and_a_move_loses_nothing() {
    let skipping = |patch| patch_thing("{l: [{a: 1, b: 1}, {b: 2}]}", patch, "missingPath: skip");
    assert_eq!(spec_of(skipping("[{op: remove, path: /spec/l/*/a}]")), json!({"l": [{"b": 1}, {"b": 2}]}));
    for absent in [
        "[{op: move, from: /spec/l, path: /spec/absent/l}]",
        "[{op: copy, from: /spec/absent, path: /spec/m}]",
        "[{op: remove, path: /spec/l/2}]",
        r#"[{op: replace, path: "/spec/l/[b=3]/a", value: 1}]"#,
    ] {
        assert_eq!(spec_of(skipping(absent)), json!({"l": [{"a": 1, "b": 1}, {"b": 2}]}), "{absent}");
    }
    for wrong in ["[{op: remove, path: /spec/l/first}]", "[{op: add, path: /spec/l/5, value: 1}]"] {
        skipping(wrong).reports(1, &["error missing-path"]);
    }
}

#[test]
fn a_replaced_pod_spec_misses_no_container() {
    let base = "{containers: [{name: old, image: a}]}";
    for patch in [
        "spec: {$patch: replace, containers: [{name: new, image: b}]}",
        "spec: {containers: [{$patch: replace}, {name: new, image: b}]}",
    ] {
        let spec = spec_of(patch_thing(base, patch, "missingContainer: skip"));
        assert_eq!(spec, json!({"containers": [{"name": "new", "image": "b"}]}));
    }
}

#[test]
fn one_nameless_container_merges_and_several_are_replaced() {
    let with_sidecar = "spec: {containers: [{args: [x]}, {name: side, image: b}]}";
    let merged = json!({"containers": [{"image": "a", "args": ["x"]}, {"name": "side", "image": "b"}]});
    assert_eq!(spec_of(patch_thing("{containers: [{image: a}]}", with_sidecar, "")), merged);
    assert_eq!(spec_of(patch_thing(&merged.to_string(), with_sidecar, "")), merged);

    let (one, two) = (json!({"containers": [{"image": "a"}]}), json!({"containers": [{"image": "b"}, {"image": "c"}]}));
    assert_eq!(spec_of(patch_thing(&one.to_string(), &format!("spec: {two}"), "lists: replace")), two);
    assert_eq!(spec_of(patch_thing(&two.to_string(), &format!("spec: {one}"), "lists: replace")), one);
}

#[test]
fn a_glob_is_refused_only_if_it_would_select_otherwise() {
    let select = |names, target: &str| run(&config_maps(names), &format!("{{target: {target}, patch: 'data: {{}}'}}"));
    select(&["shop-api"], "{name: 'shop-*'}").reports(1, &["error shell-glob", "error no-match"]);
    select(&["shop-api"], "{kind: ConfigMap, exclude: [{name: 'shop-*'}]}").reports(1, &["error shell-glob"]);
    select(&["shop", "shops"], "{name: 'shops?'}").reports(0, &[]);
    select(&["shop-"], "{name: 'shop-*'}").reports(0, &[]);
    select(&["$(APP)-web"], "{name: '$(APP)-web'}").reports(0, &[]);
    select(&["shop"], "{kind: ConfigMap, exclude: [{}]}").refusal(&["the target is empty"]);
}

#[test]
fn a_document_is_found_by_its_top_level_name_and_no_other_byte_changes() {
    let volume = |name, size| format!("---\napiVersion: v1alpha1\nkind: Volume\nname: {name}\nsize: {size} # note\n");
    let machine = |size| format!("version: v1alpha1\n{}{}", volume("logs", 1), volume("media", size));
    assert_eq!(run(&machine(2), "patch: '{kind: Volume, name: media, size: 5}'").success(), machine(5));
    run(&machine(2), "patch: '{kind: Volume, name: other, size: 5}'").reports(1, &["error no-match"]);
    run(&machine(2), "patch: '{kind: Volume, size: 5}'").reports(1, &["error ambiguous-target"]);
}

#[test]
fn a_stand_in_name_is_still_a_field_like_any_other() {
    let named = "kind: Cluster\nname: dev\n";
    assert_eq!(run(named, "patch: '{kind: Cluster, a: 1}'").success(), format!("{named}a: 1\n"));
    assert_eq!(run("kind: Cluster\n", "patch: '{kind: Cluster, name: dev}'").success(), named);
    assert_eq!(run(named, "{target: {kind: Cluster}, patch: 'name: null'}").success(), "kind: Cluster\n");
}

#[test]
fn a_patch_without_a_target_reaches_both_twins() {
    let output = run(&config_maps(&["a", "a"]), "patch: '{kind: ConfigMap, metadata: {name: a}, data: {k: v}}'");
    assert_eq!(output.success().matches("k: v").count(), 2);
}

#[test]
fn a_selector_takes_a_placeholder_letter_for_letter() {
    for value in ["${ENV}", "$(ENV)"] {
        let labelled = config_maps(&["a"]).replace("'a'", &format!("a, labels: {{env: '{value}'}}"));
        let entry = format!("{{target: {{labelSelector: 'env={value}'}}, patch: 'data: {{k: v}}'}}");
        assert_eq!(run(&(labelled + &config_maps(&["b"])), &entry).success().matches("k: v").count(), 1);
    }
}

#[test]
fn a_placeholder_is_no_directive_and_no_choice() {
    let labelled = run(WEB, "{target: {name: web}, patch: 'metadata: {labels: {\"${TEAM}\": 1}}'}").success();
    assert_eq!(documents(&labelled)[0]["metadata"]["labels"], json!({"${TEAM}": "1"}));

    let service =
        "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: a}\nspec: {caBundle: YQ==}\n";
    let spec = spec_of(run(service, "{target: {name: a}, patch: 'spec: {insecureSkipTLSVerify: \"${SKIP}\"}'}"));
    assert_eq!(spec["caBundle"], "YQ==");
}

#[test]
fn a_key_that_is_padded_with_an_odd_space_is_refused_unless_quoted() {
    for (patch, words) in [("spec: {a\u{a0}: 1}", "ends with U+00A0"), ("spec: {\u{200b}a: 1}", "starts with U+200B")] {
        patch_thing("{}", patch, "").refusal(&[words]);
    }
    assert_eq!(spec_of(patch_thing("{\"a\u{a0}\": 1}", "spec: {\"a\u{a0}\": null}", "")), json!({}));

    for below_its_key in ["a:\u{a0}1", "-\u{a0}a", "-\u{a0}a: 1"] {
        let entry = format!("{{target: {{name: web}}, patch: \"spec:\\n  {below_its_key}\"}}");
        run(&thing("{}"), &entry).refusal(&["is followed by U+00A0"]);
    }
    assert_eq!(spec_of(patch_thing("{}", "spec: Note:\u{a0}a", "")), "Note:\u{a0}a");

    let padded_config = patch_config("\u{a0}strict: true", "spec: {}");
    Folder::with(&[("config.yaml", &padded_config)])
        .krm_patch_on(WEB, &["run", "-c", "config.yaml"])
        .refusal(&["U+00A0"]);
}

#[test]
fn a_repeated_key_goes_only_from_a_map_that_changes() {
    let spec = "\n  a: {k: 1, k: 2}\n  b:\n    k: 1\n    j: 1\n    k: 2 # counts";
    let ran = patch_thing(spec, "spec: {b: {j: 2}}", "").reports(0, &["advice repeated-key"]);
    assert_eq!(ran.stdout, thing("\n  a: {k: 1, k: 2}\n  b:\n    j: 2\n    k: 2 # counts"));
}

#[test]
fn a_placeholder_keeps_its_quotes_in_each_place() {
    let quoted = "\n  count: ${N}\n  other: ${N}\n  label: \"${N}\"\n  list:\n  - value: '${N}'";
    let merge = "spec:\n  count: ${N}\n  label: \"${N}\"\n  list:\n  - value: '${N}'\n";
    let json = "- op: add\n  path: /spec/count\n  value: ${N}\n- {op: add, path: /spec/label, value: \"${N}\"}\n\
        - {op: add, path: /spec/list, value: []}\n- {op: add, path: /spec/list/-, value: {value: '${N}'}}\n";
    for patch in [merge, json] {
        let entry = format!("{{target: {{name: web}}, patch: {}}}", json!(patch));
        assert_eq!(run(&thing("\n  count: 1\n  other: ${N}"), &entry).success(), thing(quoted));
    }
}

#[test]
fn a_placeholder_keeps_its_quotes_in_a_list_and_in_a_run_that_is_large() {
    let item = |spec: &str| format!("- kind: Thing\n  spec:\n    filler: {}\n{spec}", "x".repeat(600_000));
    let list = |spec: &str| format!("apiVersion: v1\nkind: List\nitems:\n{}", item(spec).repeat(3));
    let patch = "spec:\n  a/b~c: '${N}'\n  bare: ${N}\n";
    let output = run(&list(""), &format!("{{target: {{kind: Thing}}, patch: {}}}", json!(patch))).success();
    assert!(output == list("    a/b~c: '${N}'\n    bare: ${N}\n"), "{}", output.replace("xx", ""));
}

#[test]
fn a_placeholder_for_a_number_loses_the_quotes_that_braces_force_on_it() {
    let output = run(WEB, "{target: {name: web}, patch: 'spec: {replicas: \"${N}\"}'}").success();
    assert!(output.contains("replicas: ${N}\n"), "{output}");
}

#[test]
fn a_plain_value_in_an_encrypted_secret_is_refused_without_showing_it() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {k: 'ENC[x]'}\nsops: {mac: 'ENC[y]'}\n";
    let ran = run(secret, "{target: {name: a}, patch: 'stringData: {k: plain-sample}'}").reports(1, &["error sops"]);
    assert!(!ran.stderr.contains("plain-sample"), "{ran:?}");
}

#[test]
fn a_flux_ref_loses_only_what_would_win() {
    let ref_after = |base: &str, patch: &str| {
        let source = thing(&format!("{{ref: {base}}}"));
        let source = source.replace("example.com", "source.toolkit.fluxcd.io").replace("Thing", "GitRepository");
        spec_of(run(&source, &format!("{{target: {{name: web}}, patch: 'spec: {{ref: {patch}}}'}}")))["ref"].clone()
    };
    assert_eq!(ref_after("{commit: c, tag: t}", "{branch: b}"), json!({"branch": "b"}));
    assert_eq!(ref_after("{branch: b}", "{commit: c}"), json!({"branch": "b", "commit": "c"}));
    assert_eq!(ref_after("{branch: b, semver: s}", "{tag: t}"), json!({"branch": "b", "tag": "t"}));
}

#[test]
fn a_target_that_misses_is_told_what_differs_and_what_to_write() {
    let said = |target: &str| run(WEB, &format!("{{target: {target}, patch: 'spec: {{paused: true}}'}}")).said();
    let slips = [
        (
            "{kind: Deployment, name: wbe}",
            "Deployment/web differs only in name; if that one is meant, write `name: web` [",
        ),
        ("{kind: deployment, name: web}", "write `kind: Deployment` ["),
        ("{name: web, namespace: shop}", "write `namespace: default`; if it may match nothing"),
        ("{group: extensions, version: v1beta1}", "write `group: apps` and `version: v1`"),
        ("{labelSelector: a=b}", "differs only in labelSelector; if it may match nothing"),
        ("{kind: Deployment, exclude: [{name: web}]}", "exclude leaves out Deployment/web"),
        ("{apiVersion: apps/v1, kind: Deployment}", "write `group: apps` and `version: v1` in its place"),
    ];
    for (target, words) in slips {
        assert!(said(target).contains(words), "{}", said(target));
    }
    let other_version = "{patch: '{apiVersion: apps/v1beta1, kind: Deployment, metadata: {name: web}}'}";
    run(WEB, other_version).refusal(&["differs only in apiVersion", "`apiVersion: apps/v1`"]);
}
