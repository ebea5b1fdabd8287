//! The sources and the arguments that the random repositories do not have.

use serde_json::Value;

use super::fields;
use crate::support::web::WEB;
use crate::support::{Folder, config};

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {url: 'user:otter'}\n";

fn app(kustomization: &str, files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write("app/web.yaml", WEB);
    folder.write("app/kustomization.yaml", kustomization);
    folder
}

/// Each value that a field had, as `VALUE FILE:LINE`.
#[track_caller]
fn history(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    let [field] = &fields(folder, arguments)[..] else { panic!("{arguments:?} is not one field") };
    let row = |it: &Value| format!("{} {}:{}", it["value"], it["file"].as_str().unwrap_or("?"), it["line"]);
    field["history"].as_array().unwrap().iter().map(row).collect()
}

#[test]
#[ignore = "needs kustomize"]
fn a_flag_leads_to_its_edit_also_once_that_is_compiled() {
    let args = config("Args", "edits:\n- target: {name: web}\n  set:\n  - --v=4\n");
    let folder =
        app("resources: [web.yaml]\ntransformers: [args.yaml]\nnamespace: shop\n", &[("app/args.yaml", &args)]);
    let flag = ["app", "Deployment/web", "spec.template.spec.containers[0].args[0]"];
    let expected = [r#""--v=1" app/web.yaml:14"#, r#""--v=4" app/args.yaml:8"#];
    assert_eq!(history(&folder, &flag), expected);

    folder.krm_patch(&["compile"]).success();
    let before = folder.files();
    assert_eq!(history(&folder, &flag), expected);
    let line = folder.read("app/kustomization.yaml").lines().position(|line| line == "namespace: shop").unwrap() + 1;
    let namespace = history(&folder, &["app", "Deployment/web", "metadata.namespace"]);
    assert_eq!(namespace, [format!(r#""shop" app/kustomization.yaml:{line}"#)]);
    assert_eq!(folder.files(), before);
}

#[test]
#[ignore = "needs kustomize"]
fn a_moved_value_keeps_its_line_and_the_old_field_leads_to_the_move() {
    let patch = "- op: move\n  from: /spec/replicas\n  path: /spec/minReadySeconds\n";
    let folder =
        app("resources: [web.yaml]\npatches: [{path: p.yaml, target: {name: web}}]\n", &[("app/p.yaml", patch)]);
    assert_eq!(history(&folder, &["app", "Deployment/web", "spec.minReadySeconds"]), ["1 app/web.yaml:6"]);
    assert_eq!(
        history(&folder, &["app", "Deployment/web", "spec.replicas"]),
        ["1 app/web.yaml:6", "null app/p.yaml:3"]
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_deleted_resource_leads_to_its_deletion_and_one_that_never_was_is_refused() {
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n$patch: delete\n";
    let files = [("app/p.yaml", patch), ("app/secret.yaml", SECRET)];
    let folder = app("resources: [web.yaml, secret.yaml]\npatches: [{path: p.yaml}]\n", &files);
    assert_eq!(
        history(&folder, &["app", "Deployment/web", "spec.replicas"]),
        ["1 app/web.yaml:6", "null app/p.yaml:4"]
    );
    folder.krm_patch(&["blame", "app", "Secret/logon"]).refusal(&["the nearest: Secret/login"]);
}

#[test]
#[ignore = "needs kustomize"]
fn no_value_of_a_secret_is_shown_wherever_it_was_copied() {
    let kustomization = "\
resources: [web.yaml, secret.yaml]
secretGenerator: [{name: made, literals: [word=otter]}]
replacements:
- source: {kind: Secret, name: login, fieldPath: stringData.url, options: {delimiter: ':', index: 1}}
  targets: [{select: {name: web}, fieldPaths: [spec.template.spec.containers.0.name]}]
- source: {kind: Deployment, fieldPath: spec.template.spec.containers.0.name}
  targets: [{select: {name: web}, fieldPaths: [spec.template.spec.containers.0.image]}]
vars: [{name: URL, objref: {apiVersion: v1, kind: Secret, name: login}, fieldref: {fieldPath: stringData.url}}]
";
    let folder = app(kustomization, &[("app/secret.yaml", SECRET)]);
    folder.write("app/web.yaml", WEB.replace("--v=1", "'--url=$(URL)'"));
    assert_eq!(folder.run("kustomize", &["build", "app"]).success().matches("otter").count(), 4);
    for arguments in
        ["app", "app --format=json", "app Deployment/web spec", "app Deployment/web spec.template.spec.containers.x"]
    {
        let ran = folder.krm_patch_line(&format!("blame {arguments}"));
        let shown = ran.stdout + &ran.stderr;
        assert!(shown.contains("spec") && !shown.contains("otter") && !shown.contains("b3R0ZXI"), "{shown}");
    }
}

#[test]
#[ignore = "needs kustomize and Helm"]
fn what_a_chart_made_leads_to_the_entry_that_names_it() {
    let folder = app("resources: [web.yaml]\nhelmCharts:\n- name: one\n- name: two\n", &[]);
    for name in ["one", "two"] {
        folder
            .write(&format!("app/charts/{name}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n"));
        folder.write(&format!("app/charts/{name}/values.yaml"), "{}\n");
        let map = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata: {{a: b}}\n");
        folder.write(&format!("app/charts/{name}/templates/map.yaml"), map);
    }
    for (name, line) in [("ConfigMap/one", 3), ("ConfigMap/two", 4)] {
        let found = history(&folder, &["app", name, "data.a", "--", "--enable-helm"]);
        assert_eq!(found, [format!(r#""b" app/kustomization.yaml:{line}"#)]);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_folder_is_built_as_its_only_deployment_or_as_the_one_that_is_named() {
    let flux = |name: &str, replicas: u32| {
        format!(
            "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}}}\nspec:\n  path: ./app\n  \
             sourceRef: {{kind: GitRepository, name: flux-system}}\n  targetNamespace: {name}\n  patches:\n  - target: {{name: web}}\n    \
             patch: |\n      - {{op: add, path: /spec/replicas, value: {replicas}}}\n"
        )
    };
    let folder = app("resources: [web.yaml]\n", &[("clusters/east.yaml", &flux("east", 2))]);
    folder.run("git", &["init", "-q"]).success();
    let replicas = ["app", "Deployment/web", "spec.replicas"];
    assert_eq!(history(&folder, &replicas), ["1 app/web.yaml:6", "2 clusters/east.yaml:11"]);
    assert_eq!(history(&folder, &["app", "Deployment/web", "metadata.namespace"]), [r#""east" clusters/east.yaml:7"#]);

    folder.write("clusters/west.yaml", flux("west", 3));
    assert_eq!(history(&folder, &replicas), ["1 app/web.yaml:6"]);
    assert_eq!(history(&folder, &[&replicas[..], &["--deployment", "west"]].concat())[1], "3 clusters/west.yaml:11");
    folder.krm_patch(&["blame", "app", "--deployment", "north"]).refusal(&["east, west"]);
}
