//! The `kubeadmConfigPatches` of a kind Cluster, each of which is part of one of kubeadm's documents.

use serde_json::{Value, json};

use super::arg_entries::last_value;
use super::defaults::{DefaultFlag, Surroundings};
use super::extra_args::{Shape, edit_document};
use super::places::shape_of;
use super::version::{KubeadmVersion, tag_of};
use super::{group_and_version, lookup};
use crate::diagnostics::{Remarks, Rule};
use crate::flags::{Edit, Program};
use crate::value::{FieldPath, Segment, scalar_text};

pub(crate) struct KindPatch {
    /// The way to its text in the Cluster.
    pub(crate) path: FieldPath,
    pub(crate) document: Value,
}

impl KindPatch {
    /// The index of its node. Nothing if it is for every node.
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

/// A patch to add to one node's, or to the Cluster's own.
pub(crate) struct NewKindPatch {
    pub(crate) node: Option<usize>,
    pub(crate) document: Value,
}

const NODE_LABELS: &str = "node-labels";

pub(crate) fn is_kind_cluster(resource: &Value) -> bool {
    group_and_version(resource).0 == "kind.x-k8s.io" && resource["kind"] == "Cluster"
}

/// Edits the patches that configure the component. Returns those that the Cluster needs besides.
pub(crate) fn edit_kind_patches(
    cluster: &Value,
    patches: &mut [KindPatch],
    component: Program,
    edit: &Edit,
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
            let surroundings = surroundings(cluster, patch.node(), component);
            let KindPatch { path, document } = patch;
            remarks.within_path(path, |remarks| edit_patch(document, component, &surroundings, edit, remarks));
        }
    }
    new.retain_mut(|NewKindPatch { node, document }| {
        let start = document.clone();
        edit_patch(document, component, &surroundings(cluster, *node, component), edit, remarks);
        *document != start
    });
    new
}

fn builds_on(edit: &Edit, name: &str) -> bool {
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
fn surroundings(cluster: &Value, node: Option<usize>, component: Program) -> Surroundings {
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
    Surroundings {
        release: image.and_then(KubeadmVersion::parse),
        from_kind: flags.filter(|flag| flag.value.is_some()).collect(),
        has_other_subnets: true,
        ..Surroundings::default()
    }
}

/// A map that is not empty as `a=1,b=2`, sorted by key as kind sorts it.
fn comma_list(map: &Value) -> Option<String> {
    let mut entries: Vec<_> = map.as_object().filter(|map| !map.is_empty())?.iter().collect();
    entries.sort_by_key(|(key, _)| *key);
    let items = entries.iter().map(|(key, value)| format!("{key}={}", scalar_text(value).unwrap_or_default()));
    Some(items.collect::<Vec<_>>().join(","))
}

/// Each patch that has flags for the component, as it could override the edit. Unless one of those is for
/// every node, also the others that reach the most nodes.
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

/// A new entry in one patch would hide the values that another gives the same flag.
fn refuse_hiding(chosen: &[&mut KindPatch], component: Program, edit: &Edit, remarks: &mut Remarks) {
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

/// kind converts the map in a patch without a version to the version that it uses.
fn edit_patch(
    document: &mut Value,
    component: Program,
    surroundings: &Surroundings,
    edit: &Edit,
    remarks: &mut Remarks,
) {
    let is_list = match document.get("apiVersion") {
        Some(_) => shape_of(document, remarks).map(|shape| shape == Shape::KubeadmList),
        None => Some(lookup(document, &component.extra_args()).is_array()),
    };
    if let Some(is_list) = is_list {
        let shape = if is_list { Shape::KindList } else { Shape::KindMap };
        edit_document(document, component, shape, surroundings, edit, remarks);
    }
}
