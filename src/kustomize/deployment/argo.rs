//! The kustomization that Argo CD builds for a folder, which it changes with `kustomize edit`.

use std::path::{Path, PathBuf};

use globset::Glob;
use serde_json::{Map, Value, json};

use super::deployer::Deployer;
use super::fields::{KustomizationFields, components, elements};
use crate::kustomize::{Disk, folders_below, holds_kustomization};

/// In an override of an image, it stands for the part that the kustomization already sets.
const AS_BEFORE: &str = "*";

/// `own` is the folder's kustomization. Without one, Argo CD deploys the folder's manifests as they are.
pub(super) fn kustomization(
    deployer: &Deployer,
    folder: &Path,
    own: Option<KustomizationFields>,
    disk: &dyn Disk,
) -> KustomizationFields {
    let Some(mut fields) = own else { return listing_manifests(&deployer.settings["directory"], folder, disk) };
    let options = &deployer.settings["kustomize"];
    for key in ["namePrefix", "nameSuffix", "namespace"] {
        fields.set_text(key, &options[key]);
    }
    for image in elements(&options["images"]).iter().filter_map(Value::as_str) {
        set_image(&mut fields, image);
    }
    for replicas in elements(&options["replicas"]) {
        set_replicas(&mut fields, replicas);
    }
    add_labels(&mut fields, options);
    add_pairs(&mut fields, "commonAnnotations", &options["commonAnnotations"]);
    for patch in elements(&options["patches"]) {
        fields.append("patches", patch.clone());
    }
    for component in components(options, folder, disk) {
        if !fields.list_mut("components").is_some_and(|listed| listed.contains(component)) {
            fields.append("components", component.clone());
        }
    }
    fields
}

/// `image` is `[NAME=]NEW_NAME[:TAG][@DIGEST]`.
fn set_image(fields: &mut KustomizationFields, image: &str) {
    let (old_name, new) = image.split_once('=').map_or((None, image), |(name, new)| (Some(name), new));
    let (new, digest) = new.split_once('@').map_or((new, None), |(rest, digest)| (rest, Some(digest)));
    let tagged = new.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (new_name, tag) = tagged.map_or((new, None), |(name, tag)| (name, Some(tag)));

    let name = json!(old_name.unwrap_or(new_name));
    let earlier = fields.named_entry("images", &name).cloned().unwrap_or_default();
    let mut entry = json!({"name": name});
    for (key, part) in [("newName", old_name.and(Some(new_name))), ("newTag", tag), ("digest", digest)] {
        let value = if part == Some(AS_BEFORE) { earlier[key].clone() } else { part.into() };
        if !value.is_null() {
            entry[key] = value;
        }
    }
    put_named(fields, "images", entry);
}

fn set_replicas(fields: &mut KustomizationFields, replicas: &Value) {
    let count = &replicas["count"];
    let count = count.as_str().and_then(|text| text.parse::<i64>().ok()).map_or_else(|| count.clone(), Value::from);
    put_named(fields, "replicas", json!({"name": replicas["name"], "count": count}));
}

/// `kustomize edit set` also sorts the list by name, which decides between two images of which one renames the other.
fn put_named(fields: &mut KustomizationFields, key: &str, entry: Value) {
    match fields.named_entry(key, &entry["name"]) {
        Some(earlier) => *earlier = entry,
        None => fields.append(key, entry),
    }
    if let Some(list) = fields.list_mut(key) {
        list.sort_by(|one, other| one["name"].as_str().cmp(&other["name"].as_str()));
    }
}

fn add_labels(fields: &mut KustomizationFields, options: &Value) {
    let labels = &options["commonLabels"];
    if options["labelWithoutSelector"] != true {
        add_pairs(fields, "commonLabels", labels);
    } else if labels.as_object().is_some_and(|pairs| !pairs.is_empty()) {
        fields.append("labels", json!({"pairs": labels, "includeTemplates": options["labelIncludeTemplates"] == true}));
    }
}

fn add_pairs(fields: &mut KustomizationFields, key: &str, pairs: &Value) {
    if pairs.as_object().is_some_and(|pairs| !pairs.is_empty()) {
        json_patch::merge(fields.get_mut(key), pairs);
    }
}

fn listing_manifests(directory: &Value, folder: &Path, disk: &dyn Disk) -> KustomizationFields {
    let manifests =
        selected_files(directory, folder, disk).into_iter().filter(|path| is_manifest(&folder.join(path), disk));
    let resources = manifests.map(|path| format!("./{}", path.display())).collect();
    KustomizationFields(Map::from_iter([("resources".to_owned(), resources)]))
}

/// Whether Argo CD evaluates Jsonnet files beside the folder's manifests.
pub(super) fn has_jsonnet(deployer: &Deployer, folder: &Path, disk: &dyn Disk) -> bool {
    let is_jsonnet = |path: &PathBuf| path.extension().is_some_and(|it| it == "jsonnet");
    !holds_kustomization(folder, disk)
        && selected_files(&deployer.settings["directory"], folder, disk).iter().any(is_jsonnet)
}

/// The paths from `folder`. `directory` is the source's map with `recurse`, `include` and `exclude`.
fn selected_files(directory: &Value, folder: &Path, disk: &dyn Disk) -> Vec<PathBuf> {
    let glob =
        |key: &str| Some(Glob::new(directory[key].as_str().filter(|it| !it.is_empty())?).ok()?.compile_matcher());
    let (include, exclude) = (glob("include"), glob("exclude"));
    let is_selected = |path: &&Path| {
        include.as_ref().is_none_or(|glob| glob.is_match(path))
            && !exclude.as_ref().is_some_and(|glob| glob.is_match(path))
    };
    let folders =
        if directory["recurse"] == true { folders_below(folder.to_owned(), disk) } else { vec![folder.to_owned()] };
    let mut files: Vec<PathBuf> = folders.iter().flat_map(|folder| disk.children(folder)).collect();
    files.sort();
    files.iter().filter_map(|file| file.strip_prefix(folder).ok()).filter(is_selected).map(Path::to_owned).collect()
}

/// Argo CD passes over a file that does not look like a resource, such as a chart's values.
fn is_manifest(file: &Path, disk: &dyn Disk) -> bool {
    let has_extension = file.extension().is_some_and(|it| it == "yaml" || it == "yml" || it == "json");
    let looks_like_one = |text: &str| {
        ["apiVersion", "kind", "metadata"].iter().all(|key| text.contains(key))
            && !text.contains("+argocd:skip-file-rendering")
    };
    has_extension && disk.is_file(file) && disk.read(file).is_ok_and(|read| looks_like_one(&read.text))
}
