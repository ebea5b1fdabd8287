//! `extraEnvs` and `extraVolumes`, in the lists that kubeadm sorts by name.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::cluster_config::HostMount;
use super::{ConfigChange, Fields};
use crate::diagnostics::{Remarks, Rule, type_name};
use crate::kubeadm::config::defaults::{FLEX_VOLUME, FLEX_VOLUME_FLAG};

/// The wanted element for each name that either config has, or None if the element should go.
pub(super) type Wanted<'a, T> = BTreeMap<&'a str, Option<T>>;

pub(super) fn sync_env(container: &mut Fields, change: &ConfigChange<'_>, remarks: &mut Remarks) {
    let names = change.before.env.keys().chain(change.now.env.keys());
    let wanted = names.map(|name| (name.as_str(), change.now.env.get(name).map(as_generated))).collect();
    sync_list(container, "env", &wanted, remarks, |variable, wanted| {
        if as_generated(variable) != *wanted {
            *variable = wanted.clone();
        }
    });
}

/// A variable as it comes out of kubeadm's Go types.
fn as_generated(variable: &Value) -> Value {
    const FILLED_IN: [(&str, &str, &str); 2] =
        [("/valueFrom/fieldRef", "apiVersion", "v1"), ("/valueFrom/resourceFieldRef", "divisor", "0")];
    let mut variable = variable.clone();
    if let Some(fields) = variable.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != "");
    }
    for (pointer, key, default) in FILLED_IN {
        if let Some(Value::Object(source)) = variable.pointer_mut(pointer) {
            source.entry(key).or_insert(json!(default));
        }
    }
    variable.sort_all_objects();
    variable
}

pub(super) fn wanted_volumes<'a>(change: &ConfigChange<'a>) -> Wanted<'a, HostMount> {
    let default = |name| {
        let (volume, path) = change.kubeadm.volume(change.component, name)?;
        let (path_type, read_only) = (volume.path_type.to_owned(), volume.read_only);
        Some(HostMount { host_path: path.clone(), mount_path: path, path_type, read_only })
    };
    let follows_flag = change.names_flag(FLEX_VOLUME_FLAG).then_some(FLEX_VOLUME);
    let names = change.before.volumes.keys().chain(change.now.volumes.keys()).map(String::as_str).chain(follows_flag);
    names.map(|name| (name, change.now.volumes.get(name).cloned().or_else(|| default(name)))).collect()
}

pub(super) fn sync_mounts(container: &mut Fields, wanted: &Wanted<'_, HostMount>, remarks: &mut Remarks) {
    // A volume may have been mounted a second time by hand. Ours is the mount at the wanted path, else the first.
    let mounts = container.get("volumeMounts").and_then(Value::as_array).into_iter().flatten();
    let in_place: HashSet<(String, String)> = mounts
        .map(|mount| (name_of(mount).to_owned(), mount["mountPath"].as_str().unwrap_or_default().to_owned()))
        .collect();
    let mut moved = HashSet::new();
    sync_list(container, "volumeMounts", wanted, remarks, |mount, wanted| {
        let name = name_of(mount).to_owned();
        let is_ours = mount["mountPath"] == wanted.mount_path
            || (!in_place.contains(&(name.clone(), wanted.mount_path.clone())) && moved.insert(name));
        let Some(fields) = mount.as_object_mut().filter(|_| is_ours) else { return };
        fields.insert("mountPath".to_owned(), json!(wanted.mount_path));
        if wanted.read_only {
            fields.insert("readOnly".to_owned(), json!(true));
        } else if fields.get("readOnly") == Some(&json!(true)) {
            fields.shift_remove("readOnly");
        }
    });
}

pub(super) fn sync_volumes(spec: &mut Fields, wanted: &Wanted<'_, HostMount>, remarks: &mut Remarks) {
    let lists = ["containers", "initContainers"].iter().filter_map(|key| spec.get(*key)?.as_array());
    let mounts = lists.flatten().filter_map(|container| container["volumeMounts"].as_array()).flatten();
    let mounted: HashSet<&str> = mounts.map(name_of).collect();
    let mut wanted = wanted.clone();
    wanted.retain(|name, volume| {
        let is_needed = volume.is_none() && mounted.contains(name);
        if is_needed {
            let message =
                format!("the config no longer has volume {name}, but it stays, as another container mounts it");
            remarks.warn(Rule::NotSynced, message);
        }
        !is_needed
    });
    sync_list(spec, "volumes", &wanted, remarks, |volume, wanted| {
        let source = &volume["hostPath"];
        if source["path"] != wanted.host_path || source["type"].as_str().unwrap_or_default() != wanted.path_type {
            *volume = json!({"hostPath": {"path": wanted.host_path, "type": wanted.path_type}, "name": volume["name"]});
        }
    });
}

fn name_of(element: &Value) -> &str {
    element["name"].as_str().unwrap_or_default()
}

/// Updates elements in place. A new one starts as its name alone, before the first element with a greater name.
fn sync_list<T>(
    holder: &mut Fields,
    key: &str,
    wanted: &Wanted<'_, T>,
    remarks: &mut Remarks,
    mut update: impl FnMut(&mut Value, &T),
) {
    let old = match holder.get(key) {
        None | Some(Value::Null) => &[][..],
        Some(Value::Array(old)) => old,
        Some(other) => {
            remarks.error(Rule::WrongType, format!("found {} where a list belongs", type_name(other))).at(key);
            return;
        }
    };
    let present: HashSet<&str> = old.iter().map(name_of).collect();
    let mut missing = wanted.keys().filter(|name| !present.contains(*name)).peekable();
    let mut new = Vec::new();
    for element in old {
        while let Some(name) = missing.next_if(|name| **name < name_of(element)) {
            new.push(json!({"name": name}));
        }
        new.push(element.clone());
    }
    new.extend(missing.map(|name| json!({"name": name})));
    new.retain_mut(|element| match wanted.get(name_of(element)) {
        Some(Some(wanted)) => {
            update(element, wanted);
            true
        }
        Some(None) => false,
        None => true,
    });
    if new == old {
        return;
    }
    if new.is_empty() {
        holder.shift_remove(key);
    } else {
        holder.insert(key.to_owned(), Value::Array(new));
    }
}
