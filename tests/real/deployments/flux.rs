//! Each setting of a Flux Kustomization, with `flux build` as the judge.

use serde_json::Value;

use super::{COMPONENT, WEB, built_by, checkout, config_map, flux_kustomization, sorted};
use crate::support::{Folder, documents};

const SCALE: &str = "patches:\n- target: {kind: Deployment}\n  patch: '[{\"op\": \"replace\", \"path\": \"/spec/replicas\", \"value\": COUNT}]'\n";

fn scale(count: usize) -> String {
    SCALE.replace("COUNT", &count.to_string())
}

fn built_by_flux(folder: &Folder, path: &str) -> Vec<Value> {
    built_by_flux_with(folder, &["--path", path])
}

/// Without the labels by which Flux knows what it applied.
fn built_by_flux_with(folder: &Folder, flags: &[&str]) -> Vec<Value> {
    let arguments =
        [&["build", "kustomization", "shop", "--dry-run", "--kustomization-file", "../shop.yaml"], flags].concat();
    let mut resources = documents(&folder.run("flux", &arguments).success());
    for metadata in resources.iter_mut().map(|resource| resource["metadata"].as_object_mut().unwrap()) {
        let labels = metadata["labels"].as_object_mut().unwrap();
        labels.retain(|key, _| !key.starts_with("kustomize.toolkit.fluxcd.io/"));
        if labels.is_empty() {
            metadata.remove("labels");
        }
    }
    sorted(resources)
}

/// Builds `app` both ways, and returns what both gave.
#[track_caller]
fn assert_as_flux(spec: &str, files: &[(&str, &str)]) -> Vec<Value> {
    let object = flux_kustomization("shop", &format!("path: ./app\n{spec}"));
    let folder = checkout(&[&[("cluster/shop.yaml", object.as_str()), ("app/web.yaml", WEB)], files].concat());
    folder.write("../shop.yaml", &object);
    let ours = built_by("shop", &folder);
    assert_eq!(ours, built_by_flux(&folder, "app"), "{spec}");
    ours
}

