//! The ResourceList protocol: what goes in comes out, whatever happens in between.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, config, documents, one_line_each, resource_list};

const WEB: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 1 # at night\n";
const ODD: &str =
    "# odd\napiVersion: v1\nkind:   ConfigMap\nmetadata: {name: odd,  labels: &l {a: 'b'}}\n\ndata: *l\nmode: 0400\n";
const SCALE: &str = "patches:\n- target: {kind: Deployment}\n  patch: 'spec: {replicas: 2}'\n";

fn function(stdin: &str) -> Ran {
    Folder::with(&[]).krm_patch_on(stdin, &[])
}

fn annotated(resource: &str, annotations: &[(&str, &str)]) -> String {
    let lines: String = annotations.iter().map(|(key, value)| format!("    {key}: '{value}'\n")).collect();
    resource.replacen("metadata:\n", &format!("metadata:\n  annotations:\n{lines}"), 1)
}

fn in_file(resource: &str, path: &str) -> String {
    annotated(resource, &[("internal.config.kubernetes.io/path", path), ("internal.config.kubernetes.io/id", path)])
}

#[test]
fn only_the_patched_field_changes() {
    let input = resource_list(&format!("{ODD}---\n{WEB}"), &config("Patch", SCALE));
    assert_eq!(function(&input).success(), input.replace("replicas: 1 #", "replicas: 2 #"));
}

#[test]
fn json_in_gives_json_out_with_results() {
    let mut list = documents(&resource_list(WEB, &config("Patch", SCALE))).remove(0);
    let output: Value = serde_json::from_str(&function(&list.to_string()).success()).unwrap();
    assert_eq!(output["items"][0]["spec"]["replicas"], 2);

    list["functionConfig"]["patches"][0]["target"]["kind"] = "Job".into();
    let refused: Value = serde_json::from_str(&function(&format!("{list:#}")).stdout).unwrap();
    assert_eq!((&refused["items"], &refused["results"][0]["severity"]), (&list["items"], &json!("error")));
}

#[test]
fn each_fault_gives_one_message_and_loses_no_item() {
    let faults = [
        (config("Patch", "patches:\n- path: gone.yaml\n"), "cannot read gone.yaml"),
        (config("Patch", "patches:\n- patch: 'a: [b'\n"), "patches[0].patch:1: "),
        (
            config("Patch", "patches:\n- patch: {a: b}\n"),
            "patches[0].patch: found a map, where there should be a string",
        ),
        (config("Patch", "patchs: []\n"), "unknown key patchs; did you mean patches?"),
        (config("Patch", "patches: []\nstrikt: true\n"), "did you mean strict?"),
        (config("Patch", "patches:\n- {path: a, patch: b}\n"), "both path and patch"),
        (config("Patch", "patches:\n- {patch: 'a: b', type: jsn}\n"), "did you mean json?"),
        (config("Patch", "patches:\n- {patch: 'a: b', target: {name: '*'}}\n"), "for any text write .*"),
        (config("Patch", "patches:\n- {patch: 'a: b', target: {labelSelector: 'a b'}}\n"), "is not a selector"),
        (config("Patch", "patches:\n- {patch: 'a: b', target: {name: wbe}}\n"), "write `name: web`"),
        (config("Patch", "patches:\n- patch: '[{op: remove, path: /spec}]'\n"), "give the entry a target"),
        (config("Pach", ""), "did you mean Patch?"),
        (config("Patch", SCALE).replace("dev/v1", "dev/v2"), "write krm-patch.dev/v1"),
        ("null\n".to_owned(), "there is no config"),
        ("apiVersion: v1\nkind: ConfigMap\ndata: {}\n".to_owned(), "there is no config"),
        ("apiVersion: v1\nkind: ConfigMap\ndata: {pth: a}\n".to_owned(), "did you mean path?"),
    ];
    for (config, words) in faults {
        let input = resource_list(WEB, &config);
        let ran = function(&input);
        assert!(ran.stdout.starts_with(&input), "{}", ran.stdout);
        assert_eq!(documents(&ran.stdout)[0]["results"][0]["severity"], "error");
        assert_eq!(one_line_each(&ran.refusal(&[words])).lines().count(), 1, "{words}");
    }
}

#[test]
fn unreadable_input_gives_no_output() {
    for (input, words) in [("", "empty"), ("kind: ResourceList\nitems: [\n", "stdin:"), (WEB, "krm-patch run")] {
        let ran = function(input);
        assert_eq!(ran.stdout, "");
        ran.refusal(&[words]);
    }
}

#[test]
fn an_error_names_the_file_and_line_the_resource_the_field_and_the_way_out() {
    let patch = "kind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n      volumes:\n      - name: data\n        secret: {}\n        nfs: {}\n";
    let folder = Folder::with(&[("patch.yaml", patch)]);
    let ran = folder.krm_patch_on(&resource_list(WEB, &config("Patch", "patches:\n- path: patch.yaml\n")), &[]);
    let advice = "the patch sets secret and nfs, but only one of them may be set; keep one [one-of]";
    let path = "spec.template.spec.volumes[name=data].nfs";
    assert_eq!(ran.said(), format!("error: patch.yaml:10: Deployment/web: {path}: {advice}\n"));
    let result = json!({
        "message": format!("patch.yaml:10: {advice}"),
        "severity": "error",
        "resourceRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        "field": {"path": path},
    });
    assert_eq!(documents(&ran.stdout)[0]["results"], json!([result]));
}

