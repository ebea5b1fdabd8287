//! What KubeadmPatches says. Its results are under `tests/cases/kubeadm`.

use serde_json::json;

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
fn a_skipped_file_warns_with_the_name_that_would_work() {
    let files = [("10-kube-apiserver+merge.yml", "spec: {priority: 1}")];
    assert_eq!(
        warnings(&files),
        "warning: node.yaml:5: patches/10-kube-apiserver+merge.yml: kubeadm skips this file, as its name does not start \
         with a target; to apply it, name it kube-apiserver10+merge.yaml [patch-file-name]\n"
    );
    run(&files, "strict: true\n").refusal(&["kube-apiserver10+merge.yaml"]);
}

#[test]
fn a_type_is_never_inferred() {
    let operations = "- {op: remove, path: /spec/priority}";
    run(&[("kube-apiserver.yaml", operations)], "").refusal(&["name it kube-apiserver+json.yaml"]);
    run(&[("kube-apiserver.v2+json.yaml", operations)], "").refusal(&["name it kube-apiserver-v2+json.yaml"]);
    assert!(warnings(&[("kube-apiserver.v2+merge.yaml", "spec: {priority: 1}")]).contains("hides the type"));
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
fn a_file_for_an_absent_target_is_an_info() {
    let files = [("etcd.yaml", "spec: {priority: 1}")];
    assert_eq!(warnings(&files), "");
    let explained = node(&files, "").krm_patch(&["run", "-c", "node.yaml", "--explain", "generated"]).said();
    assert_eq!(
        explained,
        "info: node.yaml:5: patches/etcd.yaml: its target etcd is not among the resources [no-match]\n"
    );
    run(&files, "options: {allowNoTargetMatch: false}\n").refusal(&["etcd is not among"]);
    run(&files, "options: {expectMatches: 1}\n").refusal(&["expectMatches is 1"]);
}

#[test]
fn wiping_out_flags_or_the_image_warns() {
    let restated = "spec: {containers: [{name: kube-apiserver, command: [kube-apiserver, --v=2]}]}";
    run(&[("kube-apiserver.yaml", restated)], "").refusal(&["--advertise-address", "{lists: merge}"]);
    assert_eq!(run(&[("kube-apiserver.yaml", restated)], "options: {args: merge}\n").stderr, "");

    let merge = warnings(&[("kube-apiserver0+merge.yaml", restated)]);
    for words in ["and the image", "file is named kube-apiserver0+strategic.yaml", "{args: merge}"] {
        assert!(merge.contains(words), "{merge}");
    }
    let json = "- {op: replace, path: /spec/containers/0/command, value: [kube-apiserver]}";
    assert!(warnings(&[("kube-apiserver+json.yaml", json)]).contains("wipes out"));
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
    assert!(warnings(&files).contains("renames"));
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
    let patches = config("KubeadmPatches", "files: {kubeproxydaemonset.yaml: 'spec: {minReadySeconds: 5}'}\n");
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
