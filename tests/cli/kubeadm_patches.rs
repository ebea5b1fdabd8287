//! What KubeadmPatches says. Its results are under `tests/cases/kubeadm`.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, config, documents, resource_list};

fn node(files: &[(&str, &str)], more_config: &str) -> Folder {
    let folder = Folder::copy_of("examples/kubeadm-export");
    folder.write("node.yaml", config("KubeadmPatches", &format!("directory: patches\n{more_config}")));
    files.iter().for_each(|(name, text)| folder.write(&format!("patches/{name}"), text));
    folder
}

fn run(files: &[(&str, &str)], more_config: &str) -> Ran {
    node(files, more_config).krm_patch(&["run", "-c", "node.yaml", "generated"])
}

#[track_caller]
fn warnings(files: &[(&str, &str)]) -> String {
    let ran = run(files, "");
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    ran.said()
}

#[test]
fn a_misnamed_patch_is_refused_with_a_name_that_works() {
    let priority = |ran: Ran| documents(&ran.reports(0, &[]).stdout)[1]["spec"]["priority"].clone();
    for (name, text, working) in [
        ("10-kube-apiserver+merge.yml", "spec: {priority: 1}", "kube-apiserver10+merge.yaml"),
        ("apiserver.json", r#"[{"op": "add", "path": "/spec/priority", "value": 1}]"#, "kube-apiserver+json.json"),
        ("first.yaml", "{metadata: {name: kube-apiserver}, spec: {priority: 1}}", "kube-apiserver-first.yaml"),
        ("kube-apiserver.v2+merge.yaml", "spec: {priority: 1}", "kube-apiserver-v2+merge.yaml"),
    ] {
        run(&[(name, text)], "").reports(1, &["error patch-file-name"]).refusal(&[&format!("name it {working}")]);
        assert_eq!(priority(run(&[(working, text)], "")), 1, "{working}");
    }
    assert_ne!(priority(run(&[("kube-apiserver.yml", "spec: {priority: 1}")], "skip: [patch-file-name]\n")), 1);
}

#[test]
fn a_backup_warns_and_other_files_are_passed_over() {
    run(&[("kube-apiserver.yaml.bak", "spec: {priority: 1}")], "").reports(0, &["warning patch-file-name"]);
    assert_eq!(
        warnings(&[("README.md", "# For etcd"), ("apiserver-audit.yaml", "kind: Policy"), (".gitkeep", "")]),
        ""
    );
}

#[test]
fn a_type_is_never_inferred() {
    let operations = "- {op: remove, path: /spec/priority}";
    run(&[("kube-apiserver.yaml", operations)], "").refusal(&["name it kube-apiserver+json.yaml"]);
    run(&[("kube-apiserver.v2+json.yaml", operations)], "").refusal(&["name it kube-apiserver-v2+json.yaml"]);
}

#[test]
fn a_patch_that_is_commented_out_is_refused_only_as_a_merge_patch() {
    let comment = "# spec: {priority: 1}\n";
    assert_eq!(warnings(&[("kube-apiserver.yaml", comment), ("kube-apiserver+json.yaml", comment)]), "");
    run(&[("kube-apiserver+merge.yaml", comment)], "").refusal(&["kube-apiserver+merge.yaml", "only a comment"]);
    let inline = config("KubeadmPatches", "files: {etcd+merge.yaml: '# spec: {}'}\n");
    Folder::with(&[("c.yaml", &inline)]).krm_patch_on("", &["run", "-c", "c.yaml"]).refusal(&["only a comment"]);
}

#[test]
fn a_file_for_an_absent_target_is_an_info_unless_no_file_has_its_target() {
    let files = [
        ("etcd.yaml", "spec: {priority: 1}"),
        ("kube-apiserver.yaml", "spec: {priorityClassName: system-node-critical}"),
    ];
    assert!(warnings(&files[..1]).contains("nothing is patched, as the resources lack etcd"));
    run(&files[..1], "options: {allowNoTargetMatch: true}\n").reports(0, &[]);
    assert_eq!(warnings(&files), "");
    let explained = node(&files, "").krm_patch(&["run", "-c", "node.yaml", "--explain", "generated"]).said();
    assert_eq!(
        explained,
        "info: node.yaml:5: patches/etcd.yaml: its target etcd is not among the resources [no-match]\n"
    );
    run(&files, "options: {allowNoTargetMatch: false}\n").refusal(&["etcd is not among"]);
    run(&files, "options: {expectMatches: 1}\n").refusal(&["expectMatches is 1"]);
}

const ONE_FLAG: &str = "spec: {containers: [{name: kube-apiserver, command: [kube-apiserver, --v=2]}]}";

fn flags_of(pod: &Value) -> Vec<&str> {
    pod["spec"]["containers"][0]["command"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

#[test]
fn wiping_out_flags_is_refused_and_merges_only_when_asked() {
    let strategic = [("kube-apiserver.yaml", ONE_FLAG)];
    run(&strategic, "").reports(1, &["error lost-flags"]).refusal(&["drops --etcd-servers"]);
    run(&strategic, "options: {lists: replace}\n").reports(1, &["error lost-flags"]);
    let api_server = |more: &str| documents(&run(&strategic, more).reports(0, &[]).stdout).remove(1);
    assert_eq!(flags_of(&api_server("skip: [lost-flags]\n")), ["kube-apiserver", "--v=2"]);
    assert!(flags_of(&api_server("options: {args: merge}\n")).contains(&"--secure-port=6443"));

    run(&[("kube-apiserver0+merge.yaml", ONE_FLAG)], "").refusal(&["and the image", "[lost-flags]"]);
    for operation in ["add", "replace"] {
        let json = format!("- {{op: {operation}, path: /spec/containers/0/command, value: [kube-apiserver]}}");
        run(&[("kube-apiserver+json.yaml", &json)], "").reports(1, &["error lost-flags"]);
    }
}

/// The API server's generated command line as a patch, after an edit.
fn restated(edit: impl Fn(&mut Vec<&str>)) -> String {
    let pod = documents(&Folder::copy_of("examples/kubeadm-export").read("generated/kube-apiserver.yaml")).remove(0);
    let mut words = flags_of(&pod);
    edit(&mut words);
    json!({"spec": {"containers": [{"name": "kube-apiserver", "command": words}]}}).to_string()
}

#[test]
fn a_command_line_that_is_restated_or_brought_back_loses_nothing() {
    let whole = restated(|words| words.push("--v=2"));
    assert_eq!(warnings(&[("kube-apiserver.yaml", &whole)]), "");
    assert_eq!(warnings(&[("kube-apiserver0.yaml", ONE_FLAG), ("kube-apiserver1.yaml", &whole)]), "");

    let shorter = restated(|words| words.retain(|word| *word != "--allow-privileged=true"));
    run(&[("kube-apiserver.yaml", &shorter)], "").refusal(&[r#"remove: ["--allow-privileged"]"#]);
    run(&[("kube-apiserver.yaml", &shorter)], "options: {args: replace}\n").reports(0, &[]);
}

#[test]
fn the_help_for_a_wiped_command_line_keeps_kubeadms_values_and_the_rest_of_the_patch() {
    let words =
        "[--enable-admission-plugins=AlwaysPullImages, --service-account-key-file=/etc/kubernetes/pki/b.pub, --v=2]";
    let patch = format!(
        "spec: {{priority: 1, containers: [{{name: kube-apiserver, command: [kube-apiserver], args: {words}}}]}}"
    );
    run(&[("kube-apiserver.yaml", &patch)], "").refusal(&[
        r#"add: ["--service-account-key-file=/etc/kubernetes/pki/b.pub"]"#,
        r#"addItems: ["--enable-admission-plugins=AlwaysPullImages"], set: ["--v=2"]"#,
        "take kube-apiserver's `command` and `args` out of patches/kube-apiserver.yaml",
        "`krm-patch kubeadm export generated/kube-apiserver.yaml -c kube-apiserver-flags.yaml -o patches --keep`",
    ]);
    run(&[("kube-apiserver+merge.yaml", &patch)], "").refusal(&["to kube-apiserver+strategic.yaml"]);
}

#[test]
fn the_help_for_a_command_without_its_executable_has_the_first_flag_too() {
    let patch = "spec: {containers: [{name: kube-controller-manager, command: [--controllers=-ttl, --v=2]}]}";
    run(&[("kube-controller-manager.yaml", patch)], "")
        .refusal(&[r#"addItems: ["--controllers=-ttl"], set: ["--v=2"]"#]);
}

#[test]
fn another_list_is_never_offered_a_merge_and_an_exported_one_is_meant() {
    let files = [("kubeletconfiguration.yaml", "clusterDNS: [192.0.2.53]")];
    let refusal = run(&files, "").refusal(&["[list-replaced]", "{lists: replace}"]);
    assert!(!refusal.contains("merge"), "{refusal}");

    let folder = node(&files, "options: {lists: replace}\n");
    folder.krm_patch_line("kubeadm export generated -c node.yaml -o exported").success();
    folder.write("node.yaml", config("KubeadmPatches", "directory: exported\n"));
    let patched = folder.krm_patch_line("run -c node.yaml generated").reports(0, &[]).stdout;
    assert_eq!(documents(&patched)[0]["clusterDNS"], json!(["192.0.2.53"]));
}

#[test]
fn an_exported_folder_changes_nothing_in_pods_that_have_it_already() {
    let folder = node(&[], "");
    for edits in ["audit", "trust-new-key", "sign-with-new-key", "drop-old-key"] {
        folder.krm_patch_line(&format!("kubeadm export generated -c {edits}.yaml -o patches --keep")).success();
    }
    folder.krm_patch_line("run -c node.yaml --in-place generated").reports(0, &[]);
    assert!(folder.read("generated/kube-apiserver.yaml").contains("--audit-policy-file"));
    folder.krm_patch_line("run -c node.yaml --diff --exit-code generated").reports(0, &[]);
}

#[test]
fn what_kubeadm_would_override_or_the_kubelet_could_not_start_is_refused() {
    let secret = "spec: {volumes: [{name: key, secret: {secretName: key}}]}";
    for file in [("kube-apiserver.yaml", secret), ("kubeletconfiguration.yaml", "containerRuntimeEndpoint: unix:///a")]
    {
        run(&[file], "").reports(1, &["error kubeadm-patch"]);
        run(&[file], "skip: [kubeadm-patch]\n").reports(0, &[]);
    }
}

#[test]
fn removing_one_flag_on_purpose_is_quiet() {
    let by_value =
        "spec: {containers: [{name: kube-apiserver, $deleteFromPrimitiveList/command: [--allow-privileged=true]}]}";
    let by_index = "- {op: remove, path: /spec/containers/0/command/1}";
    assert_eq!(warnings(&[("kube-apiserver0.yaml", by_value), ("kube-apiserver1+json.yaml", by_index)]), "");
}

#[test]
fn a_name_renames_the_pod_and_later_files_still_reach_it() {
    let files = [
        ("kube-apiserver0.yaml", "metadata: {name: other, labels: null}"),
        ("kube-apiserver1.yaml", "spec: {priority: 1}"),
    ];
    let name_and_priority = |ran: Ran| {
        let pod = &documents(&ran.success())[1];
        json!([pod["metadata"]["name"], pod["spec"]["priority"]])
    };
    run(&files, "").refusal(&["renames"]);
    assert_eq!(name_and_priority(run(&files, "options: {allowNameChange: true}\nstrict: true\n")), json!(["other", 1]));
    assert_eq!(name_and_priority(run(&files, "options: {allowNameChange: false}\n")), json!(["kube-apiserver", 1]));
}

#[test]
fn a_plain_no_is_false_unless_the_field_is_a_string() {
    let pod = "spec: {containers: [{name: kube-apiserver, env: [{name: A, value: no}]}]}";
    let patched =
        documents(&run(&[("kubeletconfiguration.yaml", "failSwapOn: no"), ("kube-apiserver.yaml", pod)], "").success());
    assert_eq!(patched[0]["failSwapOn"], false);
    assert_eq!(patched[1]["spec"]["containers"][0]["env"][0]["value"], "no");
}

#[test]
fn kube_proxy_is_a_target_only_in_kube_system() {
    let daemon_set = |namespace| {
        format!("apiVersion: apps/v1\nkind: DaemonSet\nmetadata: {{name: kube-proxy, namespace: {namespace}}}\n")
    };
    let patches =
        config("KubeadmPatches", "files: {kubeproxydaemonset.yaml: 'spec: {minReadySeconds: 5}'}\nskip: [required]\n");
    let input = resource_list(&[daemon_set("kube-system"), daemon_set("other")].join("---\n"), &patches);
    let items = &documents(&Folder::with(&[]).krm_patch_on(&input, &[]).success())[0]["items"];
    assert_eq!(json!([items[0]["spec"], items[1]["spec"]]), json!([{"minReadySeconds": 5}, null]));
}

#[test]
fn a_second_copy_of_a_pod_is_refused() {
    let folder = node(&[("kube-apiserver.yaml", "spec: {priority: 1}")], "");
    folder.write("generated/old.yaml", folder.read("generated/kube-apiserver.yaml"));
    folder.krm_patch(&["run", "-c", "node.yaml", "generated"]).refusal(&["kube-apiserver.yaml", "old.yaml"]);
}

#[test]
fn the_patches_come_from_exactly_one_place() {
    run(&[], "").refusal(&["cannot read patches"]);
    run(&[], "files: {}\n").refusal(&["both directory and files"]);
    let neither = resource_list("", &config("KubeadmPatches", ""));
    Folder::with(&[]).krm_patch_on(&neither, &[]).refusal(&["neither directory nor files"]);
}
