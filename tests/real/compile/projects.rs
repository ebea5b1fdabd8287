//! Layouts of repositories that compile.

use super::{COMPONENT, compile_alike, deployment, stock};
use crate::support::{Folder, config};

const ONE_LAYER: &str = "resources: [base.yaml]\ntransformers: [config.yaml]\n";
pub(super) const POD: &str =
    "{containers: [{name: app, image: a, args: [--v=1]}], volumes: [{name: data, emptyDir: {}}]}";
const CLAIM: &str = "spec: {template: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: c}}]}}}";

fn patch(target: &str, text: &str) -> String {
    config("Patch", &format!("patches:\n- target: {target}\n  patch: |\n    {text}\n"))
}

pub(super) fn one_layer(base: &str, config: &str) -> Folder {
    Folder::with(&[("kustomization.yaml", ONE_LAYER), ("base.yaml", base), ("config.yaml", config)])
}

/// Two overlays with these resources, and one Component.
fn two_overlays(east: &str, west: &str, config: &str) -> Folder {
    let overlay = "resources: [app.yaml]\ncomponents: [../common]\n";
    Folder::with(&[
        ("common/kustomization.yaml", COMPONENT),
        ("common/config.yaml", config),
        ("east/kustomization.yaml", overlay),
        ("east/app.yaml", east),
        ("west/kustomization.yaml", overlay),
        ("west/app.yaml", west),
    ])
}

