use serde_json::{Value, json};

use super::documents::edit_component;
use crate::diagnostics::{Remarks, Severity};
use crate::flags::Program;
use crate::flags::Program::{ApiServer, ControllerManager, Etcd, Kubelet};
use crate::flags::tests::edit;

const V3: &str = "apiVersion: kubeadm.k8s.io/v1beta3, kind: ClusterConfiguration";
pub(crate) const V4: &str = "apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration";
const JOIN: &str = "apiVersion: kubeadm.k8s.io/v1beta4, kind: JoinConfiguration";
const PLANE: &str = "apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane";
const WORKER: &str = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfig";

pub(crate) fn document(head: &str, fields: &str) -> Value {
    serde_yaml::from_str(&format!("{{{head}, {fields}}}")).unwrap()
}

/// Asserts that there is one remark besides any `info`, and that it is this one.
#[track_caller]
pub(crate) fn assert_only(remarks: &Remarks, severity: Severity, words: &str) {
    let serious: Vec<_> = remarks.0.iter().filter(|remark| remark.severity != Severity::Info).collect();
    let is_it = matches!(serious[..], [only] if only.severity == severity && only.message.to_string().contains(words));
    assert!(is_it, "expected {words:?}, found {remarks:?}");
}

#[track_caller]
fn assert_edit(head: &str, before: &str, component: Program, change: &str, after: &str) {
    let mut resource = document(head, before);
    for _ in 0..2 {
        let mut remarks = Remarks::default();
        edit_component(&mut resource, component, None, &edit(change), &mut remarks);
        assert!(remarks.0.iter().all(|remark| remark.severity == Severity::Info), "{remarks:?}");
        assert_eq!(resource, document(head, after));
    }
}

fn remarks_on(head: &str, fields: &str, component: Program, change: &str) -> Remarks {
    let mut remarks = Remarks::default();
    edit_component(&mut document(head, fields), component, None, &edit(change), &mut remarks);
    remarks
}

#[test]
fn edits_start_from_the_default_only_where_no_entry_has_the_name() {
    let controllers = |list: &str| format!("controllerManager: {{extraArgs: {{controllers: '{list}'}}}}");
    let change = "addItems --controllers=-ttl";
    assert_edit(V3, "", ControllerManager, change, &controllers("*,bootstrapsigner,tokencleaner,-ttl"));
    assert_edit(V3, &controllers("*"), ControllerManager, change, &controllers("*,-ttl"));
    assert_edit(V3, "", ControllerManager, "removeItems --controllers=tokencleaner", &controllers("*,bootstrapsigner"));
    assert_edit(V3, "", ControllerManager, "removeItems --controllers=other; remove --v", "");
    assert_edit(V3, "", ControllerManager, "set --controllers=a", &controllers("a"));
}

#[test]
fn defaults_follow_the_version_and_the_address_family() {
    let gates = |list: &str| format!("etcd: {{local: {{extraArgs: {{feature-gates: '{list}'}}}}}}");
    assert_edit(V3, "", Etcd, "addItems --feature-gates=A=true", &gates("InitialCorruptCheck=true,A=true"));
    let old = "kubernetesVersion: v1.33.1";
    assert_edit(V3, old, Etcd, "addItems --feature-gates=A=true", &format!("{old}, {}", gates("A=true")));
    let ipv6 = "networking: {serviceSubnet: 'fd00::/112,10.0.0.0/16'}";
    let after = format!("{ipv6}, etcd: {{local: {{extraArgs: {{listen-metrics-urls: 'http://[::1]:2381,x'}}}}}}");
    assert_edit(V3, ipv6, Etcd, "addItems --listen-metrics-urls=x", &after);
}

#[test]
fn a_generated_flag_may_lose_a_value_but_not_its_last() {
    let keys = |names: &[&str]| {
        let entries: Vec<_> =
            names.iter().map(|key| json!({"name": "service-account-key-file", "value": key})).collect();
        format!("apiServer: {}", json!({"extraArgs": entries}))
    };
    assert_edit(V4, &keys(&["old", "new"]), ApiServer, "remove --service-account-key-file=old", &keys(&["new"]));
    for (fields, change) in [
        (keys(&["old"]), "remove --service-account-key-file=old"),
        (keys(&["old", "new"]), "remove --service-account-key-file"),
        (String::new(), "remove --service-account-key-file=/etc/kubernetes/pki/sa.pub"),
        (String::new(), "removeItems --enable-admission-plugins=NodeRestriction"),
        (String::new(), "remove --advertise-address=192.0.2.1"),
    ] {
        assert_only(&remarks_on(V4, &fields, ApiServer, change), Severity::Error, "kubeadm export");
    }
    let (before, after) =
        ("apiServer: {extraArgs: {authorization-mode: Node}}", "apiServer: {extraArgs: {authorization-config: a}}");
    assert_edit(V3, before, ApiServer, "remove --authorization-mode; set --authorization-config=a", after);
}