#[test]
fn independent_errors_come_together_and_before_warnings() {
    let patches = "patches:\n- {target: {name: web}, patch: 'spec: {hibernate: true}'}\n\
                   - path: gone.yaml\n- {target: {name: wbe}, patch: 'a: b'}\n- {target: {name: db}, patch: 'spec: {$patch: drop}'}\n";
    let resources = format!("{WEB}---\napiVersion: v1\nkind: Service\nmetadata: {{name: db}}\n");
    let stderr = function(&resource_list(&resources, &config("Patch", patches))).refusal(&["gone.yaml", "wbe", "drop"]);
    let said = one_line_each(&stderr);
    let labels: Vec<_> = said.lines().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(labels, ["error", "error", "error", "warning"]);
}

#[test]
fn no_patch_reaches_the_orchestrators_annotations() {
    let kept = [("internal.config.kubernetes.io/needsHashSuffix", "enabled"), ("config.k8s.io/id", "1")];
    let resource = annotated(WEB, &[kept[0], ("team", "a"), kept[1]]);
    let patches = [
        "metadata: {annotations: null}",
        "metadata: {annotations: {$patch: replace}}",
        "metadata: null",
        "{$patch: replace, spec: {}}",
        "metadata: {annotations: {team: null, config.k8s.io/id: \"7\"}}",
        "[{op: remove, path: /metadata/annotations}]",
    ];
    for patch in patches {
        let config = config("Patch", &format!("patches:\n- target: {{name: web}}\n  patch: '{patch}'\n"));
        let output = documents(&function(&resource_list(&resource, &config)).success());
        let annotations: serde_json::Map<_, _> =
            kept.iter().map(|(key, value)| (key.to_string(), json!(value))).collect();
        assert_eq!(output[0]["items"][0]["metadata"], json!({"name": "web", "annotations": annotations}), "{patch}");
    }
}

#[test]
fn a_target_matches_the_first_or_the_current_name_and_a_patch_any() {
    let previous = |part: &str| format!("internal.config.kubernetes.io/previous{part}");
    let (names, namespaces, kinds) = (previous("Names"), previous("Namespaces"), previous("Kinds"));
    let resource =
        annotated(WEB, &[(&names, "first,middle"), (&namespaces, "default,shop"), (&kinds, "Deployment,Deployment")]);
    let matches = |entry: String| function(&resource_list(&resource, &config("Patch", &entry))).status == Some(0);
    let targeted =
        |name| matches(format!("patches: [{{target: {{name: '{name}'}}, patch: 'spec: {{paused: true}}'}}]"));
    assert_eq!(
        ["first", "middle", "web", "fir.*", ".*iddl.*", "x|(web)+"].map(targeted),
        [true, false, true, true, false, true]
    );
    assert!(matches("patches: [{patch: '{kind: Deployment, metadata: {name: middle, namespace: shop}}'}]".into()));
    assert!(!matches("patches: [{patch: '{kind: Deployment, metadata: {name: first, namespace: shop}}'}]".into()));
}

#[test]
fn under_kpt_the_config_and_its_patch_files_pass_through_and_changes_are_results() {
    let patch = in_file(&WEB.replace("1 # at night", "2"), "fix/patch.yaml");
    let config = config("Patch", "patches:\n- path: ./fix/patch.yaml\n  target: {name: .*}\n");
    let kptfile = in_file("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: package\n", "Kptfile");
    let items = [kptfile, in_file(&config, "config.yaml"), patch, in_file(WEB, "web.yaml")];
    let input = resource_list(&items.join("---\n"), &config);
    let output = function(&input).success();
    assert!(output.starts_with(&input.replace("replicas: 1 #", "replicas: 2 #")), "{output}");
    let result = &documents(&output)[0]["results"][0];
    assert_eq!(result["message"], "fix/patch.yaml (about line 6): 1 -> 2 [changed]");
    assert_eq!((&result["severity"], &result["file"]["path"]), (&json!("info"), &json!("web.yaml")));
    assert_eq!(function(&output).success(), output);
}

#[test]
fn key_value_configs_stand_for_a_patch_or_a_check() {
    let data = "data: {name: web, patch: 'spec: {replicas: 2}', type: merge, expectMatches: '1', strict: 'true'}";
    let output = function(&resource_list(WEB, &format!("apiVersion: v1\nkind: ConfigMap\n{data}\n"))).success();
    assert_eq!(documents(&output)[0]["items"][0]["spec"]["replicas"], 2);

    let broken = WEB.replace("1 #", "[] #");
    function(&resource_list(&broken, "apiVersion: v1\nkind: Check\ndata: {}\n")).refusal(&["wrong-type"]);
    function(&resource_list(&broken, "apiVersion: v1\nkind: Check\ndata: {skip: 'wrong-type,required'}\n")).success();
}

#[test]
fn a_folder_holds_both_the_files_that_kpt_passed_and_those_that_it_ignored() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: etcd\n  labels: {}\n";
    let items = [in_file(&pod.replace("{}", "{a: b}"), "patches/etcd0.yaml"), in_file(pod, "etcd.yaml")];
    let folder = Folder::with(&[(
        "patches/etcd1+json.yaml",
        "- {op: move, from: /metadata/labels/a, path: /metadata/labels/c}",
    )]);
    let input = resource_list(&items.join("---\n"), &config("KubeadmPatches", "directory: ./patches\n"));
    assert_eq!(
        documents(&folder.krm_patch_on(&input, &[]).success())[0]["items"][1]["metadata"]["labels"],
        json!({"c": "b"})
    );
}

#[test]
fn a_result_without_a_resource_has_its_field_in_the_message() {
    let ran = function(&resource_list(WEB, &config("Patch", "patchs: []\n")));
    let result = &documents(&ran.stdout)[0]["results"][0];
    assert_eq!(result.as_object().unwrap().keys().collect::<Vec<_>>(), ["message", "severity"]);
    assert!(result["message"].as_str().unwrap().contains(": patchs: unknown key"), "{result}");
}
