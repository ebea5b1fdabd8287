//! A kustomization as a value, for the edits that Flux and Argo CD make to it.

use std::path::Path;

use serde_json::{Map, Value};

use crate::kustomize::Disk;

/// Its methods find a key in any case, as kustomize does.
#[derive(Clone, Default, PartialEq)]
pub(super) struct KustomizationFields(pub(super) Map<String, Value>);

impl KustomizationFields {
    /// Adds the key with the value null if it is absent.
    pub(super) fn get_mut(&mut self, key: &str) -> &mut Value {
        let spelled = self.0.keys().rfind(|spelled| spelled.eq_ignore_ascii_case(key)).cloned();
        self.0.entry(spelled.unwrap_or_else(|| key.to_owned())).or_insert(Value::Null)
    }

    pub(super) fn list_mut(&mut self, key: &str) -> Option<&mut Vec<Value>> {
        self.0.iter_mut().rfind(|(spelled, _)| spelled.eq_ignore_ascii_case(key))?.1.as_array_mut()
    }

    /// A key that holds something else than a list is left for kustomize to refuse.
    pub(super) fn append(&mut self, key: &str, element: Value) {
        match self.get_mut(key) {
            Value::Array(list) => list.push(element),
            absent @ Value::Null => *absent = vec![element].into(),
            _ => {}
        }
    }

    /// The entry of `images` or `replicas` that has this name.
    pub(super) fn named_entry(&mut self, key: &str, name: &Value) -> Option<&mut Value> {
        self.list_mut(key)?.iter_mut().find(|entry| entry.is_object() && entry["name"] == *name)
    }

    /// Sets `key` if the setting is a string that is not empty.
    pub(super) fn set_text(&mut self, key: &str, setting: &Value) {
        if setting.as_str().is_some_and(|text| !text.is_empty()) {
            *self.get_mut(key) = setting.clone();
        }
    }

    pub(super) fn into_text(self) -> String {
        Value::Object(self.0).to_string()
    }
}

pub(super) fn elements(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The `components` of an object's options, without the missing ones if it has `ignoreMissingComponents`.
pub(super) fn components<'a>(options: &'a Value, folder: &Path, disk: &dyn Disk) -> Vec<&'a Value> {
    let exists = |path: &Value| path.as_str().is_some_and(|path| disk.real_path(&folder.join(path)).is_some());
    let keeps_missing = options["ignoreMissingComponents"] != true;
    elements(&options["components"]).iter().filter(|path| keeps_missing || exists(path)).collect()
}
