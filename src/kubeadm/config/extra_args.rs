//! One component's `extraArgs`, as a map or as a list.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::arg_entries::entries;
use super::defaults::{DefaultFlag, KubeadmDefaults, NodeContext};
use super::lookup;
use crate::diagnostics::{Message, Remarks, Rule, type_name};
use crate::flags::{EditedFlags, Flag, FlagEdit, Program};
use crate::value::{FieldPath, scalar_text};

/// How one version of one API holds `extraArgs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArgsShape {
    /// kubeadm up to v1beta3.
    KubeadmMap,
    KubeadmList,
    /// Cluster API up to v1beta1.
    ClusterApiMap,
    /// A list whose names must differ.
    ClusterApiList,
    /// A patch in a kind Cluster. kind merges a list by name, so only the last entry of a name counts.
    KindMap,
    KindList,
}

const USE_PATCHES_IN_KIND: &str = "mount a folder of kubeadm patches with the node's `extraMounts`, and name it in the \
                            InitConfiguration's `patches.directory`";

const USE_PATCHES_IN_CLUSTER_API: &str = "Cluster API refuses that in v1beta2 too, so put a patch from `krm-patch kubeadm \
                                          export` in `files`, and name its folder in `patches.directory`";

impl ArgsShape {
    fn is_list(self) -> bool {
        matches!(self, Self::KubeadmList | Self::ClusterApiList | Self::KindList)
    }

    fn is_for_kind(self) -> bool {
        matches!(self, Self::KindMap | Self::KindList)
    }

    /// The helps for a user who needs a flag twice. There are none if this shape can hold that.
    fn ways_to_repeat(self, component: Program) -> &'static [&'static str] {
        const MIGRATE: &str = "move to v1beta4 with `kubeadm config migrate`";
        match (self, component) {
            (Self::KindMap | Self::KindList, Program::Kubelet) => &["give it one value with `set`"],
            (Self::KindMap | Self::KindList, _) => &[USE_PATCHES_IN_KIND],
            (Self::KubeadmList, _) => &[],
            (Self::KubeadmMap, Program::Kubelet) => &[MIGRATE],
            (Self::KubeadmMap, _) => &[MIGRATE, "or write patches with `krm-patch kubeadm export`"],
            (Self::ClusterApiMap | Self::ClusterApiList, _) => &[USE_PATCHES_IN_CLUSTER_API],
        }
    }

    /// The help for a user who wants a generated flag gone.
    fn way_to_remove(self, component: Program) -> &'static str {
        match component {
            _ if self.is_for_kind() => "or, if kind builds it from a field of the Cluster, change that field",
            Program::Kubelet => {
                "if the kubelet's config file has the setting, change that with `krm-patch kubeadm export`"
            }
            _ => "or remove it from the Pod with patches from `krm-patch kubeadm export`",
        }
    }
}

/// Reads one flag from each entry. Returns None if kubeadm would refuse the shape or an entry.
pub(crate) fn read(extra_args: &Value, shape: ArgsShape, remarks: &mut Remarks) -> Option<Vec<Flag>> {
    let entries = entries(extra_args);
    let fits = match extra_args {
        Value::Null => true,
        Value::Array(_) | Value::Object(_) => entries.is_empty() || extra_args.is_array() == shape.is_list(),
        _ => false,
    };
    if !fits {
        let wanted = if shape.is_list() { "a list of {name, value}" } else { "a map from name to value" };
        remarks
            .error(Rule::KubeadmConfig, format!("found {}, but this apiVersion takes {wanted}", type_name(extra_args)));
        return None;
    }
    let flag = |(index, (name, value)): (usize, (Option<&str>, &Value))| {
        let text = if value.is_null() { Some(String::new()) } else { scalar_text(value) };
        if name.is_none() || text.is_none() {
            let entry = name.map_or_else(|| format!("entry number {}", index + 1), |name| format!("the entry {name}"));
            remarks.error(Rule::KubeadmConfig, format!("{entry} needs a name and a string as its value"));
        }
        Some(Flag::new(name?, &text?))
    };
    entries.into_iter().enumerate().map(flag).collect()
}

