//! KubeadmPatches and real kubeadm, given the same folder.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::kubeadm_node::{IPV4, dry_run, kubeadm, kubeadm_config};
use crate::support::{Folder, Ran, config, documents};

const STATIC_PODS: [&str; 4] = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

fn with_patches(cluster: &Value, patches: Option<&Folder>) -> String {
    let line = patches.map(|folder| format!("patches: {}\n", json!({"directory": folder.path().join("patches")})));
    line.unwrap_or_default() + &kubeadm_config("v1beta4", IPV4, cluster)
}

/// A folder with each object that kubeadm patches. `patches` holds a folder of that name.
pub(crate) fn generate(cluster: &Value, patches: Option<&Folder>) -> Folder {
    let config = with_patches(cluster, patches);
    let output = dry_run(&config, &[&["control-plane", "all"], &["etcd", "local"], &["kubelet-start"]]);
    let addon = ["init", "phase", "addon", "coredns", "--print-manifest", "--dry-run", "--config", "config.yaml"];
    let printed = kubeadm(&Folder::with(&[("config.yaml", &config)]), &addon).success();
    let deployment = printed.split("---").find(|document| document.contains("\nkind: Deployment\n"));
    output.write("coredns.yaml", deployment.unwrap());
    output
}

/// Each object by its file, without what Go's types add to a value or drop from it.
pub(crate) fn objects_in(folder: &Folder) -> BTreeMap<String, Value> {
    fn settled(value: &Value) -> Value {
        let is_blank = |key: &str, field: &Value| {
            field.is_null() || *field == json!([]) || (*field == json!({}) && ["resources", "status"].contains(&key))
        };
        match value {
            Value::Object(fields) => {
                let fields = fields.iter().filter(|(key, field)| !is_blank(key, field));
                fields.map(|(key, field)| (key.clone(), settled(field))).collect()
            }
            Value::Array(list) => list.iter().map(settled).collect(),
            scalar => scalar.clone(),
        }
    }
    let files = folder.files().into_iter().filter(|(name, _)| name.ends_with(".yaml"));
    files.map(|(name, text)| (name, settled(&documents(&text)[0]))).collect()
}

/// The config waives the results that are refused by default, so that they can be compared with kubeadm's.
fn patches_folder(files: &[(String, String)]) -> Folder {
    let waived = "identity, kubeadm-patch, list-replaced, lost-flags, near-miss, patch-file-name";
    let keys = format!("directory: patches\nskip: [{waived}]\n");
    let folder = Folder::with(&[("config.yaml", &config("KubeadmPatches", &keys))]);
    files.iter().for_each(|(name, text)| folder.write(&format!("patches/{name}"), text));
    folder
}

fn apply(patches: &Folder, manifests: &Folder) -> Ran {
    patches.krm_patch(&["run", "-c", "config.yaml", "--in-place", manifests.path().to_str().unwrap()])
}

/// Returns the objects as they were and as both have patched them.
#[track_caller]
fn assert_agreement(files: &[(String, String)]) -> [BTreeMap<String, Value>; 2] {
    let (patches, ours) = (patches_folder(files), generate(&json!({}), None));
    let before = objects_in(&ours);
    apply(&patches, &ours).success();
    let (ours, theirs) = (objects_in(&ours), objects_in(&generate(&json!({}), Some(&patches))));
    for (file, object) in &theirs {
        assert_eq!(ours[file], *object, "{file}");
    }
    [before, theirs]
}

/// `pod` is a patch for a Pod, in which NAME stands for its container's.
#[track_caller]
fn assert_agreement_on_each_target(patch_type: &str, pod: &str, kubelet: &str, coredns: &str) {
    let pods = STATIC_PODS.map(|name| (name, pod.replace("NAME", name)));
    let others = [("kubeletconfiguration", kubelet.to_owned()), ("corednsdeployment", coredns.to_owned())];
    let files = pods.into_iter().chain(others).map(|(target, text)| (format!("{target}+{patch_type}.yaml"), text));
    let [before, after] = assert_agreement(&files.collect::<Vec<_>>());
    assert_eq!(before.iter().filter(|(file, object)| after[*file] != **object).count(), 6);
}

