//! What a Pod has beyond the config, kubeadm's defaults and the patches.
//!
//! It may have been removed from the config, and should go, or added by hand, and should stay. Only the previous config
//! tells the two apart, so without one the run asks for it.

use std::path::Path;

use serde_json::Value;

use super::ConfigChange;
use super::flags::{WantedFlags, by_name};
use crate::diagnostics::{Help, Remarks, Rule, listed};
use crate::flags::{Flag, Program};
use crate::kubeadm::config::defaults::{is_default_volume, varies_by_release};
use crate::kubeadm::patches::PatchTarget;
use crate::kubeadm::patches::stock::{StockPatch, elements};

pub(super) fn check(
    pod: &Value,
    wanted: &WantedFlags,
    patches: Option<&[StockPatch]>,
    change: &ConfigChange<'_>,
    remarks: &mut Remarks,
) {
    let target = PatchTarget::Program(change.component);
    let is_patched_in =
        |name: &str| patches.into_iter().flatten().any(|patch| patch.has_map(&|map| map["name"] == name));
    let flags = flags(&target.flags(pod), wanted, change).into_iter().map(|name| format!("--{name}"));
    let variables = variables(target.container(pod), change).filter(|name| !is_patched_in(name));
    let volumes = volumes(pod, change).filter(|name| !is_patched_in(name));
    let variables = variables.map(|name| format!("variable {name}"));
    let names: Vec<String> = flags.chain(variables).chain(volumes.map(|name| format!("volume {name}"))).collect();
    if names.is_empty() {
        return;
    }
    let refusal = remarks
        .wrong_result(Rule::NotSynced, format!("the config does not account for {}", listed(&names)))
        .note("it may have been removed from the config, or added by hand")
        .help("to take out what the config had, name the old config, or the ConfigMap kubeadm-config, in `previous`");
    if patches.is_none() {
        refusal.help("if kubeadm's patches add it, name their folder in `patches`");
    }
    refusal.help(Help::skip("to keep it", Rule::NotSynced));
}

/// The flags that nothing sets, and that do not have kubeadm's default.
fn flags(found: &[Flag], wanted: &WantedFlags, change: &ConfigChange<'_>) -> Vec<String> {
    let defaults = change.kubeadm.flags(change.component);
    let is_generated = |flag: &Flag| match defaults.iter().find(|default| default.name == flag.name) {
        // With an external CA, kubeadm gives these an empty value.
        Some(_) if flag.name.starts_with("cluster-signing-") && flag.value.as_deref() == Some("") => true,
        Some(default) => default.value.is_none() || default.value == flag.value,
        None => varies_by_release(change.component, &flag.name) || flag.name == JOINED_ETCD,
    };
    let mut flags = by_name(found);
    flags.retain(|name, occurrences| !wanted.contains_key(name) && !occurrences.iter().all(is_generated));
    flags.into_keys().collect()
}

/// The flag that `kubeadm join` gives a further member of etcd.
const JOINED_ETCD: &str = "initial-cluster-state";

/// The variables that the config lacks, but for the proxy settings that kubeadm copies from its own environment.
fn variables<'a>(container: &'a Value, change: &ConfigChange<'_>) -> impl Iterator<Item = &'a str> {
    names(&container["env"])
        .filter(|name| !change.now.env.contains_key(*name) && !name.to_lowercase().ends_with("_proxy"))
}

/// The volumes that an entry of `extraVolumes` could have made or moved, and that the config lacks. One that holds a
/// file which a flag names cannot be meant to go.
fn volumes<'a>(pod: &'a Value, change: &ConfigChange<'_>) -> impl Iterator<Item = &'a str> {
    let target = PatchTarget::Program(change.component);
    let files: Vec<String> = target.flags(pod).into_iter().filter_map(|flag| flag.value).collect();
    elements(&pod["spec"]["volumes"]).iter().filter_map(move |volume| {
        let (name, path) = (volume["name"].as_str()?, volume["hostPath"]["path"].as_str()?);
        let mount = elements(&target.container(pod)["volumeMounts"]).iter().find(|mount| mount["name"] == name)?;
        let is_in_use = |folder: &str| files.iter().any(|file| Path::new(file).starts_with(folder));
        let is_accounted_for = match change.kubeadm.volume(change.component, name) {
            Some((_, default)) => Path::new(&default) == Path::new(path),
            None if change.component == Program::Etcd || is_default_volume(name) => true,
            None => mount["mountPath"].as_str().is_some_and(is_in_use),
        };
        (!is_accounted_for && !change.now.volumes.contains_key(name)).then_some(name)
    })
}

fn names(list: &Value) -> impl Iterator<Item = &str> {
    elements(list).iter().filter_map(|element| element["name"].as_str())
}
