//! What real kubeadm cannot judge: Pods that were edited by hand, and the refusals.

use serde_json::{Value, json};

use super::{ClusterConfig, SyncSources, other_settings, sync};
use crate::diagnostics::{Remarks, Severity};
use crate::flags::Program;
use crate::kubeadm::config::tests::{V4, assert_only, document};

fn pod(name: &str, container: &str) -> Value {
    let fields = format!("metadata: {{name: {name}}}, spec: {{containers: [{{name: {name}, {container}}}]}}");
    document("apiVersion: v1, kind: Pod", &fields)
}

fn synced(mut pod: Value, previous: Option<&str>, config: &str) -> (Value, Remarks) {
    let mut remarks = Remarks::default();
    let previous = previous.map(|fields| ClusterConfig::read(document(V4, fields), &mut remarks).unwrap());
    let Some(config) = ClusterConfig::read(document(V4, config), &mut remarks) else { return (pod, remarks) };
    let component = Program::of_pod(&pod).unwrap();
    if let Some(previous) = &previous {
        other_settings::check_changes(&config, previous, &[component], &mut remarks);
    }
    let is_previous_complete = previous.is_some();
    let sources = SyncSources { config: &config, previous: previous.as_ref(), is_previous_complete, patches: None };
    sync(&mut pod, component, sources, &mut remarks);
    let mut again = pod.clone();
    sync(&mut again, component, sources, &mut Remarks::default());
    assert_eq!(again, pod);
    (pod, remarks)
}

#[test]
fn flags_are_found_in_any_spelling_and_list() {
    let before = pod("kube-scheduler", "command: [kube-scheduler, --a=1, --z=1], args: [-v, '1']");
    let (after, _) = synced(before, None, "scheduler: {extraArgs: [{name: v, value: '2'}, {name: m, value: x}]}");
    assert_eq!(after, pod("kube-scheduler", "command: [kube-scheduler, --a=1, --m=x, --z=1], args: [-v, '2']"));
}

#[test]
fn values_in_the_order_of_the_config_are_in_sync() {
    let config = "apiServer: {extraArgs: [{name: service-account-issuer, value: z}, \
                  {name: service-account-issuer, value: a}]}";
    let before = pod("kube-apiserver", "command: [x, --service-account-issuer=z, --service-account-issuer=a]");
    assert_eq!(synced(before.clone(), None, config).0, before);
    assert_only(
        &synced(pod("kube-apiserver", "command: [x]"), None, config).1,
        Severity::WrongResult,
        "a would come first",
    );
}

/// kubeadm 1.31 orders them anew in each run.
#[test]
fn variables_in_any_order_are_in_sync() {
    let config = "scheduler: {extraEnvs: [{name: A, value: a}, {name: B, value: b}]}";
    let before = pod("kube-scheduler", "command: [x], env: [{name: B, value: b}, {name: A, value: a}]");
    let (after, remarks) = synced(before.clone(), None, config);
    assert!(after == before && remarks.0.is_empty(), "{after}: {remarks:?}");
}

#[test]
fn a_probe_of_an_older_kubeadm_gets_its_port_by_number() {
    let before = pod("etcd", "command: [etcd], livenessProbe: {httpGet: {host: 127.0.0.1, port: 2381}}");
    let config = "etcd: {local: {extraArgs: [{name: listen-metrics-urls, value: 'http://[::1]:9'}]}}";
    let (after, _) = synced(before, None, config);
    assert_eq!(after["spec"]["containers"][0]["livenessProbe"], json!({"httpGet": {"host": "::1", "port": 9}}));
}

#[test]
fn mounts_made_by_hand_stay() {
    let volume = |path: &str| format!("scheduler: {{extraVolumes: [{{name: a, hostPath: /h, mountPath: {path}}}]}}");
    let mounts = |path: &str| format!("[{{name: a, mountPath: {path}, subPath: s}}, {{name: a, mountPath: /own}}]");
    let before = pod("kube-scheduler", &format!("volumeMounts: {}", mounts("/old")));
    let (mut after, _) = synced(before, Some(&volume("/old")), &volume("/new"));
    assert_eq!(after["spec"]["containers"][0]["volumeMounts"], serde_yaml::from_str::<Value>(&mounts("/new")).unwrap());

    after["spec"]["initContainers"] = json!([{"name": "other", "volumeMounts": [{"name": "a", "mountPath": "/a"}]}]);
    let (after, remarks) = synced(after, Some(&volume("/new")), "");
    assert_eq!(after["spec"]["volumes"][0]["name"], "a");
    assert_only(&remarks, Severity::Warning, "another container mounts it");
}

