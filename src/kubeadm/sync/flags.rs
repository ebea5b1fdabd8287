//! `extraArgs`, and the generated flags that depend on them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{ClusterConfig, ConfigChange, Fields};
use crate::diagnostics::{Help, Remarks, Rule, listed};
use crate::flags::{Flag, FlagEdit, Placement, Program, edit_container};
use crate::kubeadm::config::defaults::KubeadmDefaults;
use crate::kubeadm::config::extra_args::{ISSUER, refuse_issuer_order};
use crate::kubeadm::config::flag_parts::FlagParts;

/// The API server's generated flags that another entry decides, and whose entry that is.
const DEPENDENT: [(&str, Program, &str); 2] = [
    ("authorization-mode", Program::ApiServer, "authorization-config"),
    ("etcd-servers", Program::Etcd, "advertise-client-urls"),
];

/// The occurrences that each flag should end with. Those of a flag that goes away are empty.
pub(super) type WantedFlags = BTreeMap<String, Vec<Flag>>;

/// Finds the values that kubeadm would generate for each flag that either config names.
pub(super) fn wanted(
    found: &[Flag],
    change: &ConfigChange<'_>,
    configs: [Option<&ClusterConfig>; 2],
    remarks: &mut Remarks,
) -> WantedFlags {
    let mut wanted = by_name(&change.now.flags);
    if !change.kubeadm.release().keeps_order() {
        sort_values(&mut wanted, &by_name(found), remarks);
    }

    let is_decided = |owner, entry| configs.iter().flatten().any(|config| config.section(owner).has_flag(entry));
    let dependent = DEPENDENT
        .iter()
        .filter(|(_, owner, entry)| change.component == Program::ApiServer && is_decided(*owner, entry))
        .map(|(name, ..)| *name);
    let released: BTreeSet<&str> = change.before.flags.iter().map(|flag| flag.name.as_str()).chain(dependent).collect();
    let defaults = change.kubeadm.flags(change.component);
    for name in released.into_iter().filter(|name| !change.now.has_flag(name)) {
        let flags = match defaults.iter().find(|default| default.name == name).map(|default| &default.value) {
            Some(Some(value)) => vec![Flag::new(name, value)],
            None => Vec::new(),
            Some(None) => {
                // A Pod that kubeadm has generated again no longer has the old config's value.
                let old = change.before.last_value(name);
                if old.is_none() || found.iter().any(|flag| flag.name == name && flag.value.as_deref() == old) {
                    remarks
                        .wrong_result(
                            Rule::NotSynced,
                            format!("--{name} would keep a value that the config no longer sets"),
                        )
                        .note("the Pod does not reveal kubeadm's default for this node")
                        .help("generate the Pod again with kubeadm");
                }
                continue;
            }
        };
        wanted.insert(name.to_owned(), flags);
    }
    wanted
}

/// Sorts each flag's values, as older releases do. Values in the config's order stay, as the node's kubeadm may be newer.
fn sort_values(wanted: &mut WantedFlags, found: &WantedFlags, remarks: &mut Remarks) {
    for (name, flags) in wanted.iter_mut().filter(|(name, flags)| !has_values(found.get(*name), flags)) {
        let in_config = flags.clone();
        flags.sort_by(|a, b| a.value.cmp(&b.value));
        if name == ISSUER && !has_values(found.get(name), flags) {
            refuse_issuer_order(in_config.iter(), remarks);
        }
    }
}

pub(super) fn sync(
    container: &mut Fields,
    found: &[Flag],
    wanted: &WantedFlags,
    change: &ConfigChange<'_>,
    remarks: &mut Remarks,
) {
    let found = by_name(found);
    let placement = if change.kubeadm.release().keeps_order() { Placement::Last } else { Placement::ByName };
    let mut edit = FlagEdit { placement, ..FlagEdit::default() };
    let mut differing: Vec<_> = wanted.iter().filter(|(name, flags)| !has_values(found.get(*name), flags)).collect();
    differing.sort_by_key(|(name, _)| change.now.flags.iter().position(|flag| flag.name == **name));
    for (name, flags) in differing {
        if flags.is_empty() {
            edit.remove.push(Flag::bare(name));
        }
        edit.set.extend(flags.iter().cloned());
    }
    if edit.entries().next().is_some() {
        edit_container(container, &edit, remarks);
    }
}

/// Refuses to drop an item or value that no config and no default has, as a patch that we were not given may have added it.
pub(super) fn refuse_losses(found: &[Flag], wanted: &WantedFlags, change: &ConfigChange<'_>, remarks: &mut Remarks) {
    // Some defaults depend on other entries, which the Pod's own config may or may not have had.
    let configs = [change.kubeadm.document, &Value::Null].into_iter().chain(change.previous);
    let defaults = configs.flat_map(|document| KubeadmDefaults { document, ..change.kubeadm }.flags(change.component));
    let defaults: Vec<Flag> = defaults.filter_map(|it| Some(Flag::new(it.name, &it.value?))).collect();
    for (name, occurrences) in by_name(found).into_iter().filter(|(name, _)| wanted.contains_key(name)) {
        let parts = FlagParts::of_flag(change.component, &name);
        if occurrences.len() == 1 && !parts.accumulate() {
            continue;
        }
        let known = change.now.flags.iter().chain(&change.before.flags).chain(&defaults).filter(|it| it.name == name);
        let lost = parts.missing(values(&occurrences), values(known));
        if !lost.is_empty() {
            let message = format!("--{name} loses {}, which is in no config and no default", listed(lost));
            remarks
                .wrong_result(Rule::LostFlags, message)
                .help("if a kubeadm patch adds it, name the folder in `patches`")
                .help("if the config had it, name the old config in `previous`")
                .help(Help::skip("to drop it", Rule::LostFlags));
        }
    }
}

fn values<'a>(flags: impl IntoIterator<Item = &'a Flag>) -> impl Iterator<Item = &'a str> {
    flags.into_iter().filter_map(|flag| flag.value.as_deref())
}

pub(super) fn by_name(flags: &[Flag]) -> WantedFlags {
    let mut groups = WantedFlags::new();
    for flag in flags {
        groups.entry(flag.name.clone()).or_default().push(flag.clone());
    }
    groups
}

pub(super) fn has_values(found: Option<&Vec<Flag>>, wanted: &[Flag]) -> bool {
    found.into_iter().flatten().map(|flag| &flag.value).eq(wanted.iter().map(|flag| &flag.value))
}
