//! What Patch refuses with default settings, what waives that, and how a later entry mends an earlier one.

use serde_json::{Value, json};

use crate::support::web::WEB;
use crate::support::{Folder, Ran, config, documents, resource_list};

const THING: &str = "\
apiVersion: example.com/v1
kind: Thing
metadata: {name: web, labels: {team: shop}}
spec: {hosts: [a, b], limits: {cpu: 1}, replicas: 1}
";

fn entry(target: &str, patch: &str, options: &str) -> String {
    format!("{{target: {{{target}}}, patch: '{patch}', options: {{{options}}}}}")
}

fn patches(entries: &[String]) -> String {
    config("Patch", &format!("patches: [{}]\n", entries.join(", ")))
}

fn run_config(resources: &str, config: &str, flags: &str) -> Ran {
    let folder = Folder::with(&[("in.yaml", resources), ("config.yaml", config)]);
    folder.krm_patch_line(format!("run -c config.yaml in.yaml --strict=all {flags}").trim_end())
}

fn run(resources: &str, entries: &[String]) -> Ran {
    run_config(resources, &patches(entries), "")
}

/// Applies each patch to the resources named `web`.
fn patch_web(resources: &str, patches: &[&str], options: &str) -> Ran {
    run(resources, &patches.iter().map(|patch| entry("name: web", patch, options)).collect::<Vec<_>>())
}

#[track_caller]
fn result(ran: Ran) -> Value {
    documents(&ran.reports(0, &[]).stdout)[0].clone()
}

const ADD_HOST: &str = "[{op: add, path: /spec/hosts, value: [c]}]";

#[test]
fn an_add_over_a_list_is_refused_merged_or_taken_as_lists_says() {
    patch_web(THING, &[ADD_HOST], "").reports(1, &["error list-replaced"]).refusal(&["spec.hosts", "a, b"]);
    let hosts = |patch, options| result(patch_web(THING, &[patch], options))["spec"]["hosts"].clone();
    assert_eq!(hosts(ADD_HOST, "lists: merge"), json!(["a", "b", "c"]));
    assert_eq!(hosts(ADD_HOST, "lists: replace"), json!(["c"]));
    assert_eq!(hosts("[{op: replace, path: /spec/hosts, value: [c]}]", ""), json!(["c"]));
    assert_eq!(hosts("[{op: add, path: /spec/hosts, value: [b, a, c]}]", ""), json!(["b", "a", "c"]));

    let tested = "[{op: test, path: /spec/hosts, value: [a, b]}, {op: add, path: /spec/hosts, value: [c]}]";
    assert_eq!(hosts(tested, ""), json!(["c"]));
    let empty_parent = "[{op: add, path: /spec/hosts, value: []}, {op: add, path: /spec/hosts/-, value: c}]";
    patch_web(THING, &[empty_parent], "").reports(1, &["error list-replaced"]);
    assert_eq!(hosts(empty_parent, "lists: merge"), json!(["a", "b", "c"]));
}

#[test]
fn an_add_over_a_command_line_or_a_keyed_list_loses_nothing_either() {
    let args = "[{op: add, path: /spec/template/spec/containers/0/args, value: [--port=80]}]";
    patch_web(WEB, &[args], "").reports(1, &["error list-replaced"]).refusal(&["containers[name=app].args", "--v"]);
    let merged = result(patch_web(WEB, &[args], "lists: merge"));
    assert_eq!(merged["spec"]["template"]["spec"]["containers"][0]["args"], json!(["--v=1", "--port=80"]));

    let containers = "[{op: add, path: /spec/template/spec/containers, value: [{name: proxy, image: envoy}]}]";
    patch_web(WEB, &[containers], "").reports(1, &["error list-replaced"]).refusal(&["app"]);
}

#[test]
fn an_add_may_not_empty_a_map_or_drop_labels() {
    for (patch, lost) in [
        ("[{op: add, path: /spec/limits, value: {}}]", "drops cpu"),
        ("[{op: add, path: /metadata/labels, value: {tier: front}}]", "drops team"),
        ("[{op: add, path: /metadata, value: {name: web}}]", "drops team"),
    ] {
        patch_web(THING, &[patch], "").reports(1, &["error dropped-field"]).refusal(&[lost]);
        let kept = result(patch_web(THING, &[patch], "lists: merge"));
        assert_eq!([&kept["spec"]["limits"]["cpu"], &kept["metadata"]["labels"]["team"]], [&json!(1), &json!("shop")]);
        assert_ne!(result(patch_web(THING, &[patch], "lists: replace")), kept);
    }
    let other_map = result(patch_web(THING, &["[{op: add, path: /spec/limits, value: {memory: 2}}]"], ""));
    assert_eq!(other_map["spec"]["limits"], json!({"memory": 2}));
}

