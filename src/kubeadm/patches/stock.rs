//! Patching as stock kubeadm does it, with none of our rules on top: a volume keeps its old source, a list has one
//! merge key, and a new element goes first. An export is proved with this, so it shares nothing with our own merge.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use crate::diagnostics::{Remarks, Rule};
use crate::patch::PatchType;
use crate::patch::json::{JsonPatcher, MissingParents, MissingPath, Operation};
use crate::schema::{KeyedBy, KindSchema, ListRule, Schema};

const PATCH: &str = "$patch";
pub(crate) const SET_ELEMENT_ORDER: &str = "$setElementOrder/";
pub(crate) const DELETE_FROM_LIST: &str = "$deleteFromPrimitiveList/";

type Fields = Map<String, Value>;

/// One document of a patch file.
#[derive(Clone)]
pub(crate) enum StockPatch {
    Strategic(Value),
    Merge(Value),
    Json(Value),
}

impl StockPatch {
    pub(crate) fn new(patch_type: PatchType, document: Value) -> Self {
        match patch_type {
            PatchType::Merge => Self::Merge(document),
            PatchType::Json => Self::Json(document),
            _ => Self::Strategic(document),
        }
    }

    /// Whether any map in the patch passes the test.
    pub(crate) fn has_map(&self, test: &dyn Fn(&Value) -> bool) -> bool {
        fn search(value: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
            match value {
                Value::Object(fields) => test(value) || fields.values().any(|field| search(field, test)),
                _ => elements(value).iter().any(|element| search(element, test)),
            }
        }
        let (Self::Strategic(patch) | Self::Merge(patch) | Self::Json(patch)) = self;
        search(patch, test)
    }

    pub(crate) fn apply(&self, object: &mut Value, remarks: &mut Remarks) {
        let kind_of = |object: &Value| ["apiVersion", "kind"].map(|key| object[key].clone());
        let kind = kind_of(object);
        match self {
            Self::Strategic(patch) => apply_strategic(object, patch, remarks),
            Self::Merge(patch) => json_patch::merge(object, patch),
            Self::Json(patch) => apply_json(object, patch, remarks),
        }
        if kind_of(object) != kind {
            remarks.error(Rule::KubeadmPatch, "the patch changes the apiVersion or kind");
        }
    }
}

fn apply_strategic(object: &mut Value, patch: &Value, remarks: &mut Remarks) {
    let schema = KindSchema::of(object);
    match patch {
        Value::Object(patch) => merge_map(object, patch, schema.root(), remarks),
        _ => {
            remarks.error(Rule::KubeadmPatch, "a strategic patch must be a map");
        }
    }
}

fn apply_json(object: &mut Value, patch: &Value, remarks: &mut Remarks) {
    let Value::Array(operations) = patch else {
        remarks.error(Rule::KubeadmPatch, "a JSON Patch must be a list");
        return;
    };
    let mut pointers = operations.iter().flat_map(|operation| [&operation["path"], &operation["from"]]);
    if pointers.any(|pointer| pointer.as_str().is_some_and(|it| it.contains("/*") || it.contains("/["))) {
        remarks.error(Rule::KubeadmPatch, "kubeadm knows neither * nor [key=value] in a path");
        return;
    }
    let schema = KindSchema::of(object);
    let missing_parents = MissingParents::Refuse;
    let mut patcher = JsonPatcher {
        document: object,
        schema: schema.root(),
        missing_parents,
        missing_path: MissingPath::Refuse,
        copied: &mut 0,
    };
    let operations = Operation::parse_all(operations, remarks);
    if !remarks.has_errors() {
        patcher.apply(&operations, remarks);
    }
}

/// The one field by which kubeadm tells a list's elements apart.
pub(crate) fn merge_key(list: Schema<'_>) -> Option<&str> {
    match list.list_rule() {
        ListRule::Keyed(keys) if keys.keyed_by == KeyedBy::Kubernetes => keys.names.first().copied(),
        _ => None,
    }
}

