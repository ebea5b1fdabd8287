//! What `kubeadm export` and KubeadmSync do to a node that has been changed before.

use serde_json::Value;

use crate::support::{Folder, Ran, config, documents};

const PLUGINS: &str = "--enable-admission-plugins";

fn node() -> Folder {
    let folder = Folder::copy_of("examples/kubeadm-export");
    folder.write("generated/etcd.yaml", Folder::copy_of("examples/kubeadm-patches").read("manifests/etcd.yaml"));
    folder
}

fn edit_of(pod: &str, edit: &str) -> String {
    config("Args", &format!("edits:\n- {{target: {{name: {pod}}}, {edit}}}\n"))
}

fn export(folder: &Folder, config: &str, flags: &[&str]) -> Ran {
    folder.write("edit.yaml", config);
    folder.krm_patch(&[&["kubeadm", "export", "generated", "-c", "edit.yaml", "-o", "patches"], flags].concat())
}

fn export_edit(folder: &Folder, edit: &str, flags: &[&str]) -> Ran {
    export(folder, &edit_of("kube-apiserver", edit), flags)
}

/// The API server's manifest with the folder's patches.
fn patched(folder: &Folder) -> String {
    folder.write("apply.yaml", config("KubeadmPatches", "directory: patches\n"));
    folder.krm_patch(&["run", "-c", "apply.yaml", "generated/kube-apiserver.yaml"]).success()
}

fn values(pod: &str, flag: &str) -> Vec<String> {
    let pod = &documents(pod)[0];
    let words = pod["spec"]["containers"][0]["command"].as_array().unwrap().iter().filter_map(Value::as_str);
    words.filter_map(|word| Some(word.strip_prefix(flag)?.strip_prefix('=')?.to_owned())).collect()
}

#[test]
fn a_second_export_is_refused_for_each_kind_of_loss_and_names_it() {
    for (first, second, lost) in [
        ("set: [--audit-log-maxage=30]", "set: [--v=2]", "--audit-log-maxage"),
        ("remove: [--allow-privileged]", "set: [--v=2]", "--allow-privileged"),
        ("addItems: [--feature-gates=A=true]", "addItems: [--feature-gates=B=true]", "A=true of --feature-gates"),
        (
            "add: [--service-account-key-file=/etc/kubernetes/pki/b]",
            "add: [--service-account-key-file=/etc/kubernetes/pki/c]",
            "pki/b",
        ),
    ] {
        let folder = node();
        export_edit(&folder, first, &[]).success();
        let before = patched(&folder);
        export_edit(&folder, second, &[]).refusal(&[lost, "--keep", "--replace", "[export-folder]"]);
        assert_eq!(patched(&folder), before);
    }
}

#[test]
fn a_new_value_is_no_loss() {
    for (first, second) in [
        ("set: [--v=2]", "set: [--v=4]"),
        ("addItems: [--feature-gates=A=true]", "addItems: [--feature-gates=A=false]"),
        ("addItems: [--feature-gates=A=true]", "set: [--feature-gates=B=true]"),
        ("set: [--v=2]", "set: [--v=2, --profiling=false]"),
    ] {
        let folder = node();
        export_edit(&folder, first, &[]).success();
        export_edit(&folder, second, &["--strict"]).success();
    }
}

#[test]
fn a_field_of_the_kubelet_is_not_lost_beside_a_new_one_in_its_map() {
    let gate = |name| {
        config("KubeadmPatches", &format!("files:\n  kubeletconfiguration.yaml: 'featureGates: {{{name}: true}}'"))
    };
    let folder = node();
    export(&folder, &gate("A"), &[]).success();
    export(&folder, &gate("B"), &[]).refusal(&["featureGates.A"]);
}

#[test]
fn a_lost_variable_is_named_also_where_the_earlier_export_brought_the_whole_list() {
    let patch = "spec: {containers: [{name: etcd, env: [{name: GOMEMLIMIT, value: 1GiB}]}]}";
    let folder = node();
    export(&folder, &config("KubeadmPatches", &format!("files: {{etcd.yaml: '{patch}'}}")), &[]).success();
    export_edit(&folder, "set: [--v=2]", &[]).refusal(&["earlier edits of etcd: env[name=GOMEMLIMIT]"]);
}

#[test]
fn keep_adds_to_the_earlier_edits_however_many_the_manifests_have() {
    let folder = node();
    let (plain, file) = (folder.read("generated/kube-apiserver.yaml"), "generated/kube-apiserver.yaml");
    export_edit(&folder, "set: [--v=2, --audit-log-maxage=30]", &[]).success();
    let with_first = patched(&folder);
    export_edit(&folder, "set: [--v=4]", &["--keep"]).success();
    folder.write(file, with_first);
    export_edit(&folder, "set: [--profiling=false]", &[]).refusal(&["already have", "--keep"]);
    export_edit(&folder, "set: [--profiling=false]", &["--keep"]).success();

    folder.write(file, plain);
    let (pod, files) = (patched(&folder), folder.files());
    assert_eq!(["--v", "--audit-log-maxage", "--profiling"].map(|flag| values(&pod, flag)), [["4"], ["30"], ["false"]]);
    export_edit(&folder, "set: [--profiling=false]", &["--keep"]).success();
    assert_eq!(folder.files(), files);

    let said = export_edit(&folder, "set: [--v=4, --audit-log-maxage=30, --profiling=false]", &[]).success();
    assert_eq!(said.matches("removed ").count(), 3, "{said}");
}