#[test]
fn an_add_may_not_drop_the_labels_of_a_template_either() {
    let thing = THING.replace("replicas: 1", "template: {metadata: {labels: {a: x}, annotations: {b: z}}, size: 1}");
    for metadata in ["", "metadata: {labels: {a: x}},"] {
        let patch = format!("[{{op: add, path: /spec/template, value: {{{metadata} zone: east}}}}]");
        patch_web(&thing, &[&patch], "").refusal(&["spec.template.metadata.annotations", "drops b"]);
        let kept = json!({"metadata": {"labels": {"a": "x"}, "annotations": {"b": "z"}}, "zone": "east"});
        assert_eq!(result(patch_web(&thing, &[&patch], "lists: merge"))["spec"]["template"], kept);
    }
}

#[test]
fn a_fault_that_check_calls_an_error_is_not_written() {
    let container = |fields: &str| format!("spec: {{template: {{spec: {{containers: [{{{fields}}}]}}}}}}");
    for (patch, rule, word) in [
        (container("name: app, resources: {limits: {memory: 1GB}}"), "invalid-value", "memory"),
        (container("name: app, securityContext: {runAsNonroot: true}"), "unknown-field", "runAsNonRoot"),
        (container("name: shop, args: [--v=2]"), "missing-image", "name=shop"),
        ("spec: {selector: null}".to_owned(), "required", "selector"),
    ] {
        patch_web(WEB, &[&patch], "").reports(1, &[&format!("error {rule}")]).refusal(&[word]);
        patch_web(WEB, &[&patch], &format!("skip: [{rule}]")).reports(0, &[]);
    }
}

#[test]
fn a_merge_directive_keeps_the_values_of_a_repeated_flag() {
    let web = WEB.replace("[--v=1]", "[--source=service, --source=ingress]");
    let patch = "spec: {template: {spec: {containers: [{name: app, args: [{$patch: merge}, --source=crd]}]}}}";
    patch_web(&web, &[patch], "").reports(1, &["error ambiguous-flag"]);
}

#[test]
fn an_add_may_not_put_an_entry_in_place_of_its_list() {
    for value in ["c", "{name: c}"] {
        let patch = format!("[{{op: add, path: /spec/hosts, value: {value}}}]");
        patch_web(THING, &[&patch], "").reports(1, &["error wrong-type"]).refusal(&["`/-`"]);
        patch_web(THING, &[&patch.replace("add", "replace")], "").reports(0, &[]);
    }
    patch_web(THING, &["[{op: add, path: /spec/limits, value: [a]}]"], "").reports(1, &["error wrong-type"]);
    patch_web(THING, &["[{op: add, path: /spec/hosts, value: null}]"], "").reports(0, &[]);
}

#[test]
fn merging_is_not_offered_for_a_list_whose_order_decides() {
    let routes = "{apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: web}, \
        spec: {http: [{match: [{port: 80}], timeout: 1s}, {timeout: 2s}]}}";
    let patch = "[{op: add, path: /spec/http, value: [{match: [{port: 81}], timeout: 3s}]}]";
    let said = patch_web(routes, &[patch], "").refusal(&["[list-replaced]", "at an index"]);
    assert!(!said.contains("lists: merge"), "{said}");
}

#[test]
fn no_type_of_patch_sets_data_that_string_data_overrides() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: web}, data: {user: YQ==}, stringData: {token: old}}";
    for patch in [
        "data: {token: bmV3}",
        "[{op: add, path: /data/token, value: bmV3}]",
        "[{op: replace, path: /data, value: {token: bmV3}}]",
        "[{op: copy, from: /data/user, path: /data/token}]",
    ] {
        patch_web(secret, &[patch], "").reports(1, &["error shadowed-data"]);
    }
    let merge = "{target: {name: web}, type: merge, patch: 'data: {token: bmV3}'}".to_owned();
    run(secret, &[merge]).reports(1, &["error shadowed-data"]);
    let moving = "[{op: add, path: /data/token, value: bmV3}, {op: remove, path: /stringData/token}]";
    patch_web(secret, &[moving], "").reports(0, &[]);
}

#[test]
fn a_json_patch_that_makes_its_own_parents_passes_a_second_run() {
    let patch = "[{op: add, path: /spec/zones, value: []}, {op: add, path: /spec/zones/-, value: east}, \
        {op: add, path: /metadata/annotations, value: {}}, {op: add, path: /metadata/annotations/a, value: b}]";
    let once = patch_web(THING, &[patch], "").success();
    assert_eq!(patch_web(&once, &[patch], "").success(), once);
}