fn merge_map(base: &mut Value, patch: &Fields, schema: Schema<'_>, remarks: &mut Remarks) {
    let action = patch.get(PATCH);
    if !base.is_object() || action.is_some() {
        *base = Value::Object(Fields::new());
    }
    let Some(fields) = base.as_object_mut().filter(|_| action.is_none_or(|action| action != "delete")) else { return };
    if let Some(Value::Array(retained)) = patch.get("$retainKeys") {
        let retained: HashSet<&str> = retained.iter().filter_map(Value::as_str).collect();
        fields.retain(|key, _| retained.contains(key.as_str()));
    }
    for (key, value) in patch {
        if let Some(name) = key.strip_prefix(DELETE_FROM_LIST) {
            let unwanted: HashSet<&Value> = elements(value).iter().collect();
            let list = fields.get_mut(name).and_then(Value::as_array_mut);
            list.into_iter().for_each(|list| list.retain(|element| !unwanted.contains(element)));
        } else if let Some(name) = key.strip_prefix(SET_ELEMENT_ORDER) {
            if let Some(list) = fields.get_mut(name).filter(|_| !patch.contains_key(name)) {
                merge_list(list, &[], Some(elements(value)), schema.field(name), remarks);
            }
        } else if value.is_null() {
            fields.shift_remove(key);
        } else if key != PATCH && key != "$retainKeys" {
            let field = fields.entry(key).or_insert(Value::Null);
            let order = patch.get(&format!("{SET_ELEMENT_ORDER}{key}")).map(elements);
            remarks.within_key(key, |remarks| match value {
                Value::Object(patch) => merge_map(field, patch, schema.field(key), remarks),
                Value::Array(patch) => merge_list(field, patch, order, schema.field(key), remarks),
                scalar => *field = scalar.clone(),
            });
        }
    }
}

pub(crate) fn elements(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn merge_list(base: &mut Value, patch: &[Value], order: Option<&[Value]>, schema: Schema<'_>, remarks: &mut Remarks) {
    let plain = patch.iter().filter(|element| element.get(PATCH).is_none());
    let Some(key) = merge_key(schema).filter(|_| !patch.iter().any(|element| element[PATCH] == "replace")) else {
        let kept = if schema.list_rule() == ListRule::Set { elements(base) } else { &[] };
        let mut seen = HashSet::new();
        *base = plain.chain(kept).filter(|element| kept.is_empty() || seen.insert(*element)).cloned().collect();
        return;
    };
    let deleted: HashSet<&Value> = patch.iter().filter(|it| it[PATCH] == "delete").map(|it| &it[key]).collect();
    let mut merged: Vec<Value> = elements(base).iter().filter(|it| !deleted.contains(&it[key])).cloned().collect();
    let existing = merged.len();
    let mut positions: HashMap<Value, usize> = HashMap::new();
    for (position, element) in merged.iter().enumerate() {
        positions.entry(element[key].clone()).or_insert(position);
    }
    for element in plain.clone() {
        let Some(fields) = element.as_object().filter(|fields| fields.contains_key(key)) else {
            remarks.error(Rule::KubeadmPatch, format!("an element lacks its merge key, {key}"));
            return;
        };
        let position = *positions.entry(element[key].clone()).or_insert(merged.len());
        merged.resize(merged.len().max(position + 1), Value::Null);
        merge_map(&mut merged[position], fields, schema.element(), remarks);
    }
    let listed: Vec<&Value> = order.map_or_else(|| plain.collect(), |order| order.iter().collect());
    let listed: Vec<usize> = listed.into_iter().filter_map(|element| positions.remove(&element[key])).collect();
    *base = arrange(existing, &listed, merged.len()).into_iter().map(|position| merged[position].take()).collect();
}

/// Orders the positions of a merged list as kubeadm does. Of its `count` elements, the first `existing` are the base's.
/// An element that the patch does not list goes ahead of a listed one only if it stood before it in the base.
pub(crate) fn arrange(existing: usize, listed: &[usize], count: usize) -> Vec<usize> {
    let is_listed: HashSet<&usize> = listed.iter().collect();
    let mut unlisted = (0..count).filter(|position| !is_listed.contains(position)).peekable();
    let mut order = Vec::new();
    for &next in listed {
        order.extend(std::iter::from_fn(|| unlisted.next_if(|&other| other < next && next < existing)));
        order.push(next);
    }
    order.extend(unlisted);
    order
}
