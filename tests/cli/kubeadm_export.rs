//! `kubeadm export`: what it writes, what it refuses, and how it treats the folder.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, config, documents, project};

const API_SERVER: &str = "kube-apiserver.yaml";
const ETCD: &str = "etcd.yaml";
const KUBELET: &str = "config.yaml";

/// `generated`, and a copy of it as `edited`.
fn node() -> Folder {
    let folder = Folder::copy_of("examples/kubeadm-export");
    folder.write("generated/etcd.yaml", Folder::copy_of("examples/kubeadm-patches").read("manifests/etcd.yaml"));
    for (path, text) in folder.files() {
        path.strip_prefix("generated/").into_iter().for_each(|name| folder.write(&format!("edited/{name}"), &text));
    }
    folder
}

#[track_caller]
fn edit(folder: &Folder, file: &str, old: &str, new: &str) {
    let path = format!("edited/{file}");
    let text = folder.read(&path);
    assert!(text.contains(old), "{old} is not in {file}");
    folder.write(&path, text.replacen(old, new, 1));
}

fn edited(file: &str, old: &str, new: &str) -> Folder {
    let folder = node();
    edit(&folder, file, old, new);
    folder
}

fn export(folder: &Folder) -> Ran {
    folder.krm_patch(&["kubeadm", "export", "generated", "--edited", "edited", "-o", "patches"])
}

fn export_config(folder: &Folder, config: &str) -> Ran {
    folder.krm_patch(&["kubeadm", "export", "generated", "-c", config, "-o", "patches"])
}

fn patch(folder: &Folder, name: &str) -> Value {
    documents(&folder.read(&format!("patches/{name}"))).remove(0)
}