#[test]
fn keep_takes_a_file_that_was_edited_with_or_without_the_earlier_edits() {
    for has_earlier in [true, false] {
        let folder = node();
        export_edit(&folder, "set: [--audit-log-maxage=30]", &[]).success();
        let start = if has_earlier { patched(&folder) } else { folder.read("generated/kube-apiserver.yaml") };
        folder.write("edited/api.yaml", start.replace("--allow-privileged=true", "--allow-privileged=false"));
        let ran =
            folder.krm_patch(&["kubeadm", "export", "generated", "--edited", "edited", "-o", "patches", "--keep"]);
        ran.reports(0, &[]);
        let pod = patched(&folder);
        assert_eq!(["--audit-log-maxage", "--allow-privileged"].map(|flag| values(&pod, flag)), [["30"], ["false"]]);
    }
}

#[test]
fn a_list_that_is_set_stays_one_flag_and_added_items_get_their_own() {
    let exported = |edit: &str| {
        let folder = node();
        export_edit(&folder, edit, &[]).success();
        values(&patched(&folder), PLUGINS)
    };
    assert_eq!(
        exported(&format!("set: ['{PLUGINS}=NodeRestriction,AlwaysPullImages']")),
        ["NodeRestriction,AlwaysPullImages"]
    );
    assert_eq!(exported(&format!("addItems: [{PLUGINS}=AlwaysPullImages]")), ["NodeRestriction", "AlwaysPullImages"]);
}

#[test]
fn an_essential_flag_goes_only_if_the_edit_names_it() {
    let patch = |container: &str, options: &str| {
        let patch = format!("spec: {{containers: [{{name: etcd, {container}}}]}}");
        config(
            "Patch",
            &format!("options: {{{options}}}\npatches:\n- target: {{name: etcd}}\n  patch: |\n    {patch}\n"),
        )
    };
    let restated = "command: [etcd, --quota-backend-bytes=4000000000]";
    export(&node(), &patch(restated, ""), &[]).refusal(&["lists: merge", "[list-replaced]"]);
    export(&node(), &patch(restated, "lists: replace"), &[]).refusal(&["--data-dir", "Args edit", "[lost-flags]"]);
    export(&node(), &patch(restated, "args: merge"), &[]).success();
    export(&node(), &patch("$deleteFromPrimitiveList/command: [--data-dir=/var/lib/etcd]", ""), &[]).success();
    export(&node(), &edit_of("etcd", "remove: [--data-dir]"), &[]).success();
}

#[test]
fn an_edit_that_would_stop_the_program_is_refused_once() {
    for (edit, rule) in [
        ("set: [--profilling=false]", "unknown-flag"),
        ("set: [--profiling=no]", "flag-value"),
        ("set: [--authorization-config=/etc/kubernetes/pki/authz.yaml]", "flag-conflict"),
        ("set: [--encryption-provider-config=/etc/keys.yaml]", "unmounted-path"),
        ("set: [--secure-port=8443]", "probe-mismatch"),
    ] {
        let folder = node();
        export_edit(&folder, edit, &[]).reports(1, &[&format!("error {rule}")]);
        assert!(!folder.path().join("patches").exists());
        export_edit(&folder, edit, &["--skip", rule]).reports(0, &[]);
    }
}

/// A node whose API server has an exported plugin, and a config that asks for another.
fn node_to_sync(init: &str) -> Folder {
    let folder = node();
    export_edit(&folder, &format!("addItems: [{PLUGINS}=AlwaysPullImages]"), &[]).success();
    folder.write("pod.yaml", patched(&folder));
    let cluster = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\napiServer:\n  \
                   extraArgs: [{name: enable-admission-plugins, value: 'NodeRestriction,PodNodeSelector'}]\n";
    folder.write(
        "cluster.yaml",
        format!("{cluster}---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n{init}"),
    );
    folder
}

fn sync(folder: &Folder, keys: &str, mode: &str) -> Ran {
    folder.write("sync.yaml", config("KubeadmSync", &format!("config: cluster.yaml\n{keys}")));
    folder.krm_patch(&["run", "-c", "sync.yaml", mode, "pod.yaml"])
}

#[test]
fn sync_keeps_what_the_patches_add_and_then_rests() {
    for (init, keys) in [("", "patches: patches"), ("patches: {directory: patches}", "")] {
        let folder = node_to_sync(init);
        sync(&folder, keys, "--in-place").reports(0, &[]);
        assert_eq!(values(&folder.read("pod.yaml"), PLUGINS), ["NodeRestriction,PodNodeSelector", "AlwaysPullImages"]);
        sync(&folder, keys, "--exit-code").reports(0, &[]);
    }
}

#[test]
fn sync_without_patches_that_it_can_read_refuses_to_remove_what_they_may_add() {
    for init in ["", "patches: {directory: /nonexistent/patches}"] {
        let folder = node_to_sync(init);
        sync(&folder, "", "--in-place").refusal(&["AlwaysPullImages", "[lost-flags]"]);
        sync(&folder, "skip: [lost-flags]", "--in-place").reports(0, &[]);
    }
}

#[test]
fn a_difference_that_sync_only_warns_of_is_drift() {
    let folder = node_to_sync("");
    sync(&folder, "patches: patches", "--in-place").success();
    folder.write("old.yaml", folder.read("cluster.yaml"));
    folder.write(
        "cluster.yaml",
        folder.read("old.yaml").replace("apiServer:", "apiServer:\n  certSANs: [api.example.com]"),
    );
    sync(&folder, "patches: patches\nprevious: old.yaml", "--exit-code").reports(3, &["warning not-synced"]);
}
