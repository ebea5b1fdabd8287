//! The sources that the random repositories do not have.

use super::{app, fields, history};
use crate::support::config;
use crate::support::web::WEB;

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {url: 'user:otter'}\n";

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
fn inline_transformers_run_before_those_in_files() {
    let scale = |count: u8| {
        format!(
            "apiVersion: builtin\nkind: ReplicaCountTransformer\nmetadata: {{name: to-{count}}}\n\
        replica: {{name: web, count: {count}}}\nfieldSpecs: [{{path: spec/replicas}}]\n"
        )
    };
    let inline = scale(3).replace('\n', "\n  ");
    let folder = app(
        &format!("resources: [web.yaml]\ntransformers:\n- two.yaml\n- |\n  {inline}"),
        &[("app/two.yaml", &scale(2))],
    );
    let expected = ["1 app/web.yaml:6", "3 app/kustomization.yaml:8", "2 app/two.yaml:4"];
    assert_eq!(history(&folder, &["app", "Deployment/web", "spec.replicas"]), expected);
}

#[test]
#[ignore = "needs kustomize"]
fn an_operation_in_a_json_6902_transformer_has_its_own_line() {
    let transformer = "apiVersion: builtin\nkind: PatchJson6902Transformer\nmetadata: {name: p}\ntarget: {name: web}\n\
        jsonOp: |\n  - {op: add, path: /spec/paused, value: true}\n  - {op: replace, path: /spec/replicas, value: 2}\n";
    let folder = app("resources: [web.yaml]\ntransformers: [t.yaml]\n", &[("app/t.yaml", transformer)]);
    assert_eq!(history(&folder, &["app", "Deployment/web", "spec.replicas"]), ["1 app/web.yaml:6", "2 app/t.yaml:7"]);
}

#[test]
#[ignore = "needs kustomize"]
fn each_patch_of_one_file_has_its_place_in_the_history() {
    let patch = |count: u8| {
        format!("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec: {{replicas: {count}}}\n")
    };
    let folder = app(
        "resources: [web.yaml]\npatches: [{path: p.yaml}]\n",
        &[("app/p.yaml", &[patch(2), patch(3)].join("---\n"))],
    );
    let expected = ["1 app/web.yaml:6", "2 app/p.yaml:4", "3 app/p.yaml:9"];
    assert_eq!(history(&folder, &["app", "Deployment/web", "spec.replicas"]), expected);
}

#[test]
#[ignore = "needs kustomize"]
fn each_key_of_a_kustomization_has_its_place_in_the_history() {
    let kustomization = "resources: [web.yaml]\nnamePrefix: a-\nnameSuffix: -z\ncommonLabels: {team: red}\nlabels:\n- pairs: {team: blue}\n";
    let folder = app(kustomization, &[]);
    let names =
        [r#""web" app/web.yaml:4"#, r#""a-web" app/kustomization.yaml:2"#, r#""a-web-z" app/kustomization.yaml:3"#];
    assert_eq!(history(&folder, &["app", "Deployment/a-web-z", "metadata.name"]), names);
    let teams = [r#""blue" app/kustomization.yaml:6"#, r#""red" app/kustomization.yaml:4"#];
    assert_eq!(history(&folder, &["app", "Deployment/a-web-z", "metadata.labels.team"]), teams);
}

#[test]
#[ignore = "needs kustomize"]
fn a_built_in_generator_leads_to_its_literal() {
    let generator = "apiVersion: builtin\nkind: ConfigMapGenerator\nmetadata: {name: settings}\n\
        options: {disableNameSuffixHash: true}\nliterals:\n- a=1\n- b=2\n";
    let folder = app("generators: [generator.yaml]\n", &[("app/generator.yaml", generator)]);
    assert_eq!(history(&folder, &["app", "ConfigMap/settings", "data.b"]), [r#""2" app/generator.yaml:7"#]);
}

#[test]
#[ignore = "needs kustomize"]
fn namesakes_of_two_groups_lead_to_their_own_lines() {
    let gateway =
        |group: &str| format!("apiVersion: {group}/v1\nkind: Gateway\nmetadata: {{name: web}}\nspec: {{port: 80}}\n");
    let folder = app(
        "resources: [both.yaml]\n",
        &[("app/both.yaml", &[gateway("a.example"), gateway("b.example")].join("---\n"))],
    );
    let ports = fields(&folder, &["app", "Gateway/web", "spec.port"]);
    assert_eq!(ports.iter().map(|port| &port["line"]).collect::<Vec<_>>(), [4, 9]);
}

#[test]
#[ignore = "needs kustomize"]
fn anchors_crlf_a_bom_and_json_keep_their_lines() {
    let map = "\u{feff}apiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: a\r\n  labels: &all\r\n    team: red\r\n\
        data:\r\n  <<: *all\r\n  size:\r\n    small\r\n";
    let patch = "[\n  {\"op\": \"add\", \"path\": \"/metadata/annotations/note\",\n   \"value\": \"hello\"}\n]\n";
    let files = [("app/map.yaml", map), ("app/p.json", patch)];
    let folder = app("resources: [map.yaml]\npatches: [{path: p.json, target: {name: a}}]\n", &files);
    let all = fields(&folder, &["app"]);
    let line_of =
        |name: &str| all.iter().find(|it| it["field"] == name).map(|it| format!("{}:{}", it["file"], it["line"]));
    let lines = ["data.team", "data.size", "metadata.annotations.note"].map(|name| line_of(name).unwrap());
    assert_eq!(lines, [r#""app/map.yaml":6"#, r#""app/map.yaml":10"#, r#""app/p.json":3"#]);
}