/// The place and the word of each operation after the first, which tests the container's name.
fn words(folder: &Folder, name: &str) -> Vec<String> {
    let operations = patch(folder, name).as_array().unwrap().clone();
    assert_eq!(operations[0]["op"], "test");
    let place = |operation: &Value| operation["path"].as_str().unwrap().replace("/spec/containers/0/command/", "");
    operations[1..].iter().map(|it| format!("{} {}", place(it), it["value"].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_refused(folder: &Folder, run: impl Fn(&Folder) -> Ran, words: &[&str]) {
    let before = folder.files();
    let ran = run(folder);
    assert_eq!(ran.stdout, "");
    ran.refusal(words);
    assert_eq!(folder.files(), before);
}

#[test]
fn a_new_first_issuer_goes_first_and_the_generated_one_stays_kubeadms() {
    let issuer = "    - --service-account-issuer=";
    let folder = edited(API_SERVER, issuer, &format!("{issuer}https://z\n{issuer}https://y\n{issuer}"));
    assert_eq!(export(&folder).success(), "wrote patches/kube-apiserver1+json.yaml\n");
    let added = ["1 --service-account-issuer=https://y", "1 --service-account-issuer=https://z"];
    assert_eq!(words(&folder, "kube-apiserver1+json.yaml"), added);
}

#[test]
fn further_items_are_appended_alone_except_for_etcd() {
    let folder = edited(API_SERVER, "=NodeRestriction", "=NodeRestriction,AlwaysPullImages");
    edit(&folder, ETCD, "InitialCorruptCheck=true", "InitialCorruptCheck=true,Other=true");
    let ran = export(&folder);
    assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""));
    assert_eq!(words(&folder, "kube-apiserver1+json.yaml"), ["- --enable-admission-plugins=AlwaysPullImages"]);
    assert_eq!(words(&folder, "etcd1+json.yaml"), ["- --feature-gates=InitialCorruptCheck=true,Other=true"]);
    let deleted =
        json!({"name": "etcd", "$deleteFromPrimitiveList/command": ["--feature-gates=InitialCorruptCheck=true"]});
    assert_eq!(patch(&folder, "etcd0+strategic.yaml"), json!({"spec": {"containers": [deleted]}}));
}

#[test]
fn a_switched_volume_says_outright_that_its_old_source_goes() {
    let folder = edited(ETCD, "hostPath:\n      path: /var/lib/etcd\n      type: DirectoryOrCreate", "emptyDir: {}");
    export(&folder).success();
    let volume = json!({"name": "etcd-data", "emptyDir": {}, "hostPath": null});
    assert_eq!(patch(&folder, "etcd0+strategic.yaml"), json!({"spec": {"volumes": [volume]}}));
}

#[test]
fn the_kubelets_config_is_exported_from_its_config_map_too() {
    let text = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";
    let config_map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kubelet-config"}, "data": {"kubelet": text}});
    let folder = node();
    folder.write("generated/config.yaml", config_map.to_string());
    export_config(&folder, "kubelet.yaml").success();
    assert_eq!(
        patch(&folder, "kubeletconfiguration0+strategic.yaml"),
        json!({"maxPods": 200, "serverTLSBootstrap": true})
    );
}

#[test]
fn files_that_differ_only_in_form_give_an_empty_folder() {
    let folder = edited(ETCD, "    - --name=node-a\n", "");
    edit(&folder, ETCD, "    - etcd\n", "    - etcd\n    - \"--name=node-a\" # moved\n");
    edit(&folder, ETCD, "    name: etcd\n", "    name: etcd\n    env: []\n    args: null\n");
    folder.write("edited/etcd.yaml", format!("\u{feff}{}", folder.read("edited/etcd.yaml").replace('\n', "\r\n")));
    assert!(export(&folder).success().contains("nothing to patch"));
    assert_eq!(folder.path().join("patches").read_dir().unwrap().count(), 0);
}

#[test]
fn what_cannot_be_expressed_safely_is_refused() {
    for (file, old, new, cause) in [
        (ETCD, "etcd:3.6.5-0", "etcd:3.6.6-0", "through every upgrade"),
        (ETCD, "    - etcd\n", "    - tini\n    - --\n    - etcd\n", "not a flag"),
        (ETCD, "    - etcd\n", "    - etcd-wrapper\n", "another program"),
        (API_SERVER, "--allow-privileged=true", "--allow-privileged\n    - \"false\"", "not a flag"),
        (ETCD, "  name: etcd\n  namespace", "  name: other\n  namespace", "metadata.name"),
        (ETCD, "    name: etcd\n", "    name: other\n", "is gone"),
        (ETCD, "    name: etcd-data\nstatus", "    name: etcd-data\n    emptyDir: {}\nstatus", "one-of"),
        (ETCD, "    name: etcd-data\nstatus", "    name: other\nstatus", "dangling-mount"),
        (ETCD, "  hostNetwork", "  hostNetwerk", "unknown-field"),
        (ETCD, "    name: etcd\n", "    name: etcd\n    env: [{name: A, value: 1}]\n", "wrong-type"),
        (ETCD, "  hostNetwork: true", "  hostNetwork: true\n  hostNetwork: false", "hostNetwork"),
        (ETCD, "    ports:\n", "    ports:\n    - {containerPort: 2381, protocol: UDP}\n", "containerPort alone"),
        (KUBELET, "/run/containerd", "/run/other", "criSocket"),
        (KUBELET, "memorySwap: {}", "memorySwap: {$retainKeys: []}", "memorySwap"),
    ] {
        let folder = edited(file, old, new);
        edit(&folder, "kube-controller-manager.yaml", "--leader-elect=true", "--leader-elect=false");
        assert_refused(&folder, export, &[cause, file]);
        assert!(!folder.path().join("patches").exists());
    }
}

#[test]
fn a_config_may_change_only_what_kubeadm_patches() {
    let folder = node();
    folder.write("generated/cluster.yaml", "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n");
    for (target, patch, cause) in [
        ("{kind: ClusterConfiguration}", "clusterName: a", "does not patch it"),
        ("{name: etcd}", "$patch: delete", "deletes"),
    ] {
        folder.write("edits.yaml", config("Patch", &format!("patches: [{{target: {target}, patch: '{patch}'}}]\n")));
        assert_refused(&folder, |folder| export_config(folder, "edits.yaml"), &[cause]);
    }
}

#[test]
fn each_edited_target_needs_one_generated_counterpart() {
    let folder = node();
    folder.write("edited/etcd-old.yaml", folder.read("edited/etcd.yaml"));
    assert_refused(&folder, export, &["etcd-old.yaml", "etcd.yaml"]);
    let folder = node();
    std::fs::remove_file(folder.path().join("generated/etcd.yaml")).unwrap();
    assert_refused(&folder, export, &["nothing to compare"]);
    let wrong = |folder: &Folder| {
        folder.krm_patch(&["kubeadm", "export", "generated", "--edited", "audit.yaml", "-o", "patches"])
    };
    assert_refused(&folder, wrong, &["hold nothing that kubeadm patches"]);
}

#[test]
fn a_target_that_the_edited_files_lack_warns() {
    let folder = node();
    std::fs::remove_file(folder.path().join("edited/etcd.yaml")).unwrap();
    let ran = export(&folder).reports(0, &["warning not-exportable"]);
    assert!(ran.stderr.contains("Pod/etcd in kube-system: it is not among the edited files"), "{}", ran.stderr);
    assert!(ran.stdout.contains("nothing to patch"));
}

#[test]
fn a_further_pod_is_refused_unless_it_runs_on_the_node_already() {
    let folder = node();
    folder.write("edited/kube-vip.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: kube-vip}\n");
    assert_refused(&folder, export, &["Pod/kube-vip: kubeadm does not patch it", "--skip not-exportable"]);
    folder.write("kubernetes/admin.conf", "");
    std::fs::rename(folder.path().join("edited"), folder.path().join("kubernetes/manifests")).unwrap();
    let from_node = folder.krm_patch_line("kubeadm export generated --edited kubernetes/manifests -o patches");
    from_node.reports(0, &["warning not-exportable"]);
}

#[test]
fn an_edit_that_would_break_the_node_is_refused_unless_it_is_skipped() {
    let secret = "  volumes:\n  - {name: key, secret: {secretName: key}}\n";
    let privileged = "--allow-privileged=true";
    for (file, old, new, rule) in [
        (API_SERVER, privileged, "--profilling=false", "unknown-flag"),
        (API_SERVER, privileged, "--profiling=no", "flag-value"),
        (API_SERVER, privileged, "--audit-policy-file=/etc/audit.yaml", "unmounted-path"),
        (API_SERVER, privileged, "--disable-admission-plugins=NodeRestriction", "flag-conflict"),
        (API_SERVER, "--secure-port=6443", "--secure-port=443", "probe-mismatch"),
        (ETCD, "127.0.0.1:2381", "127.0.0.1:2382", "probe-mismatch"),
        (ETCD, "  volumes:\n", secret, "kubeadm-patch"),
        (ETCD, "etcd:3.6.5-0", "etcd:3.6.6-0", "not-exportable"),
        (KUBELET, "memorySwap: {}", "maxPodz: 3", "unknown-field"),
    ] {
        let folder = edited(file, old, new);
        assert_refused(&folder, export, &[&format!("[{rule}]")]);
        let waived =
            folder.krm_patch_line(&format!("kubeadm export generated --edited edited -o patches --skip {rule}"));
        assert!(waived.reports(0, &[]).stdout.starts_with("wrote "), "{new}");
    }
}

#[test]
fn skip_and_strict_reach_the_configs() {
    let folder = node();
    let export_with = |flag: &str, more: &str| {
        folder.write(
            "edit.yaml",
            config("Args", &format!("edits: [{{target: {{name: kube-apiserver}}, set: [{flag}]}}]")),
        );
        folder.krm_patch_line(&format!("kubeadm export generated -c edit.yaml -o patches --replace{more}"))
    };
    export_with("--profilling=false", "").reports(1, &["error unknown-flag"]);
    assert!(!folder.path().join("patches").exists());
    export_with("--profilling=false", " --skip unknown-flag").reports(0, &[]);
    export_with("--widget-polish-interval=5s", "").reports(0, &["warning unknown-flag"]);
    export_with("--widget-polish-interval=5s", " --strict").reports(1, &["error unknown-flag"]);
}

#[test]
fn a_flag_that_gets_no_patch_as_the_manifest_has_it_already_warns() {
    let folder = node();
    let edit = "edits: [{target: {name: etcd}, set: [--quota-backend-bytes=8, --client-cert-auth=true]}]";
    folder.write("edit.yaml", config("Args", edit));
    folder.krm_patch_line("run -c edit.yaml --in-place generated").success();
    let ran = export_config(&folder, "edit.yaml").reports(0, &["warning not-exportable"]);
    assert!(ran.stderr.contains("no patch sets --quota-backend-bytes, which"), "{}", ran.stderr);
}

#[test]
fn an_export_for_one_pod_does_not_drop_the_patch_of_another() {
    let folder = node();
    let variable = "spec: {containers: [{name: etcd, env: [{name: GOMEMLIMIT, value: 1GiB}]}]}";
    folder
        .write("memory.yaml", config("Patch", &format!("patches: [{{target: {{name: etcd}}, patch: '{variable}'}}]")));
    export_config(&folder, "memory.yaml").success();
    assert_refused(&folder, |folder| export_config(folder, "audit.yaml"), &["GOMEMLIMIT", "--keep", "--replace"]);
    let with = |flag: &str| folder.krm_patch_line(&format!("kubeadm export generated -c audit.yaml -o patches {flag}"));
    assert!(with("--keep").success().contains("kept patches/etcd0+strategic.yaml"));
    assert!(with("--replace").success().contains("removed patches/etcd0+strategic.yaml"));
}

#[test]
fn a_doubtful_edit_warns_and_is_refused_when_strict() {
    for (file, old, new, warning) in [
        (ETCD, "127.0.0.1:2381", "127.0.0.1:2381,http://192.0.2.10:2381", "192.0.2.10 belongs to one node"),
        (API_SERVER, "--allow-privileged=true", "--audit-log-path=/log/node-a.log", "node-a belongs to one node"),
        (KUBELET, "memorySwap: {}", "providerID: cloud://1", "belongs to one node"),
        (KUBELET, "BindAddress: 127.0.0.1", "BindAddress: 2001:db8::1", "2001:db8::1 belongs to one node"),
    ] {
        let folder = edited(file, old, new);
        let strict = ["kubeadm", "export", "generated", "--edited", "edited", "-o", "patches", "--strict"];
        assert_refused(&folder, |folder| folder.krm_patch(&strict), &[warning]);
        let ran = export(&folder);
        assert!(ran.status == Some(0) && ran.stderr.contains(warning), "{ran:?}");
    }
    let other_host = edited(API_SERVER, "--allow-privileged=true", "--oidc-issuer-url=https://192.0.2.100");
    assert_eq!(export(&other_host).stderr, "");
}

#[test]
fn a_second_export_replaces_and_removes_only_its_own_files() {
    let folder = node();
    folder.write("patches/README.md", "Ours.");
    folder.write("patches/etcd9.yaml", "spec: {priority: 1}");
    export_config(&folder, "audit.yaml").success();
    let first = folder.files();
    assert!(export_config(&folder, "audit.yaml").success().starts_with("kept "));
    assert_eq!(folder.files(), first);

    let ran =
        folder.krm_patch(&["kubeadm", "export", "generated", "-c", "trust-new-key.yaml", "-o", "patches", "--replace"]);
    assert!(ran.stderr.contains("kubeadm also applies patches/etcd9.yaml"), "{}", ran.stderr);
    assert_eq!(
        ran.success(),
        "wrote patches/kube-apiserver1+json.yaml\nremoved patches/kube-apiserver0+strategic.yaml\n"
    );
    let names = folder.files().into_iter().filter_map(|(path, _)| Some(path.strip_prefix("patches/")?.to_owned()));
    assert_eq!(names.collect::<Vec<_>>(), ["README.md", "etcd9.yaml", "kube-apiserver1+json.yaml"]);
}

#[test]
fn the_files_of_a_target_that_is_not_among_the_manifests_stay() {
    let folder = node();
    export_config(&folder, "audit.yaml").success();
    let ran = folder.krm_patch(&["kubeadm", "export", "generated/config.yaml", "-c", "kubelet.yaml", "-o", "patches"]);
    assert_eq!(ran.success(), "wrote patches/kubeletconfiguration0+strategic.yaml\n");
    assert!(folder.path().join("patches/kube-apiserver1+json.yaml").exists());
}

#[test]
fn a_file_that_it_did_not_write_is_never_overwritten() {
    let (folder, name) = (node(), "patches/kube-apiserver1+json.yaml");
    let again = |folder: &Folder| export_config(folder, "audit.yaml");
    folder.write(name, "[]");
    assert_refused(&folder, again, &[name, "is not from an export"]);

    std::fs::remove_file(folder.path().join(name)).unwrap();
    again(&folder).success();
    let exported = folder.read(name);
    folder.write(name, exported.replace("AlwaysPullImages", "AlwaysAdmit"));
    assert_refused(&folder, again, &[name, "has been edited"]);

    #[cfg(unix)]
    {
        folder.write("elsewhere.yaml", exported);
        std::fs::remove_file(folder.path().join(name)).unwrap();
        std::os::unix::fs::symlink("../elsewhere.yaml", folder.path().join(name)).unwrap();
        assert_refused(&folder, again, &[name, "not overwritten"]);
    }
}

#[test]
fn another_file_that_would_spoil_the_export_is_refused() {
    for (name, text, cause) in [
        (
            "kube-apiserver9.yaml",
            "spec: {containers: [{name: kube-apiserver, command: [kube-apiserver]}]}",
            "would lose",
        ),
        ("10-etcd.yml", "spec: {priority: 1}", "name it etcd10.yaml"),
        ("kube-apiserver9.yaml", "spec: {volumes: [{name: audit-log, hostPath: {path: /other}}]}", "spoil"),
        ("kube-apiserver00.yaml", "spec: {containers: [{name: sidecar, image: sidecar}]}", "would fail"),
        ("kube-apiserver9.yaml", "kind: Service", "would fail"),
        ("kube-apiserver9+merge.yaml", "# spec: {priority: 1}", "only a comment"),
        ("corednsdeployment+smp.yaml", "{}", "unknown patch type"),
        ("corednsdeployment.yaml", "a: [", "corednsdeployment.yaml:"),
    ] {
        let folder = node();
        folder.write(&format!("patches/{name}"), text);
        assert_refused(&folder, |folder| export_config(folder, "audit.yaml"), &[name, cause]);
    }
}

#[test]
fn manifests_that_are_already_patched_do_not_empty_the_folder() {
    let folder = node();
    export_config(&folder, "audit.yaml").success();
    folder.krm_patch(&["run", "-c", "audit.yaml", "--in-place", "generated"]).success();
    assert_refused(&folder, |folder| export_config(folder, "audit.yaml"), &["already have the changes"]);
}

#[test]
fn the_folder_is_never_one_of_manifests() {
    let folder = node();
    folder.write("etc/kubernetes/manifests/kube-vip.yaml", "");
    for (output, cause) in [
        ("generated", "for patches"),
        (".", "for patches"),
        ("etc/kubernetes/manifests", "kubelet"),
        ("audit.yaml", "not a folder"),
    ] {
        let run =
            |folder: &Folder| folder.krm_patch(&["kubeadm", "export", "generated", "-c", "audit.yaml", "-o", output]);
        assert_refused(&folder, run, &[cause]);
    }
}

#[test]
fn the_edits_come_from_exactly_one_place() {
    for edits in [&[][..], &["-c", "audit.yaml", "--edited", "edited"]] {
        assert_eq!(
            node().krm_patch(&[&["kubeadm", "export", "generated", "-o", "patches"], edits].concat()).status,
            Some(2)
        );
    }
}

/// The fixture is what release 0.1 wrote. It must never be regenerated.
#[test]
fn a_folder_from_the_first_release_is_recognised_whatever_its_line_ends() {
    for line_end in ["\n", "\r\n"] {
        let folder = node();
        for name in ["kube-apiserver0+strategic.yaml", "kube-apiserver1+json.yaml"] {
            let text = std::fs::read_to_string(project("tests/fixtures/export-v1").join(name)).unwrap();
            folder.write(&format!("patches/{name}"), text.replace('\n', line_end));
        }
        export(&folder).refusal(&["--audit-policy-file", "--keep"]);
        let replace = ["kubeadm", "export", "generated", "--edited", "edited", "-o", "patches", "--replace"];
        assert_eq!(folder.krm_patch(&replace).success().matches("removed ").count(), 2);
    }
}