#[test]
#[ignore = "needs kubeadm"]
fn strategic_patches_agree_on_each_target() {
    let pod = "\
kind: Pod
metadata: {name: NAME-renamed, labels: {tier: null, on: \"yes\"}}
spec:
  enableServiceLinks: no
  tolerations: [{operator: Exists}]
  containers:
  - {name: sidecar, image: sidecar}
  - name: NAME
    $deleteFromPrimitiveList/command: [--leader-elect=true, --snapshot-count=10000, --allow-privileged=true, --absent]
    args: [--v=2]
    env: [{name: B, value: b}, {name: A, value: a}]
    startupProbe: null
    livenessProbe: {failureThreshold: 010}
    ports: [{containerPort: 9000, name: extra}]
    volumeMounts: [{name: scratch, mountPath: /scratch}]
  volumes: [{name: scratch, emptyDir: {}}]
---
# The second document.
spec:
  $setElementOrder/containers: [{name: NAME}, {name: sidecar}]
  containers:
  - name: NAME
    env: [{name: C, value: c}, {name: A, value: changed}, {name: B, $patch: delete}]
  volumes:
  - {name: scratch, $retainKeys: [name, hostPath], hostPath: {path: /scratch}}
";
    let kubelet = "\
failSwapOn: no
featureGates: {GateA: on, GateB: off}
healthzPort: null
clusterDNS: [192.0.2.53]
authentication: {webhook: {cacheTTL: 30s}}
containerRuntimeEndpoint: unix:///overridden.sock
---
featureGates: {GateA: null}
";
    let coredns = "\
spec:
  replicas: 3
  template:
    spec:
      tolerations: [{operator: Exists}]
      containers:
      - name: coredns
        resources: {limits: {memory: 512Mi}}
        ports: [{containerPort: 53, hostPort: 53}]
";
    assert_agreement_on_each_target("strategic", pod, kubelet, coredns);
}

#[test]
#[ignore = "needs kubeadm"]
fn merge_patches_agree_on_each_target() {
    let pod =
        "spec: {priority: null, enableServiceLinks: off, containers: [{name: NAME, image: other, args: [--v=2]}]}";
    let kubelet = "healthzPort: null\nfailSwapOn: no\nclusterDNS: [192.0.2.53]\nlogging: {verbosity: 4}\n";
    assert_agreement_on_each_target("merge", pod, kubelet, "spec: {replicas: 1, strategy: {rollingUpdate: null}}");
}

#[test]
#[ignore = "needs kubeadm"]
fn json_patches_agree_on_each_target() {
    let pod = "\
- {op: test, path: /spec/containers/0/name, value: NAME}
- {op: add, path: /spec/containers/0/command/-, value: --last}
- {op: replace, path: /spec/containers/0/command/-1, value: --v=2}
- {op: remove, path: /spec/containers/0/command/1}
- {op: replace, path: /spec/enableServiceLinks, value: no}
- {op: copy, from: /metadata/labels, path: /metadata/annotations}
- {op: move, from: /spec/containers/0/startupProbe, path: /spec/containers/0/livenessProbe}
";
    let kubelet = r#"[{"op": "add", "path": "/clusterDNS/0", "value": "192.0.2.53"}]"#;
    let coredns = "- {op: add, path: /spec/template/spec/containers/0/args/-, value: -quiet}";
    assert_agreement_on_each_target("json", pod, kubelet, coredns);
}

#[test]
#[ignore = "needs kubeadm"]
fn a_delete_takes_each_port_of_its_number() {
    let patch =
        "spec: {template: {spec: {containers: [{name: coredns, ports: [{containerPort: 53, $patch: delete}]}]}}}";
    let [_, after] = assert_agreement(&[("corednsdeployment.yaml".to_owned(), patch.to_owned())]);
    assert!(!after["coredns.yaml"].to_string().contains(r#""containerPort":53"#));
}

#[test]
#[ignore = "needs kubeadm"]
fn the_same_files_apply_in_the_same_order() {
    let applied = [
        ".hidden/etcd.yaml",
        "etcd+json.yaml",
        "etcd+jsonp.json",
        "etcd+strategic+json.yaml",
        "etcd/etcd.yaml",
        "etcd-old.yaml",
        "etcd.json",
        "etcd.v2+json.yaml",
        "etcd10.yaml",
        "etcd2.yaml",
        "etcdA.yaml",
        "etcd_.yaml",
        "etcda.yaml",
        "z/etcd0.yaml",
    ];
    let skipped = ["etcd.yml", "etcd.YAML", "etcd.yaml.bak", "01-etcd.yaml", ".etcd.yaml", "Etcd.yaml", "etcd+foo.txt"];
    let patch = |name: &&str| {
        let variable = json!({"name": name});
        let patch = if name.starts_with("etcd+json") {
            json!([{"op": "add", "path": "/spec/containers/0/env/0", "value": variable}])
        } else {
            json!({"spec": {"containers": [{"name": "etcd", "env": [variable]}]}})
        };
        ((*name).to_owned(), patch.to_string())
    };
    let idle = [("etcd3.yaml", ""), ("etcd4+merge.yaml", " \n"), ("etcd5+json.yaml", "# nothing\n")];
    let idle = idle.map(|(name, text)| (name.to_owned(), text.to_owned()));
    let files: Vec<_> = applied.iter().chain(&skipped).map(patch).chain(idle).collect();
    let [_, after] = assert_agreement(&files);
    assert_eq!(after["etcd.yaml"]["spec"]["containers"][0]["env"].as_array().unwrap().len(), applied.len());
}

#[test]
#[ignore = "needs kubeadm"]
fn what_stops_kubeadm_is_refused() {
    let pods = generate(&json!({}), None);
    let before = pods.files();
    for (name, text) in [
        ("kube-scheduler+foo.yaml", "{}"),
        ("kube-scheduler+Merge.yaml", "{}"),
        ("kube-scheduler+.yaml", "{}"),
        ("kube-scheduler.yaml", "a: [\n"),
        ("etcd.json", r#"[{"op": "remove", "path": "/spec/priority"}]"#),
        ("etcd+json.yaml", "spec: {priority: 1}"),
        ("etcd+merge.yaml", "# A licence\n---\nspec: {priority: 1}\n"),
        ("etcd+merge.yaml", "# spec: {priority: 1}\n"),
        ("etcd+merge.yaml", "\u{feff}# spec: {priority: 1}\r\n"),
        ("etcd+json.yaml", "- {op: add, path: /spec/containers/0/args/-, value: --v=2}"),
        ("etcd+json.yaml", "- {op: add, path: /spec/containers/0/command/-, value: [--v=2]}"),
    ] {
        let patches = patches_folder(&[(name.to_owned(), text.to_owned())]);
        patches.write("kubeadm.yaml", with_patches(&json!({}), Some(&patches)));
        let theirs = kubeadm(&patches, &["init", "phase", "etcd", "local", "--dry-run", "--config", "kubeadm.yaml"]);
        assert!(theirs.status != Some(0) && theirs.stderr.contains("patch"), "{name}: {text}: {theirs:?}");
        apply(&patches, &pods).refusal(&[name]);
        assert_eq!(pods.files(), before);
    }
}

#[test]
#[ignore = "needs kubeadm"]
fn another_kind_is_refused_as_it_makes_kubeadm_drop_the_pods_patches() {
    let patches = patches_folder(&[("etcd.yaml".to_owned(), "{kind: Service, spec: {priority: 1}}".to_owned())]);
    let pods = generate(&json!({}), None);
    assert_eq!(objects_in(&generate(&json!({}), Some(&patches))), objects_in(&pods));
    apply(&patches, &pods).refusal(&["etcd.yaml", "kind"]);
}