#[test]
fn what_is_not_carried_over_is_named() {
    let server = || {
        let flags = "command: [kube-apiserver, --advertise-address=192.0.2.9, --service-cluster-ip-range=10.96.0.0/12]";
        let rest = "image: 'registry.k8s.io/kube-apiserver:v1.34.3', ports: [{name: probe-port, containerPort: 6443}]";
        pod("kube-apiserver", &format!("{flags}, {rest}"))
    };
    for (previous, config, words) in [
        (Some("networking: {podSubnet: 10.1.0.0/16}"), "", "networking.podSubnet changed"),
        (Some("networking: {serviceSubnet: 10.2.0.0/16}"), "networking: {serviceSubnet: 10.3.0.0/16}", "serviceSubnet"),
        (
            Some("apiServer: {extraArgs: [{name: advertise-address, value: 192.0.2.9}]}"),
            "",
            "--advertise-address would keep",
        ),
        (None, "networking: {serviceSubnet: 10.2.0.0/16}", "networking.serviceSubnet"),
        (None, "kubernetesVersion: 1.34.4", "kubernetesVersion"),
        (None, "imageRepository: example.com, kubernetesVersion: stable-1", "imageRepository"),
    ] {
        assert_only(&synced(server(), previous, config).1, Severity::WrongResult, words);
    }
    let (_, remarks) = synced(server(), Some(""), "apiServer: {certSANs: [a]}, clusterName: kubernetes, dns: {}");
    assert_only(&remarks, Severity::Warning, "apiServer.certSANs changed");
    let (_, remarks) = synced(pod("etcd", "command: [etcd]"), None, "etcd: {external: {endpoints: [a]}}");
    assert_only(&remarks, Severity::Warning, "etcd.external");
}

#[test]
fn a_config_that_kubeadm_cannot_use_is_refused() {
    for (config, words) in [
        ("scheduler: {extraArgs: [{name: v, value: 2}]}", "no string"),
        ("scheduler: {extraArgs: [{name: --v, value: '2'}]}", "----v"),
        ("scheduler: {extraArgs: {v: '2'}}", "takes a list"),
        ("scheduler: {extraEnvs: [{name: A, value: 2}]}", "no string"),
        ("scheduler: {extraVolumes: [{name: a, hostPath: {path: /a}, mountPath: /a}]}", "needs a hostPath"),
        ("scheduler: {extraVolumes: {}}", "where a list belongs"),
        ("etcd: {local: {}, external: {}}", "beside `external`"),
    ] {
        assert_only(&synced(pod("kube-scheduler", ""), None, config).1, Severity::Error, words);
    }
}

#[test]
fn a_key_that_kubeadm_would_ignore_is_refused() {
    for (config, words) in [
        ("apiserver: {extraArgs: []}", "did you mean apiServer?"),
        ("scheduler: {extraArg: []}", "did you mean extraArgs?"),
        ("etcd: {extraArgs: []}", "under etcd.local"),
        ("extraArgs: []", "under apiServer"),
        ("etcd: {local: {extraVolumes: [{name: a, hostPath: /a, mountPath: /a}]}}", "ignores extraVolumes"),
    ] {
        assert_only(&synced(pod("kube-scheduler", ""), None, config).1, Severity::WrongResult, words);
    }
}

#[test]
fn what_nothing_accounts_for_is_refused_unless_previous_shows_that_it_was_added_by_hand() {
    let mounted = |name: &str| {
        let mut pod = pod("kube-scheduler", &format!("volumeMounts: [{{name: {name}, mountPath: /a}}]"));
        pod["spec"]["volumes"] = json!([{"name": name, "hostPath": {"path": "/a"}}]);
        pod
    };
    for (before, words) in [
        (pod("kube-scheduler", "command: [x, --v=4]"), "--v"),
        (pod("kube-scheduler", "command: [x, --leader-elect=false]"), "--leader-elect"),
        (pod("kube-scheduler", "env: [{name: GOGC, value: '50'}, {name: no_proxy, value: a}]"), "for variable GOGC;"),
        (mounted("audit"), "volume audit"),
        (mounted("kubeconfig"), "volume kubeconfig"),
    ] {
        assert_only(&synced(before.clone(), None, "").1, Severity::WrongResult, words);
        let (after, remarks) = synced(before.clone(), Some(""), "");
        assert!(after == before && remarks.0.is_empty(), "{after}: {remarks:?}");
    }
}
