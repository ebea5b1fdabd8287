//! `krm-patch check`, and the Check reference.

use std::fs;

use crate::support::{Folder, project};

const NO_IMAGE: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n  - name: app\n";

fn misspelt() -> String {
    format!("{NO_IMAGE}    image: app\n    imagePulPolicy: Always\n")
}

fn reference() -> String {
    fs::read_to_string(project("functions/check/README.md")).unwrap()
}

#[test]
fn an_error_names_the_line_the_resource_the_field_and_the_rule() {
    let ran = Folder::with(&[("pod.yaml", NO_IMAGE)]).krm_patch(&["check", "pod.yaml"]);
    assert_eq!(ran.stdout, "");
    ran.refusal(&["pod.yaml:7", "Pod", "spec.containers[name=app]", "set image", "[missing-image]"]);
}

#[test]
fn a_warning_fails_only_when_strict() {
    let folder = Folder::with(&[("pod.yaml", &misspelt().replace("imagePulPolicy", "hibernate"))]);
    let ran = folder.krm_patch(&["check", "."]);
    assert!(ran.said().contains("check its spelling and indentation [unknown-field]"), "{ran:?}");
    assert_eq!(ran.success(), "");
    folder.krm_patch(&["check", "--strict", "."]).refusal(&["[unknown-field]"]);
}

#[test]
fn a_skipped_rule_must_exist() {
    let folder = Folder::with(&[]);
    folder.krm_patch_on(NO_IMAGE, &["check", "--skip", "missing-image"]).success();
    let ran = folder.krm_patch_on("", &["check", "--skip", "missing-images"]);
    assert!(ran.status == Some(2) && ran.said().contains("did you mean missing-image?"), "{ran:?}");
}

#[test]
fn local_config_is_not_judged() {
    let check = |local_config: &str| {
        let annotated = format!("metadata:\n  annotations: {{config.kubernetes.io/local-config: {local_config:?}}}\n");
        Folder::with(&[]).krm_patch_on(&NO_IMAGE.replace("metadata:\n", &annotated), &["check"])
    };
    check("true").success();
    check("false").refusal(&["[missing-image]"]);
}

#[test]
fn what_a_build_may_add_is_only_advice_beside_a_kustomization() {
    const PATCH: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {replicas: 2}\n";
    let folder = Folder::with(&[
        ("check.yaml", "apiVersion: krm-patch.dev/v1\nkind: Check\nmetadata: {name: check}\n"),
        ("live/kustomization.yaml", "patches: [{path: patches/replicas.yaml}]\n"),
        ("live/patches/replicas.yaml", PATCH),
        ("plain/deployment.yaml", PATCH),
    ]);
    let ran = folder.krm_patch(&["check", "--strict", "live"]);
    assert!(ran.said().contains("so check its build [required]"), "{ran:?}");
    ran.success();
    folder.krm_patch(&["run", "-c", "check.yaml", "live"]).success();
    folder.krm_patch(&["check", "live", "plain"]).refusal(&["error: plain/deployment.yaml", "[required]"]);
}

#[test]
fn a_crd_among_the_resources_gives_its_kind_types() {
    let crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: example.com\n  \
        names: {kind: Widget}\n  versions:\n  - {name: v1, schema: {openAPIV3Schema: {properties: {size: {type: integer}}}}}\n";
    let folder =
        Folder::with(&[("crd.yaml", crd), ("widget.yaml", "apiVersion: example.com/v1\nkind: Widget\nsize: big\n")]);
    folder.krm_patch(&["check", "widget.yaml"]).success();
    folder.krm_patch(&["check", "."]).refusal(&["widget.yaml:3", "[wrong-type]"]);
}

#[test]
fn the_config_in_the_reference_skips_a_rule_and_is_strict() {
    let reference = reference();
    let config = reference.split("```").nth(1).unwrap().strip_prefix("yaml\n").unwrap();
    let folder = Folder::with(&[("check.yaml", config)]);
    let run = |resource: &str| folder.krm_patch_on(resource, &["run", "-c", "check.yaml"]);
    assert_eq!(run(&misspelt()).success(), misspelt());
    run(&(misspelt() + "    env: [{name: A}, {name: A}]\n")).refusal(&["[duplicate-env]"]);
}
