use serde_json::{Value, json};

use crate::check::check;
use crate::diagnostics::Severity;
use crate::schema::KindSchema;

/// Each finding of these rules as `severity rule`.
fn findings(resource: &Value) -> Vec<String> {
    let found = check(resource, KindSchema::of(resource).root());
    let brief = |severity: Severity, rule| format!("{} {rule}", format!("{severity:?}").to_lowercase());
    found.iter().map(|remark| brief(remark.severity, remark.rule)).collect()
}

/// `program:tag flags...`, in a static Pod that mounts /pki and is probed on the loopback port 6443.
fn static_pod(line: &str) -> Value {
    let mut command: Vec<&str> = line.split(' ').collect();
    let image = command[0];
    command[0] = image.split(':').next().unwrap();
    let scheme = if command[0] == "etcd" { "HTTP" } else { "HTTPS" };
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": command[0]}, "spec": {
        "containers": [{
            "name": "main", "image": image, "command": command,
            "ports": [{"name": "probe-port", "containerPort": 6443}],
            "livenessProbe": {"httpGet": {"host": "127.0.0.1", "port": "probe-port", "scheme": scheme}},
            "readinessProbe": {"httpGet": {"host": "127.0.0.1", "port": 6443, "scheme": scheme}},
            "volumeMounts": [{"name": "pki", "mountPath": "/pki/"}],
        }],
        "volumes": [{"name": "pki", "hostPath": {"path": "/pki"}}],
    }})
}

fn assert_each_gives(expected: &[&str], lines: &[&str]) {
    for line in lines {
        assert_eq!(findings(&static_pod(line)), expected, "{line}");
    }
}

#[test]
fn right_command_lines_are_quiet() {
    assert_each_gives(
        &[],
        &[
            "kube-apiserver -v2 --audit_log_maxsize 1_000 --apiserver-count=3 --profiling --feature-gates=kube:A=1,",
            "kube-apiserver --request-timeout=$(T) --$(NAME)=1 --goaway-chance=1e-3 --event-ttl=0 --watch-cache $(MORE)",
            "kube-apiserver:v1.32.1 --cloud-provider=external",
            "kube-apiserver:v1.19.0 --insecure-port=0",
            "kube-apiserver --authorization-config= --authorization-mode=RBAC",
            "kube-apiserver --tls-sni-cert-key=/pki/a.crt,/pki/a.key:example.com,/x --token-auth-file=/etc/../pki/t",
            "kube-apiserver --audit-log-path=/var/log/audit.log --cert-dir=/certs --oidc-ca-file=ca.crt",
            "kube-scheduler --bind-address=:: --secure-port=6443",
            "etcd -name=a --listen-metrics-urls=https://192.0.2.1:1,http://0.0.0.0:6443 --socket-reuse-port",
            "etcd --listen-metrics-urls=http://127.0.0.1:1 --listen-client-urls=http://localhost:6443",
            "etcd:3.5.21-0 --enable-v2=true",
            "etcd gateway start --endpoints=a",
        ],
    );
}

#[test]
fn a_misspelt_or_removed_flag_is_an_error_and_any_other_warns() {
    assert_each_gives(
        &["error unknown-flag"],
        &[
            "kube-apiserver --profilling=false --profilling=true",
            "kube-apiserver --Profiling=false",
            "kube-apiserver -profiling=false",
            "kube-apiserver --insecure-port=0",
            "kube-apiserver:v1.33.0 --cloud-provider=external",
            "etcd --data_dir=/x",
            "etcd:3.6.5-0@sha256:00 --enable-v2=true",
        ],
    );
    assert_each_gives(&["warning unknown-flag"], &["kube-scheduler --w=1", "kube-apiserver --cloud-provider=external"]);
}

#[test]
fn a_flag_without_its_dashes_or_its_equals_sign_is_an_error() {
    for word in ["profiling=false", "--profiling false"] {
        let mut pod = static_pod("kube-scheduler --v=2");
        pod["spec"]["containers"][0]["args"] = json!([word]);
        assert_eq!(findings(&pod), ["error unknown-flag"], "{word}");
    }
    assert_each_gives(&[], &["kube-scheduler --vmodule config=2"]);
}

#[test]
fn a_value_must_have_its_flags_type() {
    assert_each_gives(
        &["error flag-value"],
        &[
            "kube-apiserver --profiling=",
            "kube-apiserver --profiling false",
            "kube-apiserver --audit-log-maxsize=100Mi",
            "kube-apiserver --audit-log-maxage",
            "kube-apiserver --goaway-chance=1%",
            "kube-apiserver --feature-gates=A=true,B",
            "kube-controller-manager --cluster-signing-duration=365d",
            "etcd --heartbeat-interval=100ms",
            "kube-apiserver --authorization-mode=Node,RBCA",
            "kube-apiserver --enable-admission-plugins=OfADistribution,noderestriction",
            "kube-apiserver --tls-min-version=1.2",
            "kube-scheduler --bind-address=0.0.0.0:10259",
        ],
    );
    assert_each_gives(&["warning flag-value"], &["kube-apiserver --enable-admission-plugins=OfADistribution"]);
}

