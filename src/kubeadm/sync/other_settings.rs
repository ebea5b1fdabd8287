//! The settings that syncing does not carry over, as they also reach certificates, images or other nodes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::ConfigChange;
use super::cluster_config::ClusterConfig;
use super::flags::WantedFlags;
use crate::diagnostics::{Help, Remark, Remarks, Rule};
use crate::flags::Program::{ApiServer, ControllerManager, Etcd};
use crate::flags::{Flag, Program};
use crate::kubeadm::config::defaults::assumed;
use crate::kubeadm::config::given;
use crate::kubeadm::config::version::tag_of;

/// For each setting, the generated flags that show which value a Pod was generated with.
const WITNESSES: [(&str, Program, &str); 13] = [
    ("certificatesDir", ApiServer, "service-account-signing-key-file"),
    ("certificatesDir", ControllerManager, "root-ca-file"),
    ("certificatesDir", Etcd, "cert-file"),
    ("clusterName", ControllerManager, "cluster-name"),
    ("etcd.external", ApiServer, "etcd-servers"),
    ("etcd.external", ApiServer, "etcd-cafile"),
    ("etcd.external", ApiServer, "etcd-certfile"),
    ("etcd.external", ApiServer, "etcd-keyfile"),
    ("etcd.local.dataDir", Etcd, "data-dir"),
    ("networking.dnsDomain", ApiServer, "service-account-issuer"),
    ("networking.podSubnet", ControllerManager, "cluster-cidr"),
    ("networking.serviceSubnet", ApiServer, "service-cluster-ip-range"),
    ("networking.serviceSubnet", ControllerManager, "service-cluster-ip-range"),
];

const REPOSITORY: &str = "imageRepository";
const VERSION: &str = "kubernetesVersion";
const ETCD_REPOSITORY: &str = "etcd.local.imageRepository";
const ETCD_TAG: &str = "etcd.local.imageTag";

/// Reports each setting that differs from `previous`, unless one of `pods` shows whether it has been applied.
pub(super) fn check_changes(config: &ClusterConfig, previous: &ClusterConfig, pods: &[Program], remarks: &mut Remarks) {
    let (mut before, mut now) = (BTreeMap::new(), BTreeMap::new());
    collect(&previous.document, "", &mut before);
    collect(&config.document, "", &mut now);
    let names: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
    for name in names.into_iter().filter(|name| before.get(*name) != now.get(*name)) {
        let showing = pods_showing(name);
        if showing.is_empty() {
            let message = format!("{name} changed, and the static Pods are all that is synced");
            remarks.warn(Rule::NotSynced, message).help(APPLY_WITH_KUBEADM);
        } else if !showing.iter().any(|program| pods.contains(program)) {
            refuse(format!("{name} changed"), remarks);
        }
    }
}

fn pods_showing(setting: &str) -> Vec<Program> {
    match setting {
        REPOSITORY | VERSION => vec![ApiServer, ControllerManager, Program::Scheduler],
        ETCD_REPOSITORY | ETCD_TAG => vec![Etcd],
        _ => WITNESSES.iter().filter(|(name, ..)| setting.starts_with(name)).map(|(_, program, _)| *program).collect(),
    }
}

const APPLY_WITH_KUBEADM: &str = "apply it with `kubeadm init phase` or `kubeadm upgrade`";

fn refuse(difference: String, remarks: &mut Remarks) -> &mut Remark {
    remarks
        .wrong_result(Rule::NotSynced, difference)
        .note("that setting also reaches certificates, images or other nodes, so it is not synced")
        .help(APPLY_WITH_KUBEADM)
        .help("if the config is out of date, correct it")
        .help(Help::skip("to sync the rest", Rule::NotSynced))
}

/// Gathers the settings that are not synced and not at their default, by their dotted names.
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

/// Refuses each setting that the Pod's flags do not reflect. Returns whether they reflect all.
pub(super) fn check_flags(
    found: &[Flag],
    wanted: &WantedFlags,
    change: &ConfigChange<'_>,
    remarks: &mut Remarks,
) -> bool {
    let defaults = change.kubeadm.flags(change.component);
    let mut refused = BTreeSet::new();
    for (setting, _, name) in WITNESSES.into_iter().filter(|(_, owner, _)| *owner == change.component) {
        let expected = match defaults.iter().find(|default| default.name == name) {
            Some(default) if default.value.is_none() => continue,
            default => default.and_then(|default| default.value.as_ref()),
        };
        let mut values = found.iter().filter(|flag| flag.name == name).map(|flag| flag.value.as_ref());
        let is_reflected =
            if expected.is_some() { values.any(|value| value == expected) } else { values.next().is_none() };
        if change.asks_for(setting) && !wanted.contains_key(name) && !is_reflected && refused.insert(setting) {
            refuse(format!("--{name} does not reflect the config's {setting}"), remarks);
        }
    }
    refused.is_empty()
}

/// Refuses an image that kubeadm would not generate from the config.
pub(super) fn check_image(image: &Value, change: &ConfigChange<'_>, remarks: &mut Remarks) {
    let is_etcd = change.component == Etcd;
    let setting = |name| given(change.kubeadm.field(name));

    let tag_setting = if is_etcd { ETCD_TAG } else { VERSION };
    let as_tag = |version: &str| version.trim_start_matches('v').replace('+', "_");
    let found = tag_of(image).map(as_tag);
    let is_stale = match setting(tag_setting).map(as_tag) {
        // A label such as `stable-1` stands for a version that we cannot look up.
        Some(tag) => tag.starts_with(|first: char| first.is_ascii_digit()) && found.is_some_and(|found| found != tag),
        None => is_etcd && found.is_some() && found == given(change.previous_field(ETCD_TAG)).map(as_tag),
    };
    if is_stale && change.asks_for(tag_setting) {
        refuse(format!("the tag does not reflect the config's {tag_setting}"), remarks).at("image");
    }

    let repository = setting(ETCD_REPOSITORY).filter(|_| is_etcd).or(setting(REPOSITORY)).or(assumed(REPOSITORY));
    let is_asked = change.asks_for(REPOSITORY) || (is_etcd && change.asks_for(ETCD_REPOSITORY));
    if is_asked && repository.zip(given(image)).is_some_and(|(start, image)| !image.starts_with(start)) {
        refuse(format!("it is not from the config's {REPOSITORY}"), remarks).at("image");
    }
}
