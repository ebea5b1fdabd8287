//! The `kubeadmConfigPatches` of a kind Cluster, each of which is part of one of kubeadm's documents.

use serde_json::{Value, json};

use super::arg_entries::last_value;
use super::defaults::{DefaultFlag, NodeContext};
use super::documents::shape_of;
use super::embedded::edit_only_document;
use super::extra_args::{ArgsShape, edit_document};
use super::version::{KubeadmVersion, tag_of};
use super::{group_and_version, lookup};
use crate::diagnostics::{Remarks, Rule, type_name};
use crate::flags::{FlagEdit, Program};
use crate::value::{FieldPath, Segment, scalar_text};

/// One element of a `kubeadmConfigPatches`, parsed.
struct KindPatch {
    /// The way to its text in the Cluster.
    path: FieldPath,
    document: Value,
}

impl KindPatch {
    /// The index of the node that has this patch, or None if the patch is for every node.
    fn node(&self) -> Option<usize> {
        match self.path.0.as_slice() {
            [Segment::Key(key), Segment::Index(node), ..] if key == "nodes" => Some(*node),
            _ => None,
        }
    }

    fn is_for_every_node(&self) -> bool {
        self.node().is_none()
    }
}

/// A patch to append to a node's `kubeadmConfigPatches` or, without a node, to the Cluster's.
struct NewKindPatch {
    node: Option<usize>,
    document: Value,
}

const PATCHES_KEY: &str = "kubeadmConfigPatches";
const NODE_LABELS: &str = "node-labels";

pub(super) fn is_kind_cluster(resource: &Value) -> bool {
    group_and_version(resource).0 == "kind.x-k8s.io" && resource["kind"] == "Cluster"
}

/// Edits the component's flags in a Cluster. Which patches to edit depends on all of them, so all are read first.
pub(super) fn edit_kind_cluster(cluster: &mut Value, component: Program, edit: &FlagEdit, remarks: &mut Remarks) {
    let length = |list: &Value| list.as_array().map_or(0, Vec::len);
    let nodes = (0..length(&cluster["nodes"])).map(|index| FieldPath::of_keys(&["nodes"]).join(Segment::Index(index)));
    let mut patches = Vec::new();
    for list in [FieldPath::default()].into_iter().chain(nodes).map(|owner| owner.join(Segment::key(PATCHES_KEY))) {
        for path in (0..list.find(cluster).map_or(0, length)).map(|index| list.join(Segment::Index(index))) {
            edit_only_document(cluster, &path, remarks, |document, _| {
                patches.push(KindPatch { path: path.clone(), document: document.clone() });
            });
        }
    }
    let created = edit_kind_patches(cluster, &mut patches, component, edit, remarks);
    for KindPatch { path, document } in patches {
        edit_only_document(cluster, &path, remarks, |old, _| *old = document);
    }
    for NewKindPatch { node, document } in created {
        let mut text = json!(format!("kind: {}\n", document["kind"].as_str().unwrap_or_default()));
        edit_only_document(&mut text, &FieldPath::default(), remarks, |start, _| *start = document);
        let owner = match node {
            Some(index) => &mut cluster["nodes"][index],
            None => &mut *cluster,
        };
        match &mut owner[PATCHES_KEY] {
            Value::Array(list) => list.push(text),
            absent @ Value::Null => *absent = json!([text]),
            other => {
                remarks
                    .error(Rule::WrongType, format!("found {} where a list belongs", type_name(other)))
                    .at(PATCHES_KEY);
            }
        }
    }
}

/// Edits the patches that configure the component. Returns the further patches that the Cluster needs.
fn edit_kind_patches(
    cluster: &Value,
    patches: &mut [KindPatch],
    component: Program,
    edit: &FlagEdit,
    remarks: &mut Remarks,
) -> Vec<NewKindPatch> {
    let kinds = component.document_kinds();
    let has_none = !patches.iter().any(|patch| kinds.iter().any(|kind| patch.document["kind"] == *kind));
    let mut new = Vec::new();
    for kind in kinds {
        if has_none {
            new.push(NewKindPatch { node: None, document: json!({"kind": kind}) });
        }
        let chosen = choose(patches, kind, component);
        refuse_hiding(&chosen, component, edit, remarks);
        let reaches_every_node = has_none || chosen.iter().any(|patch| patch.is_for_every_node());
        if component == Program::Kubelet && reaches_every_node && builds_on(edit, NODE_LABELS) {
            new.extend(patches_for_labelled_nodes(cluster, &chosen, kind));
        }
        for patch in chosen {
            let context = node_context(cluster, patch.node(), component);
            let KindPatch { path, document } = patch;
            remarks.within_path(path, |remarks| edit_patch(document, component, &context, edit, remarks));
        }
    }
    new.retain_mut(|NewKindPatch { node, document }| {
        let start = document.clone();
        edit_patch(document, component, &node_context(cluster, *node, component), edit, remarks);
        *document != start
    });
    new
}

fn builds_on(edit: &FlagEdit, name: &str) -> bool {
    edit.extended().contains(name) || edit.remove_items.iter().any(|flag| flag.name == name)
}

fn nodes(cluster: &Value) -> &[Value] {
    cluster["nodes"].as_array().map_or(&[], Vec::as_slice)
}

