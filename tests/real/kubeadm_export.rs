//! Real kubeadm applies what `kubeadm export` writes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::kubeadm_node::flags_of;
use crate::kubeadm_patches::{generate, objects_in};
use crate::support::{Folder, config};

/// The comma lists in these tests that their programs join.
const JOINED: [&str; 2] = ["enable-admission-plugins", "controllers"];

/// With each static Pod's `command` as the values of each flag, in their order.
fn meanings(folder: &Folder) -> BTreeMap<String, Value> {
    let mut objects = objects_in(folder);
    for pod in objects.values_mut().filter(|object| object["kind"] == "Pod") {
        let containers = pod["spec"]["containers"].as_array_mut().unwrap();
        let container = containers.iter_mut().find(|container| container["command"].is_array()).unwrap();
        let alone = json!({"spec": {"containers": [container]}});
        let mut flags: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, value) in flags_of(&alone) {
            flags.entry(name).or_default().extend(value.split(|c| c == ',' && JOINED.contains(&name)));
        }
        container["command"] = json!([container["command"][0], flags]);
    }
    objects
}

/// Flags, a variable and a volume that sort before all others, as a later release may bring them.
fn shifted() -> Value {
    let settings = json!({
        "extraArgs": [{"name": "a-first", "value": "1"}, {"name": "a-second", "value": "2"}],
        "extraEnvs": [{"name": "A_FIRST", "value": "1"}],
    });
    let mut with_volume = settings.clone();
    with_volume["extraVolumes"] = json!([{"name": "a-first", "hostPath": "/a", "mountPath": "/a"}]);
    json!({"apiServer": with_volume, "controllerManager": with_volume, "scheduler": with_volume, "etcd": {"local": settings}})
}

/// Where the later release's own elements stand among the edited ones is not the export's to say.
fn set_new_elements_apart(value: &mut Value) {
    match value {
        Value::Array(list) => {
            list.sort_by_key(|element| element["name"] != "a-first" && element["name"] != "A_FIRST");
            list.iter_mut().for_each(set_new_elements_apart);
        }
        Value::Object(fields) => fields.values_mut().for_each(set_new_elements_apart),
        _ => {}
    }
}

/// Exports the config's edits, from the config and from the edited files, and has kubeadm make them.
#[track_caller]
fn assert_kubeadm_makes_the_edits(config: &str) {
    let work = Folder::with(&[("edits.yaml", config)]);
    let path = |folder: &Folder| folder.path().to_str().unwrap().to_owned();
    let edited_from = |cluster: &Value| {
        let folder = generate(cluster, None);
        work.krm_patch(&["run", "-c", "edits.yaml", "--in-place", &path(&folder)]).success();
        folder
    };
    let (generated, edited) = (generate(&json!({}), None), edited_from(&json!({})));
    assert_ne!(meanings(&generated), meanings(&edited));
    work.krm_patch(&["kubeadm", "export", &path(&generated), "-c", "edits.yaml", "-o", "patches"]).success();
    let exported = work.files();
    work.krm_patch(&["kubeadm", "export", &path(&generated), "--edited", &path(&edited), "-o", "patches"]).success();
    assert_eq!(work.files(), exported);

    let patched = meanings(&generate(&json!({}), Some(&work)));
    meanings(&edited).iter().for_each(|(file, wanted)| assert_eq!(patched[file], *wanted, "{file}"));

    let mut upgraded = meanings(&generate(&shifted(), Some(&work)));
    for (file, mut wanted) in meanings(&edited_from(&shifted())) {
        let upgraded = upgraded.get_mut(&file).unwrap();
        [&mut *upgraded, &mut wanted].into_iter().for_each(set_new_elements_apart);
        assert_eq!(*upgraded, wanted, "{file}, shifted");
    }
}

#[test]
#[ignore = "needs kubeadm"]
fn exported_flags_survive_a_shift_of_every_position() {
    let edits = r#"
edits:
- target: {name: kube-apiserver}
  remove: [--enable-bootstrap-token-auth]
  removeItems: [--kubelet-preferred-address-types=Hostname]
  set: [--allow-privileged=false, --tls-sni-cert-key=b.crt, --tls-sni-cert-key=a.crt, "--oidc-username-prefix=oidc: #1"]
  prepend: [--service-account-issuer=https://z.example.com]
  add: [--service-account-key-file=/etc/kubernetes/pki/a.pub, --service-account-issuer=https://a.example.com]
  addItems: [--enable-admission-plugins=AlwaysPullImages, --authorization-mode=Webhook, --feature-gates=A=true]
- target: {name: kube-controller-manager}
  addItems: [--controllers=-ttl]
- target: {name: kube-scheduler}
  set: [--bind-address=0.0.0.0]
- target: {name: etcd}
  addItems: ["--listen-metrics-urls=http://192.0.2.10:2381", --feature-gates=Other=true]
- target: {name: coredns}
  add: [-dns.port=1053]
"#;
    assert_kubeadm_makes_the_edits(&config("Args", edits));
}

#[test]
#[ignore = "needs kubeadm"]
fn exported_volumes_variables_and_containers_survive_a_shift() {
    let patches = r#"
patches:
- target: {name: etcd}
  options: {args: merge}
  patch: |
    spec:
      containers:
      - name: etcd
        command: [/usr/local/bin/etcd, --snapshot-count=5000]
        env: [{name: Z, value: "no"}, {name: B, value: "0400"}, {name: C, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]
        startupProbe: null
      - {name: sidecar, image: sidecar}
      volumes:
      - {name: etcd-data, emptyDir: {}}
- target: {name: kube-apiserver}
  patch: |
    spec:
      containers:
      - name: kube-apiserver
        resources: {requests: {cpu: 500m}}
        volumeMounts:
        - {name: audit, mountPath: /var/log/audit}
        - {mountPath: /etc/ssl/certs, $patch: delete}
        - {mountPath: /etc/kubernetes/pki, readOnly: null}
      volumes:
      - {name: audit, hostPath: {path: /var/log/audit}}
      - {name: ca-certs, $patch: delete}
      - {name: k8s-certs, hostPath: {path: /srv/pki, type: null}}
- target: {name: kube-scheduler}
  options: {args: merge, order: kubectl}
  patch: |
    metadata:
      annotations:
        note: |
          one
          ---
          two
    spec:
      containers:
      - {name: ahead, image: sidecar}
      - {name: kube-scheduler, command: [kube-scheduler, --v=2], args: [--profiling=false]}
- target: {name: coredns}
  options: {lists: replace}
  patch: "spec: {replicas: 3, template: {spec: {tolerations: [{operator: Exists}]}}}"
- target: {kind: KubeletConfiguration}
  patch: |
    healthzPort: null
    clusterDNS: [192.0.2.53, 10.96.0.10]
    enforceNodeAllocatable: []
    authentication: {webhook: {cacheTTL: 30s}}
    featureGates: {GateA: false}
    systemReserved: {cpu: "1"}
    tlsMinVersion: |
      last
"#;
    assert_kubeadm_makes_the_edits(&config("Patch", patches));
}

#[test]
#[ignore = "needs kubeadm"]
fn the_examples_export_for_real_kubeadm() {
    let example = Folder::copy_of("examples/kubeadm-export");
    let configs = ["audit", "trust-new-key", "sign-with-new-key", "drop-old-key", "kubelet"];
    assert_kubeadm_makes_the_edits(&configs.map(|name| example.read(&format!("{name}.yaml"))).join("---\n"));
}