/// The names of the entries whose values kubeadm cannot read.
pub(crate) fn not_strings(extra_args: &Value) -> impl Iterator<Item = &str> {
    entries(extra_args)
        .into_iter()
        .filter(|(_, value)| value.is_number() || value.is_boolean())
        .filter_map(|(name, _)| name)
}

/// Edits a ClusterConfiguration, InitConfiguration or JoinConfiguration, which may be null. Nothing is created
/// unless there is a flag to hold.
pub(super) fn edit_document(
    document: &mut Value,
    component: Program,
    shape: ArgsShape,
    context: &NodeContext,
    edit: &FlagEdit,
    remarks: &mut Remarks,
) {
    if component == Program::Etcd && (KubeadmDefaults { document, context }).has_external_etcd() {
        let message = "etcd is external, and kubeadm refuses `etcd.local` beside it";
        remarks.error(Rule::KubeadmConfig, message).help("set the flags where etcd runs").at("etcd").at("external");
        return;
    }
    let keys = component.extra_args();
    remarks.within_path(&FieldPath::of_keys(&keys), |remarks| {
        let old = lookup(document, &keys).clone();
        let Some(existing) = read(&old, shape, remarks) else { return };
        let edit = edit.with_true_for_switches();
        let kubeadm = KubeadmDefaults { document, context };
        let (defaults, release) = (kubeadm.flags(component), kubeadm.release());
        let starts = starting_values(&edit, &existing, &defaults, shape, remarks);
        let edited = edit.apply(&existing, &starts, Some(component), remarks);

        let named: HashSet<&str> = edit.entries().map(|flag| flag.name.as_str()).collect();
        refuse_repeats(&edited, &named, shape, component, remarks);
        if !remarks.has_errors() {
            edit.refuse_ignored_values(&edited, component, remarks);
        }
        if named.contains(ISSUER) && !release.keeps_order() {
            refuse_issuer_order(edited.flags(), remarks);
        }
        let new = write(&old, &edited, &named, shape);
        for name in not_strings(&new) {
            remarks
                .wrong_result(Rule::KubeadmConfig, format!("the value of {name} is no string, which kubeadm refuses"))
                .help("put it in quotes");
        }
        if entries(&new) != entries(&old) {
            store(document, &keys, if entries(&new).is_empty() { Value::Null } else { new }, shape, remarks);
        }
        // What kubeadm generates depends on the edited flags: `authorization-config` ends `authorization-mode`.
        let defaults = KubeadmDefaults { document, context }.flags(component);
        refuse_removed_defaults(&edit, &existing, &edited, &defaults, shape.way_to_remove(component), remarks);
    });
}

fn has<'a>(flags: impl IntoIterator<Item = &'a Flag>, name: &str) -> bool {
    flags.into_iter().any(|flag| flag.name == name)
}

/// The defaults that `add` and `addItems` start from, since one entry erases kubeadm's default for its flag.
fn starting_values(
    edit: &FlagEdit,
    existing: &[Flag],
    defaults: &[DefaultFlag],
    shape: ArgsShape,
    remarks: &mut Remarks,
) -> Vec<Flag> {
    let mut starts = Vec::new();
    for DefaultFlag { name, value } in defaults.iter().filter(|default| !has(existing, default.name)) {
        match value {
            Some(value) => starts.push(Flag::new(name, value)),
            None if edit.extended().contains(name) => {
                let message =
                    format!("an entry for --{name} would erase kubeadm's default, which differs by node or cluster");
                let refusal = remarks.error(Rule::KubeadmDefault, message).help("give the whole value with `set`");
                if !shape.is_for_kind() {
                    refusal.help("or write patches for each node with `krm-patch kubeadm export`");
                }
            }
            None => {}
        }
    }
    starts
}

fn refuse_removed_defaults(
    edit: &FlagEdit,
    existing: &[Flag],
    edited: &EditedFlags,
    defaults: &[DefaultFlag],
    or_else: &str,
    remarks: &mut Remarks,
) {
    for DefaultFlag { name, value } in defaults {
        if !has(edit.remove.iter().chain(&edit.remove_items), name) || has(edited.flags(), name) {
            continue;
        }
        let spares = |value: &String| {
            has(edit.apply(&[Flag::new(name, value)], &[], None, &mut Remarks::default()).flags(), name)
        };
        if has(existing, name) || !value.as_ref().is_some_and(spares) {
            remarks
                .error(Rule::KubeadmDefault, format!("--{name} is generated, and extraArgs cannot take it away"))
                .help("give it a value with `set`")
                .help(or_else);
        }
    }
}