#[test]
fn an_emptied_list_goes_and_in_cluster_api_v1beta2_so_do_emptied_maps() {
    let args = "apiServer: {extraArgs: [{name: v, value: '2'}]}";
    assert_edit(V4, args, ApiServer, "remove --v", "apiServer: {}");
    let before = format!("spec: {{kubeadmConfigSpec: {{format: ignition, clusterConfiguration: {{{args}}}}}}}");
    assert_edit(PLANE, &before, ApiServer, "remove --v", "spec: {kubeadmConfigSpec: {format: ignition}}");
}

#[test]
fn the_kubelet_is_edited_where_cluster_api_configures_it() {
    let map = "{nodeRegistration: {kubeletExtraArgs: {v: '2'}}}";
    assert_edit(WORKER, "", Kubelet, "set --v=2", &format!("spec: {{joinConfiguration: {map}}}"));
    let after = format!("spec: {{initConfiguration: {map}}}");
    assert_edit(WORKER, "spec: {initConfiguration: {}}", Kubelet, "set --v=2", &after);
    let list = "{nodeRegistration: {kubeletExtraArgs: [{name: v, value: '2'}]}}";
    let both = format!("spec: {{kubeadmConfigSpec: {{initConfiguration: {list}, joinConfiguration: {list}}}}}");
    assert_edit(PLANE, "", Kubelet, "set --v=2", &both);
    assert_edit(PLANE, "", Kubelet, "remove --v", "");
}

#[test]
fn an_edited_value_becomes_a_string_and_another_is_refused() {
    assert_edit(V3, "apiServer: {extraArgs: {v: 2}}", ApiServer, "set --v=2", "apiServer: {extraArgs: {v: '2'}}");
    let remarks = remarks_on(V3, "apiServer: {extraArgs: {v: 2}}", ApiServer, "set --profiling");
    assert_only(&remarks, Severity::WrongResult, "put it in quotes");
}

#[test]
fn what_kubeadm_or_cluster_api_would_refuse_is_refused() {
    let taints = "discovery: {}, nodeRegistration: {taints: [{key: a, effect: NoSchedule}]}";
    for (head, fields, component, change, words) in [
        (V4, "apiServer: {extraArgs: {v: '1'}}", ApiServer, "set --v=2", "takes a list"),
        (V3, "apiServer: {extraArgs: [{name: v}]}", ApiServer, "set --v=2", "takes a map"),
        (V4, "apiServer: {extraArgs: [--v=1]}", ApiServer, "set --v=2", "needs a name"),
        (V4, "apiServer: []", ApiServer, "set --v=2", "found a list"),
        (V4, "", Kubelet, "set --v=2", "InitConfiguration or JoinConfiguration"),
        (V3, "", ApiServer, "add --service-account-key-file=a", "v1beta4"),
        (PLANE, "", ApiServer, "set --tls-sni-cert-key=a --tls-sni-cert-key=b", "patches.directory"),
        (PLANE, "", ApiServer, "addItems --service-cluster-ip-range=fd00::/112", "differs by node or cluster"),
        (JOIN, taints, Kubelet, "addItems --register-with-taints=b:NoSchedule", "differs by node"),
        ("apiVersion: kubeadm.k8s.io/v1, kind: ClusterConfiguration", "", ApiServer, "set --v=2", "this version"),
    ] {
        assert_only(&remarks_on(head, fields, component, change), Severity::Error, words);
    }
}

#[test]
fn an_issuer_that_sorts_after_another_cannot_be_first() {
    let remarks = remarks_on(V4, "", ApiServer, "add --service-account-issuer=https://a.example.com");
    assert_only(&remarks, Severity::WrongResult, "https://a.example.com would come first");
    assert!(remarks_on(V4, "", ApiServer, "add --service-account-issuer=https://z.example.com").0.is_empty());
}
