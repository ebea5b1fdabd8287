//! The kustomization that Flux builds for a folder.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::deployer::Deployer;
use super::fields::{KustomizationFields, components, elements};
use super::source_ignore::SourceIgnore;
use crate::kustomize::{Disk, holds_kustomization};

/// Flux drops any other key of the top kustomization, where kustomize would refuse it.
const KNOWN_KEYS: [&str; 34] = [
    "apiVersion",
    "kind",
    "metadata",
    "openapi",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonLabels",
    "labels",
    "commonAnnotations",
    "patchesStrategicMerge",
    "patchesJson6902",
    "patches",
    "images",
    "imageTags",
    "replacements",
    "replicas",
    "vars",
    "sortOptions",
    "resources",
    "components",
    "crds",
    "bases",
    "configMapGenerator",
    "secretGenerator",
    "helmGlobals",
    "helmCharts",
    "helmChartInflationGenerator",
    "generatorOptions",
    "configurations",
    "generators",
    "transformers",
    "validators",
    "buildMetadata",
];

/// `own` is the folder's kustomization, if it has one.
pub(super) fn kustomization(
    deployer: &Deployer,
    folder: &Path,
    own: Option<KustomizationFields>,
    disk: &dyn Disk,
) -> KustomizationFields {
    let (spec, ignore) =
        (&deployer.settings, SourceIgnore::new(&deployer.root, deployer.source_ignore.as_deref(), disk));
    let mut fields = own.unwrap_or_else(|| generated(folder, &ignore, disk));
    let is_known = |key: &str| KNOWN_KEYS.iter().any(|known| known.eq_ignore_ascii_case(key));
    fields.0.retain(|key, _| is_known(key));

    let is_ignored = |path: &Value| {
        let real = path.as_str().and_then(|path| disk.real_path(&folder.join(path)));
        real.is_some_and(|real| ignore.excludes(&real))
    };
    for key in ["resources", "components", "crds"] {
        if let Some(paths) = fields.list_mut(key) {
            paths.retain(|path| !is_ignored(path));
        }
    }

    fields.set_text("namespace", &spec["targetNamespace"]);
    fields.set_text("namePrefix", &spec["namePrefix"]);
    fields.set_text("nameSuffix", &spec["nameSuffix"]);
    for patch in elements(&spec["patches"]) {
        fields.append("patches", patch.clone());
    }
    for component in components(spec, folder, disk) {
        fields.append("components", component.clone());
    }
    quote_tags(&mut fields);
    for image in elements(&spec["images"]) {
        set_image(&mut fields, image);
    }
    if !elements(&spec["buildMetadata"]).is_empty() {
        *fields.get_mut("buildMetadata") = spec["buildMetadata"].clone();
    }
    fields
}

/// Flux reads `newTag: 2` as a string, and kustomize refuses it.
fn quote_tags(fields: &mut KustomizationFields) {
    let tags = fields.list_mut("images").into_iter().flatten().filter_map(|image| image.get_mut("newTag"));
    for tag in tags.filter(|tag| tag.is_number()) {
        *tag = tag.to_string().into();
    }
}

fn set_image(fields: &mut KustomizationFields, image: &Value) {
    match fields.named_entry("images", &image["name"]) {
        Some(entry) => entry.clone_from(image),
        None => fields.append("images", image.clone()),
    }
}

fn generated(folder: &Path, ignore: &SourceIgnore<'_>, disk: &dyn Disk) -> KustomizationFields {
    let paths = resources_below(folder, ignore, disk);
    let relative = paths.iter().filter_map(|path| path.strip_prefix(folder).ok());
    let mut fields = KustomizationFields::default();
    *fields.get_mut("resources") = json!(relative.map(|path| format!("./{}", path.display())).collect::<Vec<_>>());
    fields
}

/// Each YAML file below a folder, and each kustomization in place of its files.
fn resources_below(folder: &Path, ignore: &SourceIgnore<'_>, disk: &dyn Disk) -> Vec<PathBuf> {
    let mut children = disk.children(folder);
    children.sort();
    let mut resources = Vec::new();
    for child in children.into_iter().filter(|child| !child.ends_with(".git")) {
        let is_yaml = child.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        let is_folder = disk.is_folder(&child) && disk.is_real(&child);
        if is_folder && !holds_kustomization(&child, disk) {
            resources.extend(resources_below(&child, ignore, disk));
        } else if (is_folder || is_yaml && disk.is_file(&child)) && !ignore.excludes(&child) {
            resources.push(child);
        }
    }
    resources
}
