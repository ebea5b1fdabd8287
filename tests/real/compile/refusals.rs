//! What `compile` refuses, leaving every file as it was.

use super::{compile_alike, deployment};
use crate::support::{Folder, config};

const HIDDEN: [&str; 3] = ["walrus-umbrella", "pelican-teapot", "dG9rZW46IGhlcm9u"];

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\n\
    stringData: {password: walrus-umbrella, client.yaml: 'token: pelican-teapot'}\ndata: {agent.yaml: dG9rZW46IGhlcm9u}\n";

#[track_caller]
pub(super) fn refuses(folder: &Folder, words: &[&str]) {
    let before = folder.files();
    let said = folder.krm_patch(&["compile"]).refusal(words);
    assert!(!HIDDEN.iter().any(|value| said.contains(value)), "{said}");
    assert_eq!(folder.files(), before);
}

fn with_secret(entry: &str) -> Folder {
    Folder::with(&[
        ("kustomization.yaml", "resources: [secret.yaml]\ntransformers: [config.yaml]\n"),
        ("secret.yaml", SECRET),
        ("config.yaml", &config("Patch", &format!("patches: [{{target: {{name: login}}, {entry}}}]\n"))),
    ])
}

#[test]
#[ignore = "needs kustomize"]
fn a_secret_s_keys_are_set_and_removed_without_its_values() {
    for entry in [
        "patch: 'stringData: {password: 0123, client.yaml: null}'",
        "patch: '[{op: replace, path: /stringData/password, value: new}, {op: remove, path: /data}]'",
        "patch: '[{op: move, from: /stringData/password, path: /stringData/pass}]'",
        "patch: 'stringData: {$retainKeys: [password], password: new}'",
    ] {
        let folder = with_secret(entry);
        compile_alike(&folder, &["."]);
        let compiled = folder.read("config.compiled.yaml");
        assert!(!HIDDEN.iter().any(|value| compiled.contains(value)), "{compiled}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn an_edit_that_needs_a_secret_s_value_is_refused() {
    for entry in [
        "embedded: /stringData/client.yaml, patch: 'retries: 5'",
        "embedded: /data/agent.yaml, patch: 'retries: 5'",
        "embedded: /stringData/client.yaml, patch: 'absent: null'",
    ] {
        refuses(&with_secret(entry), &["Secret/login", "[not-compilable]"]);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_secret_s_value_that_a_replacement_copied_stays_out_of_the_guards() {
    let kustomization = "resources: [secret.yaml, app.yaml]\ntransformers: [config.yaml]\nreplacements:\n\
        - source: {kind: Secret, fieldPath: stringData.password, options: {delimiter: ':', index: 1}}\n  targets:\n  - select: {kind: Deployment}\n    \
        fieldPaths: [spec.template.spec.containers.0.args.0]\n    options: {delimiter: '=', index: 1}\n";
    let edit = |edit: &str| config("Args", &format!("edits: [{{target: {{name: web}}, {edit}}}]\n"));
    let folder = Folder::with(&[
        ("kustomization.yaml", kustomization),
        ("secret.yaml", &SECRET.replace("walrus-", "clerk:walrus-")),
        ("app.yaml", &deployment("web", "{containers: [{name: app, image: a, args: [--keys=x, --v=1]}]}")),
        ("config.yaml", &edit("set: [--v=2]")),
    ]);
    compile_alike(&folder, &["."]);
    assert!(!folder.read("config.compiled.yaml").contains(HIDDEN[0]));
    folder.write("config.yaml", edit("addItems: [--keys=spare]"));
    refuses(&folder, &["Deployment/web", "Secret"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn text_from_an_ignored_file_or_a_plugin_is_never_quoted() {
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {a.yaml: '{token: pelican-teapot}'}\n";
    let edit = config("Patch", "patches: [{target: {name: c}, embedded: /data/a.yaml, patch: 'level: debug'}]\n");
    let in_git = |base: &str, config: &str, ignored: &str| {
        let folder = super::projects::one_layer(base, config);
        folder.write(".gitignore", ignored);
        folder.run("git", &["init", "--quiet"]).success();
        folder
    };
    refuses(&in_git(settings, &edit, "base.yaml"), &["ConfigMap/c", "not public"]);
    in_git(settings, &edit, "other.yaml").krm_patch(&["compile"]).success();

    let private = in_git(SECRET, &config("Patch", "patches: [{target: {name: login}, path: p.yaml}]\n"), "p.yaml");
    private.write("p.yaml", "stringData: {password: pelican-teapot}");
    refuses(&private, &["git ignores p.yaml"]);
    private.write("p.yaml", "kind: Secret\nmetadata: {name: login}\nstringData: {password: pelican-teapot}");
    private.krm_patch(&["compile"]).success();
    assert!(!private.read("config.compiled.yaml").contains("pelican"));

    let generator = "apiVersion: example.com/v1\nkind: Reveal\nmetadata:\n  name: r\n  annotations:\n    \
        config.kubernetes.io/function: 'exec: {path: ./reveal.sh}'\n";
    let reversed: String = settings.lines().map(|line| line.chars().rev().chain(['\n']).collect::<String>()).collect();
    let folder = Folder::with(&[
        ("kustomization.yaml", "generators: [reveal.yaml]\ntransformers: [config.yaml]\n"),
        ("reveal.yaml", generator),
        ("reveal.sh", "#!/bin/sh\ncat > /dev/null\nrev sealed.txt\n"),
        ("sealed.txt", &reversed),
        ("config.yaml", &edit),
    ]);
    folder.run("chmod", &["+x", "reveal.sh"]).success();
    folder.krm_patch_line("compile -- --enable-alpha-plugins --enable-exec").refusal(&["not public"]);
}

#[test]
#[ignore = "needs kustomize"]
fn what_the_plugin_would_refuse_is_refused_at_its_own_line() {
    let broken = |path: &str, old: &str, new: &str| {
        let folder = Folder::copy_of("examples/compile");
        folder.krm_patch(&["compile"]).success();
        folder.write(path, folder.read(path).replace(old, new));
        folder
    };
    refuses(&broken("base/queue.yaml", "{name: data, m", "{name: date, m"), &["[dangling-mount]"]);
    refuses(
        &broken("durable/claim.yaml", "name: queue", "name: cue"),
        &["durable/claim.yaml:1", "build of queue", "[no-match]"],
    );
    refuses(&broken("prod/tuning.yaml", "addItems", "addItem"), &["prod/tuning.yaml:10", "[invalid-config]"]);
    refuses(&broken("prod/kustomization.yaml", "../base", "../absent"), &["the build of prod fails", "[not-built]"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_result_that_kustomize_s_patches_cannot_give_is_refused() {
    // Its JSON Patch reads each number as a float, and its merge drops the null.
    let base = "apiVersion: example.com/v1\nkind: Boiler\nmetadata: {name: b}\nspec: {serial: 9007199254740993}\n";
    let folder = Folder::with(&[
        ("kustomization.yaml", "resources: [base.yaml]\ntransformers: [config.yaml]\n"),
        ("base.yaml", base),
        (
            "config.yaml",
            &config("Patch", "patches: [{target: {name: b}, patch: '[{op: add, path: /spec/a, value: null}]'}]\n"),
        ),
    ]);
    refuses(&folder, &["spec.serial", "Boiler/b", "[not-compilable]"]);
}