fn refuse_repeats(
    edited: &EditedFlags,
    named: &HashSet<&str>,
    shape: ArgsShape,
    component: Program,
    remarks: &mut Remarks,
) {
    let ways_out = shape.ways_to_repeat(component);
    if ways_out.is_empty() {
        return;
    }
    let limit = if shape.is_for_kind() { "kind keeps only the last" } else { "this apiVersion holds a flag only once" };
    let (mut seen, mut reported) = (HashSet::new(), HashSet::new());
    for name in edited.flags().map(|flag| flag.name.as_str()).filter(|name| named.contains(name)) {
        if !seen.insert(name) && reported.insert(name) {
            let message =
                format!("--{name} would need several entries, counting any default of kubeadm's, but {limit}");
            remarks.error(Rule::KubeadmConfig, Message::from(message).with_helps(ways_out.iter().copied()));
        }
    }
}

/// The flag whose first value signs service account tokens.
pub(crate) const ISSUER: &str = "service-account-issuer";

/// Refuses issuers whose first one would no longer be first once kubeadm has sorted them.
pub(crate) fn refuse_issuer_order<'a>(flags: impl Iterator<Item = &'a Flag>, remarks: &mut Remarks) {
    let issuers: Vec<&str> =
        flags.filter(|flag| flag.name == ISSUER).filter_map(|flag| flag.value.as_deref()).collect();
    if let (Some(first), Some(least)) = (issuers.first(), issuers.iter().min())
        && first != least
    {
        let message =
            format!("kubeadm sorts the values of --{ISSUER}, so {least} would come first and sign tokens, not {first}");
        remarks.wrong_result(Rule::FlagOrder, message).help("to keep the order, edit the Pod with `krm-patch kubeadm export`").help("if the node's kubeadm is 1.32.12, 1.33.8, 1.34.4, 1.35.1 or a later release, say so in `kubernetesVersion`");
    }
}

/// Builds the new `extraArgs`. An entry that the edit does not name stays as it is, whatever it holds.
fn write(old: &Value, edited: &EditedFlags, named: &HashSet<&str>, shape: ArgsShape) -> Value {
    let (mut list, mut map) = (Vec::new(), Map::new());
    let old_entries = entries(old);
    for (slot, flags) in edited.slots.iter().chain([&edited.new]).enumerate() {
        for Flag { name, value, .. } in flags {
            let kept = old_entries.get(slot).filter(|_| !named.contains(name.as_str()));
            if shape.is_list() {
                list.push(kept.map_or_else(|| json!({"name": name, "value": value}), |_| old[slot].clone()));
            } else {
                map.insert(name.clone(), kept.map_or_else(|| json!(value), |(_, value)| (*value).clone()));
            }
        }
    }
    if shape.is_list() { Value::Array(list) } else { Value::Object(map) }
}

/// Puts `new` at the end of `keys`, or drops what is there if `new` is null.
pub(super) fn store(holder: &mut Value, keys: &[&str], new: Value, shape: ArgsShape, remarks: &mut Remarks) {
    let Some((&key, rest)) = keys.split_first() else {
        *holder = new;
        return;
    };
    if holder.is_null() {
        *holder = json!({});
    }
    let Some(map) = holder.as_object_mut() else {
        remarks
            .error(Rule::KubeadmConfig, format!("found {} where a map that holds `{key}` belongs", type_name(holder)));
        return;
    };
    let child = map.entry(key).or_insert(Value::Null);
    store(child, rest, new, shape, remarks);
    if child.is_null() {
        map.shift_remove(key);
    }
    // Cluster API v1beta2 refuses an empty map as it does an empty list.
    if map.is_empty() && shape == ArgsShape::ClusterApiList {
        *holder = Value::Null;
    }
}