fn names(resources: &[Value]) -> Vec<&str> {
    resources.iter().map(|resource| resource["metadata"]["name"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs flux, kustomize and git"]
fn a_generated_kustomization_lists_the_files_and_kustomizations_below() {
    let files = [
        ("app/.hidden.yml", config_map("hidden")),
        ("app/deep/er/one.yaml", config_map("deep")),
        ("app/data.json", config_map("json")),
        ("app/layer/kustomization.yaml", "resources: [listed.yaml]\nnamePrefix: own-\n".to_owned()),
        ("app/layer/listed.yaml", config_map("listed")),
        ("app/layer/unlisted.yaml", config_map("unlisted")),
    ];
    let built = assert_as_flux("", &files.each_ref().map(|(path, text)| (*path, text.as_str())));
    assert_eq!(names(&built), ["deep", "hidden", "own-listed", "web"]);
}

#[test]
#[ignore = "needs flux, kustomize and git"]
fn without_a_path_the_root_is_built() {
    let object = flux_kustomization("shop", &scale(2));
    let folder = checkout(&[
        ("cluster/shop.yaml", &object),
        ("web.yaml", WEB),
        ("kustomization.yaml", "resources: [web.yaml]\n"),
    ]);
    folder.write("../shop.yaml", &object);
    let ours = built_by("shop", &folder);
    assert_eq!(ours, built_by_flux(&folder, "."));
    assert_eq!(ours[0]["spec"]["replicas"], 2);
}

#[test]
#[ignore = "needs flux, kustomize and git"]
fn sourceignore_takes_files_out_of_a_generated_and_of_a_written_kustomization() {
    let (values, kept) = ("replicas: 3\n", config_map("kept"));
    let patterns = "# not for the cluster\n*.values.yaml\n/tests/\n!kept.values.yaml\n";
    let files = [
        ("app/.sourceignore", patterns),
        ("app/chart.values.yaml", values),
        ("app/kept.values.yaml", &kept),
        ("app/tests/a.yaml", values),
        ("app/.sops.yaml", values),
    ];
    assert_eq!(names(&assert_as_flux("", &files)), ["kept", "web"]);

    let listing = ("app/kustomization.yaml", "resources: [web.yaml, kept.values.yaml, chart.values.yaml]\n");
    assert_eq!(names(&assert_as_flux("", &[&files[..], &[listing]].concat())), ["kept", "web"]);
}

#[test]
#[ignore = "needs flux, kustomize and git"]
fn patches_follow_the_folder_s_own_and_components_run_before_those() {
    let own = format!("resources: [web.yaml]\ncomponents: [../first]\n{}", scale(4));
    let annotating = |name: &str, count| format!("{COMPONENT}commonAnnotations: {{last: {name}}}\n{}", scale(count));
    let (first, second) = (annotating("first", 2), annotating("second", 3));
    let files = [
        ("app/kustomization.yaml", &*own),
        ("first/kustomization.yaml", &first),
        ("second/kustomization.yaml", &second),
    ];

    let built = assert_as_flux("components: [../second]", &files);
    assert_eq!(
        (&built[0]["spec"]["replicas"], &built[0]["metadata"]["annotations"]["last"]),
        (&4.into(), &"second".into())
    );
    assert_eq!(assert_as_flux(&scale(5), &files)[0]["spec"]["replicas"], 5);
}

#[test]
#[ignore = "needs flux, kustomize and git"]
fn a_missing_component_is_left_out_only_if_flux_is_told_to() {
    let component = format!("{COMPONENT}{}", scale(2));
    let files = [("app/kustomization.yaml", "resources: [web.yaml]\n"), ("big/kustomization.yaml", &component)];
    let built = assert_as_flux("components: [../absent, ../big]\nignoreMissingComponents: true", &files);
    assert_eq!(built[0]["spec"]["replicas"], 2);

    let object = flux_kustomization("shop", "path: ./app\ncomponents: [../absent]");
    checkout(&[("shop.yaml", &object), ("app/web.yaml", WEB)])
        .krm_patch_line("diff HEAD")
        .refusal(&["absent", "[not-built]"]);
}

#[test]
#[ignore = "needs flux, kustomize and git"]
fn the_namespace_and_names_take_the_place_of_the_folder_s_own() {
    let own = "resources: [web.yaml]\nnamespace: own\nnamePrefix: own-\nnameSuffix: -own\npatchesJson6902:\n\
               - target: {group: apps, version: v1, kind: Deployment, name: web, namespace: shop}\n  \
               patch: '[{\"op\": \"replace\", \"path\": \"/spec/replicas\", \"value\": 2}]'\n";
    let built =
        assert_as_flux("targetNamespace: shop\nnamePrefix: a-\nnameSuffix: -z", &[("app/kustomization.yaml", own)]);
    assert_eq!((names(&built), &built[0]["spec"]["replicas"]), (vec!["a-web-z"], &2.into()));
}

#[test]
#[ignore = "needs flux, kustomize and git"]
fn an_image_takes_the_place_of_the_folder_s_entry_of_that_name() {
    let files = [(
        "app/kustomization.yaml",
        "resources: [web.yaml]\nimages: [{name: shop, newName: mirror/shop, newTag: 2}]\n",
    )];
    for images in [
        "[]",
        "[{name: shop, newTag: '3'}]",
        "[{name: shop, digest: 'sha256:ab'}]",
        "[{name: mirror/shop, newName: b}]",
    ] {
        assert_as_flux(&format!("images: {images}"), &files);
    }
}

#[test]
#[ignore = "needs flux, kustomize and git"]
fn the_top_kustomization_may_have_unknown_keys_and_name_files_outside_its_folder() {
    let files = [
        ("app/kustomization.yaml", "resources: [web.yaml, ../common.yaml]\nowner: shop\n"),
        ("common.yaml", &config_map("common")),
    ];
    assert_eq!(names(&assert_as_flux("", &files)), ["common", "web"]);
}

#[test]
#[ignore = "needs flux, kustomize and git"]
fn a_change_of_what_flux_does_after_the_build_is_named() {
    let object = flux_kustomization("shop", "path: ./app\npostBuild: {substitute: {size: small}}");
    let folder = checkout(&[("cluster/shop.yaml", &object), ("app/web.yaml", WEB)]);
    folder.commit();
    folder.write("cluster/shop.yaml", object.replace("small", "large"));
    let ran = folder.krm_patch_line("diff HEAD").reports(0, &["advice not-judged"]);
    assert!(ran.stderr.contains("the postBuild of shop was not judged"), "{}", ran.stderr);
}

/// Flux 2.8 has no such setting. Later ones write it into the folder's kustomization, so the judge gets it there.
#[test]
#[ignore = "needs flux, kustomize and git"]
fn build_metadata_takes_the_place_of_the_folder_s_own() {
    let own = |option: &str| format!("resources: [web.yaml]\nnamePrefix: a-\nbuildMetadata: [{option}]\n");
    let object = flux_kustomization("shop", "path: ./app\nbuildMetadata: [originAnnotations]");
    let folder = checkout(&[
        ("cluster/shop.yaml", &object),
        ("app/web.yaml", WEB),
        ("app/kustomization.yaml", &own("transformerAnnotations")),
    ]);
    let ours = built_by("shop", &folder);
    assert_eq!(ours[0]["metadata"]["annotations"]["config.kubernetes.io/origin"], "path: web.yaml\n");

    folder.write("../shop.yaml", &object);
    folder.write("app/kustomization.yaml", own("originAnnotations"));
    assert_eq!(ours, built_by_flux(&folder, "app"));
}

/// `flux build` reads no source, and takes such patterns as `--ignore-paths`.
#[test]
#[ignore = "needs flux, kustomize and git"]
fn the_source_s_ignore_overrules_every_sourceignore() {
    let object = flux_kustomization("shop", "path: ./app");
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: flux-system, namespace: flux-system}\n\
                  spec: {ignore: \"draft.yaml\\n!kept.yaml\"}\n";
    let folder = checkout(&[
        ("cluster/shop.yaml", &object),
        ("cluster/source.yaml", source),
        ("app/.sourceignore", "kept.yaml\nold.yaml\n!draft.yaml\n"),
        ("app/web.yaml", WEB),
        ("app/draft.yaml", &config_map("draft")),
        ("app/kept.yaml", &config_map("kept")),
        ("app/old.yaml", &config_map("old")),
    ]);
    folder.write("../shop.yaml", &object);
    let ours = built_by("shop", &folder);
    assert_eq!(names(&ours), ["kept", "web"]);
    assert_eq!(ours, built_by_flux_with(&folder, &["--path", "app", "--ignore-paths", "draft.yaml,!kept.yaml"]));
}