#[test]
fn a_replace_adds_a_key_in_silence_unless_it_is_a_near_miss() {
    assert_eq!(result(patch_web(THING, &["[{op: replace, path: /spec/zone, value: a}]"], ""))["spec"]["zone"], "a");
    for (operation, options) in
        [("replace", ""), ("add", ""), ("replace", "missingPath: skip"), ("remove", "missingPath: skip")]
    {
        let patch = format!("[{{op: {operation}, path: /spec/replica, value: 3}}]");
        patch_web(THING, &[&patch], options).reports(1, &["error near-miss"]).refusal(&["replicas"]);
    }
}

#[test]
fn a_test_for_null_holds_for_an_absent_key_only() {
    let test = |path: &str| patch_web(THING, &[&format!("[{{op: test, path: {path}, value: null}}]")], "");
    test("/spec/zone").reports(0, &[]);
    test("/spec/replicas").reports(1, &["error failed-test"]);
    test("/spec/absent/zone").reports(1, &["error missing-path"]);
}

#[test]
fn skip_waives_a_wrong_result_wherever_it_stands() {
    let plain = patches(&[entry("name: web", ADD_HOST, "")]);
    let annotated = THING.replace("labels:", "annotations: {krm-patch.dev/skip: list-replaced}, labels:");
    let in_pipeline =
        format!("skip: [list-replaced]\nsteps: [{{kind: Patch, patches: [{}]}}]\n", entry("name: web", ADD_HOST, ""));
    for waived in [
        patch_web(THING, &[ADD_HOST], "skip: [list-replaced]"),
        run_config(THING, &format!("{plain}skip: [list-replaced]\n"), ""),
        run_config(THING, &format!("{plain}options: {{skip: [list-replaced]}}\n"), ""),
        run_config(THING, &config("Pipeline", &in_pipeline), ""),
        run_config(THING, &plain, "--skip list-replaced"),
        Folder::with(&[("c.yaml", &plain)]).krm_patch_on(THING, &["post-render", "c.yaml", "--skip=list-replaced"]),
        run_config(&annotated, &plain, ""),
    ] {
        assert_eq!(result(waived)["spec"]["hosts"], json!(["c"]));
    }
    let another_entry = [entry("name: web", ADD_HOST, ""), entry("name: web", "spec: {a: 1}", "skip: [list-replaced]")];
    run(THING, &another_entry).reports(1, &["error list-replaced"]);
    patch_web(THING, &["[{op: remove, path: /spec/zone}]"], "skip: [missing-path]").reports(1, &["error missing-path"]);
}

#[test]
fn a_later_entry_mends_an_earlier_one_only_by_undoing_its_fault() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {token: old}}";
    let staged: &str =
        &THING.replace("replicas: 1", "containers: [{name: app}], initContainers: [{name: a}, {name: b}]");
    let cases = [
        (THING, "spec: {limits: {}}", "spec: {limits: null}", "spec: {limits: {cpu: 2}}", "no-effect"),
        (
            staged,
            "spec: {initContainers: [{name: b}, {name: a}]}",
            "[{op: move, from: /spec/initContainers/1, path: /spec/initContainers/0}]",
            "spec: {initContainers: [{name: c}]}",
            "list-order",
        ),
        (THING, "spec: {hosts: [a]}", "spec: {hosts: [a, b, c]}", "spec: {hosts: [a, c]}", "list-replaced"),
        (THING, ADD_HOST, "$patch: delete", "spec: {replicas: 2}", "list-replaced"),
        (THING, "spec: {replica: 2}", "spec: {replicas: null}", "spec: {replicas: 3}", "near-miss"),
        (
            THING,
            "[{op: add, path: /spec/limits, value: {}}]",
            "spec: {limits: {cpu: 2}}",
            "spec: {limits: {memory: 2}}",
            "dropped-field",
        ),
        (secret, "data: {token: bmV3}", "stringData: {token: null}", "stringData: {user: ann}", "shadowed-data"),
    ];
    for (resource, faulty, mending, other, rule) in cases {
        patch_web(resource, &[faulty, mending], "").reports(0, &[]);
        patch_web(resource, &[faulty, other], "").reports(1, &[&format!("error {rule}")]);
    }
}

#[test]
fn what_an_earlier_entry_added_is_not_dropped_either() {
    patch_web(THING, &["spec: {hosts: [a, b, c]}", "spec: {hosts: [a, b]}"], "").reports(1, &["error list-replaced"]);
}