#[test]
#[ignore = "needs kustomize"]
fn a_name_is_no_pattern_and_a_twin_in_another_namespace_is_left_alone() {
    let names = ["a.b", "a-b", "a.b, namespace: other", "'system:a+b', namespace: other"];
    let base = names.map(|name| deployment(name, POD)).join("---\n");
    let folder = one_layer(&base, &patch(r"{name: 'a\.b', namespace: default}", CLAIM));
    compile_alike(&folder, &["."]);
    assert_eq!(stock(&folder, ".").matches("claimName").count(), 1);
    compile_alike(&one_layer(&base, &patch("{namespace: other}", CLAIM)), &["."]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_component_serves_each_visit_of_one_build_and_the_copies_of_one_base() {
    let tenant =
        |name: &str| format!("resources: [../base]\nnamePrefix: {name}-\nnamespace: {name}\ncomponents: [../common]\n");
    let folder = Folder::with(&[
        ("base/kustomization.yaml", "resources: [app.yaml]\n"),
        ("base/app.yaml", &deployment("web", POD)),
        ("common/kustomization.yaml", COMPONENT),
        ("common/config.yaml", &patch("{name: web}", CLAIM)),
        ("one/kustomization.yaml", &tenant("one")),
        ("two/kustomization.yaml", &tenant("two")),
        ("all/kustomization.yaml", "resources: [../one, ../two]\ntransformers: [config.yaml]\n"),
        ("all/config.yaml", &config("Args", "edits:\n- {target: {name: two-web}, set: [--v=2]}\n")),
    ]);
    compile_alike(&folder, &["all", "one"]);
    assert_eq!(stock(&folder, "all").matches("--v=2").count(), 1);

    folder.write("two/kustomization.yaml", tenant("second"));
    folder.run("kustomize", &["build", "all"]).refusal(&["nothing selected by", "two-web"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_component_fits_overlays_that_differ_where_it_can() {
    let web = |old: &str, new: &str| deployment("web", &POD.replace(old, new));
    let labelled = |tier: &str| deployment(&format!("web, labels: {{tier: {tier}}}"), POD);
    let set_flag = config("Args", "edits:\n- {target: {name: web}, set: [--v=2], add: [--peer=a]}\n");
    let optional = "options: {allowNoTargetMatch: true}\n";
    let new_variable =
        patch("{name: web}", "spec: {template: {spec: {containers: [{name: app, env: [{name: B, value: b}]}]}}}");
    let pairs = [
        (web("", ""), web("emptyDir: {}", "hostPath: {path: /srv}"), patch("{name: web}", CLAIM)),
        (web("", ""), web("--v=1", "--v=1, --zone=west"), set_flag),
        (web("", ""), deployment("api", POD), patch("{kind: Deployment}", CLAIM)),
        (labelled("front"), labelled("back"), patch("{labelSelector: tier=front}", CLAIM) + optional),
        (
            web("", ""),
            web("image: a", "image: a, env: [{name: A, value: a}]"),
            new_variable + "options: {order: kustomize}\n",
        ),
    ];
    for (east, west, config) in pairs {
        compile_alike(&two_overlays(&east, &west, &config), &["east", "west"]);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_pipeline_s_step_files_a_function_annotation_and_other_transformers_are_followed() {
    let pipeline = "apiVersion: krm-patch.dev/v1\nkind: Pipeline\nmetadata:\n  name: all\n  annotations:\n    \
        config.kubernetes.io/function: 'container: {image: absent}'\nsteps: [{path: steps/storage.yaml}]\n";
    let prefix = "apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: p}\nprefix: p-\nfieldSpecs: [{path: metadata/name}]\n";
    let flags = config("Args", "edits:\n- {target: {name: p-web}, set: [--v=2]}\n");
    let folder = Folder::with(&[
        (
            "kustomization.yaml",
            "resources: [base.yaml]\nbuildMetadata: [transformerAnnotations]\ntransformers: [./in/all.yml]\n",
        ),
        ("base.yaml", &deployment("web", POD)),
        ("in/all.yml", &[pipeline, prefix, &flags].join("---\n")),
        ("steps/storage.yaml", &config("Patch", "patches: [{target: {name: web}, path: deep/claim.yaml}]\n")),
        ("steps/deep/claim.yaml", CLAIM),
    ]);
    folder.krm_patch(&["compile"]).success();
    let built = stock(&folder, ".");
    assert!(["name: p-web", "claimName: c", "--v=2"].iter().all(|text| built.contains(text)), "{built}");
    let compiled = folder.read("in/all.compiled.yml");
    assert!(compiled.contains("# steps/storage.yaml, patches[0] (deep/claim.yaml): Deployment/web\n"), "{compiled}");
    assert!(compiled.contains("# in/all.yml, config 3, edits[0]: Deployment/p-web\n"), "{compiled}");

    std::fs::remove_file(folder.path().join("in/all.compiled.yml")).unwrap();
    folder.krm_patch(&["compile"]).success();
    assert_eq!(folder.read("in/all.compiled.yml"), compiled);
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_file_outside_the_folder_needs_the_restrictor_lifted() {
    let folder = Folder::with(&[
        ("prod/kustomization.yaml", ONE_LAYER),
        ("prod/base.yaml", &deployment("web", POD)),
        ("prod/config.yaml", &config("Patch", "patches: [{target: {name: web}, path: ../claim.yaml}]\n")),
        ("claim.yaml", CLAIM),
    ]);
    folder.krm_patch(&["compile"]).reports(1, &["error load-restrictor"]);
    folder.krm_patch_line("compile --load-restrictor none").success();
    let built = folder.run("kustomize", &["build", "--load-restrictor=LoadRestrictionsNone", "prod"]);
    assert!(built.success().contains("claimName"));
}

#[test]
#[ignore = "needs kustomize"]
fn values_keep_their_types_and_their_last_line_breaks() {
    let base = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {a: plain, z: old}\n---\n\
        apiVersion: example.com/v1\nkind: Boiler\nmetadata: {name: b}\nspec: {size: '1', ceiling: 80, steps: [1]}\n";
    let strings =
        r#"{a: "yes", b: "0400", c: "null", d: "", e: "${X}", f: "<é>\t", "y": "1e3", z: " one\n\ttwo \n\n"}"#;
    let entries = [
        format!("{{target: {{name: c}}, patch: 'data: {strings}'}}"),
        "{target: {name: b}, patch: 'spec: {size: 2}'}".to_owned(),
        "{target: {name: b}, patch: '[{op: replace, path: /spec/ceiling, value: null}, {op: add, path: /spec/steps/-, value: null}]'}".to_owned(),
        r#"{target: {name: b}, patch: '[{op: add, path: /spec/in~1out~0, value: "on\n"}]'}"#.to_owned(),
    ];
    compile_alike(&one_layer(base, &config("Patch", &format!("patches: [{}]\n", entries.join(", ")))), &["."]);
}

#[test]
#[ignore = "needs kustomize"]
fn deletes_and_renames_reach_the_references() {
    let base = [
        deployment("web", "{containers: [{name: app, image: a}], volumes: [{name: v, configMap: {name: old}}]}"),
        deployment("preview", POD),
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: old}\n".to_owned(),
    ];
    let entries = "patches:\n- {target: {name: preview}, patch: '$patch: delete'}\n\
        - {target: {name: old}, options: {allowNameChange: true}, patch: 'metadata: {name: new}'}\n\
        - {target: {name: new}, patch: 'data: {a: b}'}\n";
    let folder = one_layer(&base.join("---\n"), &config("Patch", entries));
    compile_alike(&folder, &["."]);
    assert_eq!(stock(&folder, ".").matches("name: new").count(), 2);
}

#[test]
#[ignore = "needs kustomize"]
fn a_schema_that_changes_kustomize_s_merge_gets_operations() {
    let base = deployment("web", "{containers: [{name: app, image: a}, {name: other, image: b}]}");
    let folder =
        one_layer(&base, &patch("{name: web}", "spec: {template: {spec: {containers: [{name: app, image: c}]}}}"));
    compile_alike(&folder, &["."]);
    assert!(!folder.read("config.compiled.yaml").contains("0/image"));

    folder.krm_patch(&["compile", "--undo"]).success();
    folder.write("schema.json", r#"{"definitions": {}}"#);
    folder.write("kustomization.yaml", format!("{ONE_LAYER}openapi: {{path: schema.json}}\n"));
    compile_alike(&folder, &["."]);
    assert!(folder.read("config.compiled.yaml").contains("0/image"));
}

#[test]
#[ignore = "needs kustomize"]
fn an_embedded_text_fails_the_build_once_the_base_changes_it() {
    let folder = Folder::copy_of("examples/compile");
    folder.krm_patch(&["compile"]).success();
    folder.write("base/queue.conf.yaml", folder.read("base/queue.conf.yaml").replace('4', "16"));
    folder.run("kustomize", &["build", "prod"]).refusal(&["run-krm-patch-compile/queue.conf.yaml"]);
    folder.krm_patch(&["compile"]).success();
    assert!(stock(&folder, "prod").contains("threads: 16"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_config_outside_the_paths_and_an_unused_component_are_warned_of() {
    let folder = Folder::copy_of("examples/compile");
    folder.krm_patch(&["compile", "prod"]).reports(0, &["warning not-compilable"]);
    assert!(folder.read("durable/kustomization.yaml").contains("- config.yaml"));

    folder.write("spare/kustomization.yaml", COMPONENT);
    folder.write("spare/config.yaml", config("Check", ""));
    assert!(
        folder.krm_patch(&["compile"]).reports(0, &["warning not-compilable"]).stderr.contains("spare/config.yaml")
    );
    stock(&folder, "prod");
}

#[test]
#[ignore = "needs kustomize"]
fn overlays_that_no_patch_fits_are_both_named() {
    let settings =
        |text: &str| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: c}}\ndata: {{a.yaml: '{text}'}}\n");
    let edit = config("Patch", "patches: [{target: {name: c}, embedded: /data/a.yaml, patch: 'level: debug'}]\n");
    let folder = two_overlays(&settings("{level: info, site: 1}"), &settings("{level: info, site: 2}"), &edit);
    super::refusals::refuses(&folder, &["common/config.yaml:5", "build of east", "build of west", "[not-compilable]"]);
}