/// An entry for every node would replace the labels that kind gives each, so a node with labels needs a patch of its
/// own. That starts with the flags that every node has, so as to hide none of their values.
fn patches_for_labelled_nodes(cluster: &Value, chosen: &[&mut KindPatch], kind: &str) -> Vec<NewKindPatch> {
    let mut start = json!({"kind": kind});
    for KindPatch { document, .. } in chosen.iter().filter(|patch| patch.is_for_every_node()).map(|patch| &**patch) {
        if last_value(document, Program::Kubelet, NODE_LABELS).is_some() {
            return Vec::new();
        }
        let flags = lookup(document, &Program::Kubelet.extra_args());
        if !flags.is_null() {
            start = json!({"kind": kind, "nodeRegistration": {"kubeletExtraArgs": flags}});
            if let Some(version) = document.get("apiVersion") {
                start["apiVersion"] = version.clone();
            }
        }
    }
    let needs_one = |(index, node): &(usize, &Value)| {
        let is_used = kind == "JoinConfiguration" || node["role"] != "worker";
        is_used && comma_list(&node["labels"]).is_some() && chosen.iter().all(|patch| patch.node() != Some(*index))
    };
    let labelled = nodes(cluster).iter().enumerate().filter(needs_one);
    labelled.map(|(index, _)| NewKindPatch { node: Some(index), document: start.clone() }).collect()
}

/// What kind puts into the documents of one node, or of all, before it patches them.
fn node_context(cluster: &Value, node: Option<usize>, component: Program) -> NodeContext {
    let own_node = node.and_then(|index| nodes(cluster).get(index));
    let fields = match component {
        Program::ApiServer => {
            vec![("feature-gates", &cluster["featureGates"]), ("runtime-config", &cluster["runtimeConfig"])]
        }
        Program::ControllerManager | Program::Scheduler => vec![("feature-gates", &cluster["featureGates"])],
        Program::Kubelet => own_node.iter().map(|node| (NODE_LABELS, &node["labels"])).collect(),
        Program::Etcd => Vec::new(),
    };
    let flags = fields.into_iter().map(|(name, field)| DefaultFlag { name, value: comma_list(field) });
    let image = own_node.or(nodes(cluster).first()).and_then(|node| tag_of(&node["image"]));
    NodeContext {
        release: image.and_then(KubeadmVersion::parse),
        from_kind: flags.filter(|flag| flag.value.is_some()).collect(),
        has_other_subnets: true,
        ..NodeContext::default()
    }
}

/// A map that is not empty as `a=1,b=2`, sorted by key as kind sorts it.
fn comma_list(map: &Value) -> Option<String> {
    let mut entries: Vec<_> = map.as_object().filter(|map| !map.is_empty())?.iter().collect();
    entries.sort_by_key(|(key, _)| *key);
    let items = entries.iter().map(|(key, value)| format!("{key}={}", scalar_text(value).unwrap_or_default()));
    Some(items.collect::<Vec<_>>().join(","))
}

/// Picks the patches to edit. Each patch with flags for the component is picked, as it could override the edit. If none
/// of those is for every node, the patches that reach the most nodes are picked too.
fn choose<'a>(patches: &'a mut [KindPatch], kind: &str, component: Program) -> Vec<&'a mut KindPatch> {
    let has_flags = |patch: &KindPatch| !lookup(&patch.document, &component.extra_args()).is_null();
    let mut chosen: Vec<_> = patches.iter_mut().filter(|patch| patch.document["kind"] == kind).collect();
    if chosen.iter().any(|patch| patch.is_for_every_node() && has_flags(patch)) {
        chosen.retain(|patch| has_flags(patch));
    } else if chosen.iter().any(|patch| patch.is_for_every_node()) {
        chosen.retain(|patch| has_flags(patch) || patch.is_for_every_node());
    }
    chosen
}

/// Refuses an edit whose new entry in one patch would hide the values that another gives the same flag.
fn refuse_hiding(chosen: &[&mut KindPatch], component: Program, edit: &FlagEdit, remarks: &mut Remarks) {
    for name in edit.extended() {
        let has_flag = |patch: &KindPatch| last_value(&patch.document, component, name).is_some();
        if chosen.iter().any(|patch| patch.is_for_every_node() && has_flag(patch))
            && !chosen.iter().all(|patch| has_flag(patch))
        {
            let message = format!(
                "several kubeadmConfigPatches hold flags of {component} and only some have --{name}, so one \
                 would hide another's values"
            );
            remarks.error(Rule::KubeadmConfig, message).help("give the whole value with `set`");
        }
    }
}

/// Edits one patch. Without an `apiVersion` it may hold a map or a list, since kind converts it.
fn edit_patch(document: &mut Value, component: Program, context: &NodeContext, edit: &FlagEdit, remarks: &mut Remarks) {
    let is_list = match document.get("apiVersion") {
        Some(_) => shape_of(document, remarks).map(|shape| shape == ArgsShape::KubeadmList),
        None => Some(lookup(document, &component.extra_args()).is_array()),
    };
    if let Some(is_list) = is_list {
        let shape = if is_list { ArgsShape::KindList } else { ArgsShape::KindMap };
        edit_document(document, component, shape, context, edit, remarks);
    }
}