#[test]
fn a_later_config_mends_an_earlier_one() {
    let restating =
        patches(&[entry("name: web", "spec: {template: {spec: {containers: [{name: app, args: [--v=2]}]}}}", "")]);
    let adding = config("Args", "edits: [{target: {name: web}, set: [--port=80]}]\n");
    let both = format!("{restating}---\n{adding}");
    let once = run_config(WEB, &both, "").success();
    assert_eq!(run_config(&once, &both, "").success(), once);
}

fn service(name: &str, more: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: Service, metadata: {{name: {name}{more}}}}}\n")
}

fn delete(api_version: &str, name: &str, more: &str) -> String {
    format!(
        "{{patch: '{{apiVersion: {api_version}, kind: Service, metadata: {{name: {name}{more}}}, $patch: delete}}'}}"
    )
}

#[test]
fn a_delete_that_misses_passes_unless_a_resource_much_like_it_stays() {
    let debug = service("debug", "");
    for (missing, finding) in [
        (delete("v1", "debug", ", namespace: shop"), "error no-match"),
        (delete("v2", "debug", ""), "error no-match"),
        (delete("v1", "debgu", ""), "error near-miss"),
        (entry("kind: Service, name: debgu", "$patch: delete", ""), "error near-miss"),
        (entry("kind: service, name: debug", "$patch: delete", ""), "error near-miss"),
        (entry("kind: Servcie", "$patch: delete", ""), "error near-miss"),
        (entry("kind: service, name: deb.*", "$patch: delete", ""), "error near-miss"),
        (entry("name: debug, namespace: shop", "$patch: delete", ""), "error no-match"),
    ] {
        run(&debug, std::slice::from_ref(&missing)).reports(1, &[finding]).refusal(&["Service/debug"]);
        run(&debug, &[missing, delete("v1", "debug", "")]).reports(0, &[]);
    }
    for gone in [
        delete("v1", "metrics", ""),
        delete("v1", "debug-2", ""),
        delete("serving.knative.dev/v1", "debug", ""),
        entry("kind: Service, namespace: shop", "$patch: delete", ""),
        entry("kind: ConfigMap, name: debug", "$patch: delete", ""),
        entry("name: debgu", "$patch: delete", "skip: [near-miss]"),
        entry("name: debgu", "$patch: delete", "allowNoTargetMatch: true"),
    ] {
        assert_eq!(run(&debug, &[gone]).reports(0, &[]).stdout, debug);
    }
}

#[test]
fn a_delete_under_metadata_is_refused() {
    let indented = ["metadata: {name: web, $patch: delete}"];
    patch_web(THING, &indented, "").reports(1, &["error no-effect"]).refusal(&["indent it like `metadata`"]);
    assert_eq!(result(patch_web(THING, &indented, "skip: [no-effect]"))["metadata"], json!({"name": "web"}));
}

#[test]
fn a_value_whose_fields_slipped_into_the_operation_is_refused() {
    for start in ["op: add, path: /spec/limits", "op: replace, path: /spec/limits", "op: add, path: /spec/hosts/-"] {
        let slipped = format!("[{{{start}, value: , cpu: 2}}]");
        patch_web(THING, &[&slipped], "").reports(1, &["error dropped-field"]).refusal(&["indent them further"]);
        let meant = result(patch_web(THING, &[&format!("[{{{start}, value: null}}]")], ""));
        assert_eq!(result(patch_web(THING, &[&slipped], "skip: [dropped-field]")), meant);
    }
}

#[test]
fn a_key_that_the_base_has_as_a_boolean_is_not_written_twice() {
    let (plain, quoted) = (THING.replace("replicas", "on"), THING.replace("replicas", "\"on\""));
    for patch in ["spec: {on: 2}", "spec: {on: null}", "[{op: add, path: /spec/on, value: 2}]"] {
        patch_web(&plain, &[patch], "").reports(1, &["error near-miss"]).refusal(&["spec.on", "in quotes"]);
        patch_web(&quoted, &[patch], "").reports(0, &[]);
    }
    let renamed = patch_web(&plain, &["spec: {\"true\": 2}"], "");
    assert_eq!(renamed.reports(0, &[]).stdout, plain.replace("on: 1", "on: 2"));
}

