//! What a compiled file does after an edit of its sources, and what its failures say.

use super::projects::{POD, one_layer};
use super::{compile_alike, deployment, stock};
use crate::support::{Folder, config};

const REMEDY: &str = "run-krm-patch-compile";
const FIRST_CONTAINER: &str = "- {op: add, path: /spec/template/spec/containers/0/args/-, value: --locked}";

fn edit(folder: &Folder, path: &str, old: &str, new: &str) {
    assert!(folder.read(path).contains(old), "{old} is not in {path}");
    folder.write(path, folder.read(path).replace(old, new));
}

#[track_caller]
fn fails_with_the_remedy(folder: &Folder) {
    for (program, command) in [("kustomize", "build"), ("kubectl-1.25", "kustomize")] {
        folder.run(program, &[command, "."]).refusal(&[REMEDY]);
    }
}

fn with_patch_file(target: &str, patch: &str) -> Folder {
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
#[ignore = "needs kustomize and kubectl"]
fn a_variable_that_the_base_comes_to_repeat_fails_the_build_and_compile_then_derives_the_patch() {
    let with = |env: &str| {
        let other = "{name: other, image: b, env: [{name: A, value: own}]}";
        let app = format!("{{name: app, image: a, livenessProbe: {{tcpSocket: {{port: 1}}}}, env: [{env}]}}");
        deployment("web", &format!("{{containers: [{app}, {other}]}}"))
    };
    let set = "env: [{name: A, value: new}, {name: N, value: added}]";
    let entries = [
        ("", format!("{{name: app, {set}}}")),
        ("target: {kind: Deployment},", format!("{{name: app, {set}}}")),
        // A switch of its probe makes this one a restated patch.
        ("", format!("{{name: app, {set}, livenessProbe: {{httpGet: {{port: 1}}}}}}")),
    ];
    for (target, container) in entries {
        let patch = deployment("web", &format!("{{containers: [{container}]}}"));
        let folder = with_patch_file(&format!("{target} options: {{order: kustomize}}"), &patch);
        folder.write("base.yaml", with("{name: A, value: old}"));
        compile_alike(&folder, &["."]);
        assert_eq!(folder.read("config.compiled.yaml").contains("\npath: p.yaml"), !container.contains("Probe"));

        folder.write("base.yaml", with("{name: AA}, {name: A, value: old}, {name: N}, {name: Z}"));
        assert!(stock(&folder, ".").contains("value: new"));
        for repeated in [
            "{name: A, value: old}, {name: N}, {name: N}",
            r#"{name: A, value: "two\n\nparagraphs\n"}, {name: B}, {value: old, name: A}"#,
        ] {
            folder.write("base.yaml", with(repeated));
            fails_with_the_remedy(&folder);
        }
        folder.krm_patch(&["compile"]).success();
        assert!(stock(&folder, ".").contains("value: new"));
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_host_alias_that_the_base_comes_to_repeat_fails_the_build() {
    let alias = |name: &str| format!("{{ip: 10.0.0.1, hostnames: [{name}]}}");
    let patch = deployment("web", &format!("{{hostAliases: [{}]}}", alias("new")));
    let folder = with_patch_file("options: {lists: replace}", &patch);
    folder.write(
        "base.yaml",
        deployment("web", &format!("{{containers: [{{name: a, image: a}}], hostAliases: [{}]}}", alias("old"))),
    );
    compile_alike(&folder, &["."]);
    assert!(folder.read("config.compiled.yaml").contains("\npath: p.yaml"));
    edit(&folder, "base.yaml", &alias("old"), &[alias("old"), alias("more")].join(", "));
    fails_with_the_remedy(&folder);
}

#[test]
#[ignore = "needs kustomize"]
fn check_reports_a_repeat_that_the_patch_does_not_name_and_compile_then_keeps_both() {
    let repeats = [
        "env: [{name: A, value: first}, {name: A, value: last}]",
        "ports: [{name: first, containerPort: 53, protocol: UDP}, {name: last, containerPort: 53}]",
    ];
    for repeat in repeats {
        let folder = with_patch_file("", &deployment("web", "{containers: [{name: app, image: next}]}"));
        folder.krm_patch(&["compile"]).success();
        edit(&folder, "base.yaml", "image: a", &format!("image: a, {repeat}"));
        assert_eq!(folder.krm_patch(&["compile", "--check"]).status, Some(3));
        folder.krm_patch(&["compile"]).success();
        let built = stock(&folder, ".");
        assert!(["first", "last", "image: next"].iter().all(|text| built.contains(text)), "{built}");
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_json_patch_fails_the_build_once_the_base_has_a_rival_of_the_field_that_it_sets() {
    let pod = "{containers: [{name: app, image: a, env: [{name: A, value: old}]}]}";
    let set = |element: &str| {
        format!("- {{op: replace, path: '/spec/template/spec/containers/0/env/{element}/value', value: new}}\n")
    };
    let insert = "- {op: add, path: /spec/template/spec/containers/0/env/0, value: {name: B, value: b}}\n";
    for (patch, is_as_written) in [(set("0"), true), (set("[name=A]"), false), (set("0") + insert, false)] {
        let folder = with_patch_file("target: {kind: Deployment}", &patch);
        folder.write("base.yaml", deployment("web", pod));
        compile_alike(&folder, &["."]);
        assert_eq!(folder.read("config.compiled.yaml").contains("\npath: p.yaml"), is_as_written);
        edit(&folder, "base.yaml", "value: old", "value: older");
        assert!(stock(&folder, ".").contains("value: new"));
        edit(&folder, "base.yaml", "value: older", "valueFrom: {fieldRef: {fieldPath: metadata.name}}");
        fails_with_the_remedy(&folder);
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_json_patch_fails_the_build_once_the_base_has_a_field_that_its_type_rules_out() {
    let folder =
        with_patch_file("target: {kind: Deployment}", "- {op: replace, path: /spec/strategy/type, value: Recreate}");
    edit(&folder, "base.yaml", "template:", "strategy: {type: RollingUpdate}, template:");
    compile_alike(&folder, &["."]);
    edit(&folder, "base.yaml", "type: RollingUpdate", "type: RollingUpdate, rollingUpdate: {maxSurge: 1}");
    fails_with_the_remedy(&folder);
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
