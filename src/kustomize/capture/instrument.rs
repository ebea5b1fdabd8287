//! Rewrites a kustomization so that it has its capture points.
//!
//! A Component runs right before its parent's own patches, and takes the same keys. So a stage can move into a new
//! Component that ends with a point, and the build stays the same.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::entry::StockEntry;
use super::layer::{CapturedLayer, Placement, Stage, TRANSFORMERS, is_inline};
use crate::diagnostics::Finding;
use crate::kustomize::FILE_NAMES;

/// The files to write for a layer, by their real paths. `point_config` gives the transformer of the point with an index.
pub(super) fn files(
    layer: &CapturedLayer,
    point_config: impl Fn(usize) -> String,
) -> Result<Vec<(PathBuf, String)>, Finding> {
    if layer.points.is_empty() {
        return Ok(Vec::new());
    }
    let mut fields = layer.built.root.value()?;
    let [mut components, mut transformers] = ["components", TRANSFORMERS].map(|key| take_list(&mut fields, key));
    let (mut files, mut added_transformers) = (Vec::new(), 0);

    // kustomize runs inline configs before those in files, so only a list of files has a place between any two.
    transformers.sort_by_key(|element| !is_inline(element.as_str()));
    for (index, inline) in transformers.iter_mut().take_while(|element| is_inline(element.as_str())).enumerate() {
        let name = format!("krm-patch-inline-{index}.yaml");
        files.extend(inline.as_str().map(|text| (layer.built.folder.join(&name), text.to_owned())));
        *inline = name.into();
    }

    for (index, point) in layer.points.iter().enumerate() {
        let name = format!("krm-patch-capture-{index}");
        let folder = layer.built.folder.join(&name);
        let mut component = json!({
            "apiVersion": "kustomize.config.k8s.io/v1alpha1",
            "kind": "Component",
            TRANSFORMERS: [point_config(index)],
        });
        match &point.placement {
            Placement::Transformers { after } => {
                files.push((folder, point_config(index)));
                transformers.insert(transformers.len().min(after + added_transformers), name.into());
                added_transformers += 1;
                continue;
            }
            Placement::FirstComponent => components.insert(0, name.into()),
            Placement::LastComponent { keys } => {
                components.push(name.into());
                keys.iter().for_each(|key| move_key(key, &mut fields, &mut component));
            }
        }
        if let Stage::Patches(entries) = &point.stage {
            for (number, entry) in entries.iter().enumerate() {
                // A Component cannot name files outside its folder, so it gets copies.
                let copy = format!("{number}.yaml");
                files.extend(entry.file.as_ref().map(|(_, text)| (folder.join(&copy), text.clone())));
                take(&mut fields, entry.list);
                let mut list = take_list(&mut component, entry.list);
                list.push(relisted(entry, &copy));
                component[entry.list] = list.into();
            }
        }
        files.push((folder.join(FILE_NAMES[0]), component.to_string()));
    }
    fields["components"] = components.into();
    fields[TRANSFORMERS] = transformers.into();
    files.push((layer.built.absolute_file(), fields.to_string()));
    Ok(files)
}

fn move_key(key: &str, fields: &mut Value, component: &mut Value) {
    component[key] = take(fields, key);
    // kustomize also hands `namespace` to the layer's Helm charts. To set it a second time changes nothing.
    let has_charts = fields.as_object().is_some_and(|fields| fields.keys().any(|key| key.starts_with("helmChart")));
    if key == "namespace" && has_charts {
        fields[key] = component[key].clone();
    }
}

/// The entry as its list has it, with `path` in the place of its own file's name.
fn relisted(entry: &StockEntry, path: &str) -> Value {
    let mut value = entry.value.clone();
    if entry.file.is_some() {
        value["path"] = path.into();
    }
    let is_string = entry.written.text(&[]).is_some();
    if is_string { value.get("path").unwrap_or(&value["patch"]).clone() } else { value }
}

/// Removes a key, however it is capitalised, and returns its value.
fn take(fields: &mut Value, key: &str) -> Value {
    let mut taken = Value::Null;
    if let Value::Object(fields) = fields {
        fields.retain(|spelled, value| {
            let is_meant = spelled.eq_ignore_ascii_case(key);
            if is_meant {
                taken = value.take();
            }
            !is_meant
        });
    }
    taken
}

fn take_list(fields: &mut Value, key: &str) -> Vec<Value> {
    match take(fields, key) {
        Value::Array(list) => list,
        _ => Vec::new(),
    }
}