#[test]
fn a_patch_of_nothing_but_another_identity_is_refused() {
    for (patch, remedy) in [
        ("{kind: Thing, metadata: {name: shop}}", "allowNameChange"),
        ("{kind: Other}", "allowKindChange"),
        ("metadata: {namespace: shop}", "/metadata/namespace"),
        ("apiVersion: example.com/v2", "/apiVersion"),
    ] {
        patch_web(THING, &[patch], "").reports(1, &["error no-effect"]).refusal(&[remedy]);
    }
    assert_eq!(
        result(patch_web(THING, &["metadata: {name: shop}"], "allowNameChange: true"))["metadata"]["name"],
        "shop"
    );
    for harmless in ["{kind: Thing, metadata: {name: web}}", "{metadata: {name: any}, spec: {replicas: 2}}"] {
        assert_eq!(result(patch_web(THING, &[harmless], ""))["metadata"]["name"], "web");
    }
}

#[test]
fn a_rename_may_leave_no_reference_behind() {
    let renamed = |kind: &str, user: &str, more: &[String]| {
        let resources = format!("{{apiVersion: v1, kind: {kind}, metadata: {{name: old}}}}\n---\n{user}\n");
        let rename = entry(&format!("kind: {kind}"), "[{op: replace, path: /metadata/name, value: new}]", "");
        run(&resources, &[&[rename], more].concat())
    };
    let user =
        |spec: &str| format!("{{apiVersion: example.com/v1, kind: Thing, metadata: {{name: web}}, spec: {spec}}}");
    for (kind, spec) in [
        ("ConfigMap", "{envFrom: [{configMapRef: {name: old}}]}"),
        ("Secret", "{imagePullSecrets: [{name: old}]}"),
        ("ServiceAccount", "{subjects: [{kind: ServiceAccount, name: old, namespace: default}]}"),
    ] {
        renamed(kind, &user(spec), &[]).reports(1, &["error identity"]).refusal(&["Thing/web at spec."]);
        let mend =
            entry("name: web", &format!("[{{op: replace, path: /spec, value: {}}}]", spec.replace("old", "new")), "");
        renamed(kind, &user(spec), &[mend]).reports(0, &[]);
    }
    for unrelated in ["{secretRef: {name: old}}", "{configMapRef: {name: old, namespace: other}}", "{name: old}"] {
        renamed("ConfigMap", &user(unrelated), &[]).reports(0, &[]);
    }
}

#[test]
fn kustomize_mends_the_references_to_a_renamed_resource() {
    let resources = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: old, annotations: {kustomize.config.k8s.io/id: a}}\n\
        ---\napiVersion: example.com/v1\nkind: Thing\nmetadata: {name: web}\nspec: {configMapRef: {name: old}}\n";
    let rename = patches(&[entry("name: old", "[{op: replace, path: /metadata/name, value: new}]", "")]);
    let output = Folder::with(&[]).krm_patch_on(&resource_list(resources, &rename), &[]).success();
    assert!(output.contains("previousNames: old"), "{output}");
}

#[test]
fn a_patch_does_not_land_in_another_patch_file() {
    let real = WEB.replace("  name: web\n", "  name: web\n  namespace: shop\n");
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n";
    let beside = |real: &str, name: &str, other: &str| {
        Folder::with(&[("web.yaml", real), ("scale.yaml", patch), (name, other)]).krm_patch_line("run -p scale.yaml .")
    };
    let fragment = patch.replace("replicas: 2", "paused: true");
    for (real, name, other) in
        [(&*real, "pause.yaml", &*fragment), (&real, "other-patch.yaml", WEB), (WEB, "pause.yaml", &fragment)]
    {
        beside(real, name, other).reports(1, &["error ambiguous-target"]).refusal(&[name]);
    }
    assert!(beside(&real, "default.yaml", WEB).reports(0, &[]).stdout.contains("replicas: 2"));
}

#[test]
fn a_patch_files_local_config_mark_stays_with_it_under_either_name_of_kpts_selector_annotation() {
    let patch = "kind: Deployment\nmetadata: {name: web, annotations: {config.kubernetes.io/local-config: 'true'}}\nspec: {replicas: 3}\n";
    let folder = Folder::with(&[("patch.yaml", patch)]);
    let under = |annotation: &str| {
        let marked = WEB.replace("  name: web\n", &format!("  name: web\n  annotations: {{{annotation}: '0'}}\n"));
        folder.krm_patch_on(&resource_list(&marked, &config("Patch", "patches: [{path: patch.yaml}]\n")), &[])
    };
    for name in ["internal.config.k8s.io/kpt-resource-id", "internal.config.kubernetes.io/kpt-resource-id"] {
        let output = under(name).success();
        assert!(output.contains("replicas: 3") && !output.contains("local-config"), "{output}");
    }
    under("other").reports(1, &["error local-config"]);
}
