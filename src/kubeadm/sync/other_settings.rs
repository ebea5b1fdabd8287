//! The settings that syncing does not carry over, as they also reach certificates, images or other nodes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::cluster_config::ClusterConfig;
use super::node::image_tag;
use super::{ConfigChange, Fields};
use crate::diagnostics::{Remark, Remarks, Rule};
use crate::flags::{Flag, Program};
use crate::kubeadm::config::defaults::assumed;
use crate::kubeadm::config::given;

/// For each setting, a generated flag that shows which value the Pod was generated with.
const WITNESSES: [(&str, Program, &str); 7] = [
    ("certificatesDir", Program::ApiServer, "service-account-signing-key-file"),
    ("etcd.external", Program::ApiServer, "etcd-servers"),
    ("networking.dnsDomain", Program::ApiServer, "service-account-issuer"),
    ("networking.serviceSubnet", Program::ApiServer, "service-cluster-ip-range"),
    ("clusterName", Program::ControllerManager, "cluster-name"),
    ("networking.podSubnet", Program::ControllerManager, "cluster-cidr"),
    ("etcd.local.dataDir", Program::Etcd, "data-dir"),
];

impl ClusterConfig {
    /// Names each setting that differs from `previous` and that syncing does not carry over.
    pub(super) fn warn_of_other_changes(&self, previous: &Self, remarks: &mut Remarks) {
        let (mut before, mut now) = (BTreeMap::new(), BTreeMap::new());
        collect(&previous.document, "", &mut before);
        collect(&self.document, "", &mut now);
        let names: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
        for name in names.into_iter().filter(|name| before.get(*name) != now.get(*name)) {
            warn_not_carried(&format!("{name} changed"), remarks);
        }
    }
}

fn warn_not_carried<'a>(difference: &str, remarks: &'a mut Remarks) -> &'a mut Remark {
    let text = format!("{difference}, but only extraArgs, extraEnvs and extraVolumes are synced");
    remarks.warn(Rule::NotSynced, text).help("apply it with `kubeadm init phase` or `kubeadm upgrade`")
}

/// The settings that are not synced and not at their default, by their dotted names.
fn collect<'a>(value: &'a Value, name: &str, found: &mut BTreeMap<String, &'a Value>) {
    let is_synced = |key: &str| {
        matches!(key, "extraArgs" | "extraEnvs" | "extraVolumes")
            && Program::STATIC_PODS.iter().any(|component| component.section().join(".") == name)
    };
    match value {
        Value::Object(map) => {
            for (key, child) in map.iter().filter(|(key, _)| !is_synced(key)) {
                collect(child, format!("{name}.{key}").trim_start_matches('.'), found);
            }
        }
        Value::Null => {}
        Value::Array(list) if list.is_empty() => {}
        Value::String(text) if text.is_empty() || assumed(name) == Some(text) => {}
        _ if name == "apiVersion" || name.starts_with("metadata.") => {}
        _ => found.extend([(name.to_owned(), value)]),
    }
}

/// Warns of each setting that the Pod does not reflect. This is for a run without a previous config to compare.
pub(super) fn warn_of_drift(container: &Fields, found: &[Flag], change: &ConfigChange<'_>, remarks: &mut Remarks) {
    let ConfigChange { component, kubeadm, now, .. } = *change;
    let defaults = kubeadm.flags(component);
    for (setting, _, name) in
        WITNESSES.into_iter().filter(|(_, owner, name)| *owner == component && !now.has_flag(name))
    {
        let default = defaults.iter().find(|default| default.name == name && default.value.is_some());
        let is_there = |value| found.iter().any(|flag| flag.name == name && flag.value == value);
        if !kubeadm.field(setting).is_null() && default.is_some_and(|default| !is_there(default.value.clone())) {
            warn_not_carried(&format!("--{name} does not reflect the config's {setting}"), remarks);
        }
    }

    let is_etcd = component == Program::Etcd;
    let tag_setting = if is_etcd { "etcd.local.imageTag" } else { "kubernetesVersion" };
    // A label such as `stable-1` stands for a version that we cannot look up.
    let tag = |version: &str| version.trim_start_matches('v').replace('+', "_");
    let wanted = given(kubeadm.field(tag_setting)).map(tag).filter(|tag| tag.starts_with(|c: char| c.is_ascii_digit()));
    if wanted.zip(image_tag(container).map(tag)).is_some_and(|(wanted, found)| wanted != found) {
        warn_not_carried(&format!("the tag is not the config's {tag_setting}"), remarks).at("image");
    }
    let own_repository = given(kubeadm.field("etcd.local.imageRepository")).filter(|_| is_etcd);
    let repository = own_repository.or(given(kubeadm.field("imageRepository")));
    if repository.zip(container.get("image").and_then(given)).is_some_and(|(start, image)| !image.starts_with(start)) {
        warn_not_carried("it is not from the config's imageRepository", remarks).at("image");
    }
}