#[test]
fn a_file_must_be_under_a_mount_of_a_static_pod() {
    let lines = [
        "kube-apiserver --audit-policy-file=/pki2/policy.yaml",
        "kube-apiserver --audit-policy-file=/pki/../policy.yaml",
        "kube-apiserver --service-account-key-file=/old.pub --service-account-key-file=/pki/sa.pub",
        "kube-scheduler --tls-sni-cert-key=/pki/a.crt,/a.key",
        "etcd --peer-cert-file /peer.crt",
    ];
    assert_each_gives(&["error unmounted-path"], &lines);
    let mut other = static_pod(lines[0]);
    other["metadata"]["name"] = json!("tenant");
    assert!(findings(&other).is_empty());
}

#[test]
fn each_probe_must_reach_the_program() {
    assert_each_gives(
        &["error probe-mismatch"],
        &[
            "kube-apiserver --secure-port=8443",
            "kube-apiserver --anonymous-auth=0",
            "kube-scheduler --bind-address=192.0.2.10",
            "etcd --listen-metrics-urls=http://192.0.2.10:6443",
            "etcd --listen-metrics-urls=https://127.0.0.1:6443",
        ],
    );
    let probed_by = |probe: Value| {
        let mut pod = static_pod("kube-apiserver --anonymous-auth=false --bind-address=192.0.2.10");
        pod["spec"]["containers"][0]["livenessProbe"] = Value::Null;
        pod["spec"]["containers"][0]["readinessProbe"] = probe;
        findings(&pod)
    };
    let token = json!([{"name": "Authorization", "value": "Bearer x"}]);
    assert!(probed_by(json!({"httpGet": {"port": 6443, "scheme": "HTTPS", "httpHeaders": token}})).is_empty());
    assert!(probed_by(json!({"httpGet": {"host": "127.0.0.1", "port": 3990}})).is_empty());
    assert!(probed_by(json!({"tcpSocket": {"port": 6443}})).is_empty());
}

#[test]
fn extra_args_are_judged_wherever_they_stand() {
    let text = "kind: ClusterConfiguration\nscheduler:\n  extraArgs: {profiling: 'no', gone: null}\n";
    let control_plane = |version: &str| {
        let flags = json!([{"name": "pod-infra-container-image", "value": "x"}, {"name": "v", "value": "{{ v }}"}]);
        let config = json!({"joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": flags}}});
        json!({"apiVersion": "controlplane.cluster.x-k8s.io/v1beta2", "kind": "KubeadmControlPlane",
            "metadata": {"name": "a"}, "spec": {"version": version, "kubeadmConfigSpec": config}})
    };
    let api_server = |flags: Value| json!({"apiVersion": "kubeadm.k8s.io/v1beta3", "kind": "ClusterConfiguration", "apiServer": {"extraArgs": flags}});
    let cases = [
        (control_plane("v1.34.3"), vec![]),
        (control_plane("v1.35.0"), vec!["error unknown-flag"]),
        (api_server(json!({"authorization-config": "/etc/kubernetes/pki/a.yaml"})), vec![]),
        (api_server(json!({"authorization-config": "/anywhere.yaml"})), vec!["warning unmounted-path"]),
        (api_server(json!({"anonymous-auth": "false"})), vec!["warning probe-mismatch"]),
        (api_server(json!([{"name": "profiling"}])), vec!["error flag-value"]),
        (api_server(json!({"--profiling": "false"})), vec!["error unknown-flag"]),
        (api_server(json!({"disable-admission-plugins": "NodeRestriction"})), vec!["error flag-conflict"]),
        (
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"ClusterConfiguration": text}}),
            vec!["error flag-value"],
        ),
        (
            json!({"apiVersion": "kind.x-k8s.io/v1alpha4", "kind": "Cluster", "nodes": [{"kubeadmConfigPatches": [text]}]}),
            vec!["error flag-value"],
        ),
    ];
    for (resource, expected) in cases {
        assert_eq!(findings(&resource), expected, "{resource}");
    }
}

#[test]
fn the_kubelets_config_is_judged_at_every_depth() {
    let with = |mut fields: Value| {
        fields["apiVersion"] = json!("kubelet.config.k8s.io/v1beta1");
        fields["kind"] = json!("KubeletConfiguration");
        findings(&fields)
    };
    let right =
        json!({"metadata": {"name": "a"}, "maxPods": "${PODS}", "logging": {"flushFrequency": 0}, "port": null});
    assert!(with(right).is_empty());
    let data = json!({"kubelet": "kind: KubeletConfiguration\nmaxPodz: 1\nmaxPods: 1\n"});
    let stored = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kubelet-config"}, "data": data});
    assert_eq!(findings(&stored), ["error unknown-field"]);
    for wrong in [json!({"syncFrequency": "1d"}), json!({"kubeReserved": {"cpu": 1}}), json!({"clusterDNS": "a"})] {
        assert_eq!(with(wrong.clone()), ["error wrong-type"], "{wrong}");
    }
    let misplaced = [json!({"verbosity": 2}), json!({"logging": {"maxPods": 1}})];
    for slip in
        misplaced.into_iter().chain([json!({"registerWithTaints": [{"efect": "x"}]}), json!({"clusterDns": []})])
    {
        assert_eq!(with(slip.clone()), ["error unknown-field"], "{slip}");
    }
    for unknown in [json!({"fieldOfALaterRelease": 1}), json!({"logging.format": "json"})] {
        assert_eq!(with(unknown.clone()), ["warning unknown-field"], "{unknown}");
    }
}
