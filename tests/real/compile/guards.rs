//! What a compiled file does after an edit of its sources, and what its failures say.

use super::projects::{POD, one_layer};
use super::{compile_alike, deployment, stock};
use crate::support::{Folder, config};

const REMEDY: &str = "run-krm-patch-compile";
const FIRST_CONTAINER: &str = "- {op: add, path: /spec/template/spec/containers/0/args/-, value: --locked}";

pub(super) fn edit(folder: &Folder, path: &str, old: &str, new: &str) {
    assert!(folder.read(path).contains(old), "{old} is not in {path}");
    folder.write(path, folder.read(path).replace(old, new));
}

#[track_caller]
pub(super) fn fails_with_the_remedy(folder: &Folder) {
    for (program, command) in [("kustomize", "build"), ("kubectl-1.25", "kustomize")] {
        folder.run(program, &[command, "."]).refusal(&[REMEDY]);
    }
}

pub(super) fn with_patch_file(target: &str, patch: &str) -> Folder {
    let folder =
        one_layer(&deployment("web", POD), &config("Patch", &format!("patches: [{{path: p.yaml, {target}}}]\n")));
    folder.write("p.yaml", patch);
    folder
}

#[test]
#[ignore = "needs kustomize"]
fn a_plain_patch_is_read_from_its_file_and_its_pattern_reaches_a_new_resource() {
    let image = deployment("web", "{containers: [{name: app, image: 'next:2'}]}");
    for (patch, old, new) in [(image.as_str(), "next:2", "next:3"), (FIRST_CONTAINER, "--locked", "--sealed")] {
        let folder = with_patch_file("target: {kind: Deployment}", patch);
        compile_alike(&folder, &["."]);
        assert!(!folder.read("config.compiled.yaml").contains(old));

        edit(&folder, "p.yaml", old, new);
        folder.krm_patch(&["compile", "--check"]).success();
        folder.write("base.yaml", [deployment("web", POD), deployment("worker", POD)].join("---\n"));
        assert_eq!(stock(&folder, ".").matches(new).count(), 2);
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_config_is_guarded_by_its_meaning() {
    let written = config("Args", "edits:\n- {target: {kind: Deployment, name: web}, set: [--v=2]}\n");
    let folder = one_layer(&deployment("web", POD), &written);
    compile_alike(&folder, &["."]);
    let built = stock(&folder, ".");
    folder.write("config.yaml", format!("# Why.\n{}", written.replace("[--v=2]", "['--v=2']")).replace('\n', "\r\n"));
    assert_eq!(stock(&folder, "."), built);

    for edited in [written.replace("v=2", "v=3"), format!("{written}strict: true\n")] {
        folder.write("config.yaml", edited);
        fails_with_the_remedy(&folder);
    }
    folder.write("config.yaml", format!("{written}---\n{}", config("Check", "")));
    assert_ne!(folder.run("kustomize", &["build", "."]).status, Some(0));
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn each_kind_of_guard_names_the_remedy() {
    let patch = deployment(
        "web",
        "{volumes: [{name: data, hostPath: {path: /srv}}], containers: [{name: app, env: [{name: A, value: a}]}]}",
    );
    let second = format!("---\n{}", deployment("worker", POD));
    let changes = [
        ("p.yaml", "/srv", "/opt"),
        ("base.yaml", "name: data", "name: files"),
        ("base.yaml", "name: app", "name: main"),
        ("base.yaml", "image: a", "image: a, env: [{name: A}]"),
        ("base.yaml", "emptyDir: {}}]}}}\n", &format!("emptyDir: {{}}}}]}}}}}}\n{second}")),
    ];
    for (path, old, new) in changes {
        let folder = with_patch_file("target: {kind: Deployment}", &patch);
        folder.krm_patch(&["compile"]).success();
        edit(&folder, path, old, new);
        fails_with_the_remedy(&folder);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_copy_follows_its_source_and_fails_without_it() {
    let containers = "/spec/template/spec/containers";
    let patch = format!("- {{op: copy, from: {containers}/0/args, path: {containers}/0/command}}");
    let folder = with_patch_file("target: {kind: Deployment}", &patch);
    folder.krm_patch(&["compile"]).success();
    edit(&folder, "base.yaml", "--v=1", "--v=2");
    assert_eq!(stock(&folder, ".").matches("--v=2").count(), 2);
    edit(&folder, "base.yaml", ", args: [--v=2]", "");
    folder.run("kustomize", &["build", "."]).refusal(&[REMEDY]);
}

#[test]
#[ignore = "needs kustomize"]
fn what_a_base_gains_is_never_dropped() {
    let canary =
        |spec: &str| format!("apiVersion: example.com/v1\nkind: Canary\nmetadata: {{name: c}}\nspec: {spec}\n");
    let folder = with_patch_file("", &canary("{volumes: [{name: new}]}"));
    folder.write("base.yaml", canary("{size: 1}"));
    folder.krm_patch(&["compile"]).success();
    folder.write("base.yaml", canary("{volumes: [{name: gained}]}"));
    folder.run("kustomize", &["build", "."]).refusal(&[REMEDY]);

    // The target selects nothing yet, so no resource shows which guards it needs.
    let optional = "target: {kind: Canary}, options: {allowNoTargetMatch: true}";
    let folder = with_patch_file(optional, "- {op: add, path: /spec/volumes, value: [{name: new}]}");
    folder.krm_patch(&["compile"]).success();
    folder.write("base.yaml", canary("{volumes: [{name: gained}]}"));
    folder.run("kustomize", &["build", "."]).refusal(&[REMEDY]);

    let folder =
        with_patch_file("target: {kind: Deployment}", "- {op: add, path: /metadata/annotations, value: {a: new}}");
    compile_alike(&folder, &["."]);
    edit(&folder, "base.yaml", "{name: web}", "{name: web, annotations: {b: gained}}");
    assert!(stock(&folder, ".").contains("a: new\n    b: gained"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_rule_that_the_command_line_skips_is_compiled_as_skipped() {
    let folder = with_patch_file("", &deployment("web", "{containers: [{name: app, args: [--trace]}]}"));
    folder.krm_patch(&["compile"]).refusal(&["[list-replaced]"]);
    folder.krm_patch(&["compile", "--skip", "list-replaced"]).success();
    assert!(!stock(&folder, ".").contains("--v=1"));
}

#[test]
#[ignore = "needs kustomize"]
fn an_index_that_has_turned_is_refused_until_it_is_corrected() {
    let current = with_patch_file("target: {kind: Deployment}", FIRST_CONTAINER);
    current.krm_patch(&["compile"]).success();
    for folder in [current, Folder::copy_of("tests/fixtures/compiled-v1-index")] {
        edit(&folder, "base.yaml", "containers: [", "containers: [{name: proxy, image: p, args: [-q]}, ");
        folder.run("kustomize", &["build", "."]).refusal(&["containers/0/name"]);
        super::refusals::refuses(&folder, &["p.yaml:1", "was app", "is now proxy", "[name=app]"]);

        edit(&folder, "p.yaml", "containers/0", "containers/1");
        folder.krm_patch(&["compile"]).success();
        assert!(stock(&folder, ".").contains("- --v=1\n        - --locked"));
    }
}

#[test]
#[ignore = "needs kustomize"]
fn the_sources_of_one_config_are_no_target_of_another() {
    let every = |name: &str, target: &str, patch: &str| {
        config("Patch", &format!("patches: [{{target: {target}, patch: '{patch}'}}]\n")).replace("test", name)
    };
    let folder = Folder::with(&[
        ("kustomization.yaml", "resources: [base.yaml]\ncomponents: [inner]\ntransformers: [config.yaml]\n"),
        ("base.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {a: 'x: 1', b: old}\n"),
        ("config.yaml", &every("outer", "{kind: .*}", "metadata: {labels: {a: b}}")),
        ("inner/kustomization.yaml", super::COMPONENT),
        ("inner/config.yaml", &every("inner", "{kind: ConfigMap}", "[{op: remove, path: /data/b}]")),
    ]);
    compile_alike(&folder, &["."]);
    folder.krm_patch(&["compile", "--undo"]).success();
    assert_eq!(folder.read("inner/kustomization.yaml"), super::COMPONENT);
}

#[test]
#[ignore = "needs kustomize"]
fn a_number_that_a_plugin_would_respell_is_no_reason_to_refuse() {
    let release = "apiVersion: example.com/v1\nkind: Release\nmetadata: {name: r}\nspec: {tag: 1.10}\n";
    let replacements = "replacements:\n- source: {kind: Release, fieldPath: spec.tag}\n  \
        targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.image]}]\n";
    let folder = Folder::with(&[
        ("kustomization.yaml", &format!("resources: [base.yaml]\ncomponents: [inner]\n{replacements}")),
        ("base.yaml", &[deployment("web", POD).as_str(), release].join("---\n")),
        ("inner/kustomization.yaml", super::COMPONENT),
        ("inner/config.yaml", &config("Patch", "patches: [{target: {name: web}, patch: 'spec: {replicas: 3}'}]\n")),
    ]);
    folder.krm_patch(&["compile"]).success();
    assert!(stock(&folder, ".").contains("image: \"1.10\""));
}

#[test]
#[ignore = "needs kustomize and flux"]
fn a_component_that_only_flux_lists_is_compiled_for_that_build() {
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: app, namespace: flux-system}\n\
        spec: {interval: 1m, prune: true, path: ./app, sourceRef: {kind: GitRepository, name: fleet}, components: [../extra]}\n";
    let folder = Folder::with(&[
        ("flux.yaml", flux),
        ("app/kustomization.yaml", "resources: [web.yaml]\n"),
        ("app/web.yaml", &deployment("web", POD)),
        ("extra/kustomization.yaml", super::COMPONENT),
        ("extra/config.yaml", &config("Args", "edits: [{target: {kind: Deployment}, set: [--v=2]}]\n")),
    ]);
    folder.krm_patch(&["compile"]).success();
    let build = ["build", "kustomization", "app", "--path", "app", "--kustomization-file", "flux.yaml", "--dry-run"];
    assert!(folder.run("flux", &build).success().contains("--v=2"));
}
