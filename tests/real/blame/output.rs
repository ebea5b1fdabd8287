//! How `blame` looks, and how it ends when it cannot answer.

use super::app;
use crate::support::{BINARY, Ran};

const SCALED: &str = "resources: [web.yaml]\nreplicas: [{name: web, count: 2}]\n";

#[test]
#[ignore = "needs kustomize, and util-linux's script for a terminal"]
fn only_a_terminal_gets_progress_and_colour_with_a_repeated_file_dimmed() {
    let folder = app(SCALED, &[]);
    let before = folder.files();
    let piped = folder.krm_patch(&["blame", "app"]);
    assert!(piped.stdout.starts_with("app: 9 fields in 1 resource, from 2 files.\n"), "{piped:?}");
    assert!(piped.stderr.is_empty() && !piped.stdout.contains('\x1b'), "{piped:?}");

    let mut script =
        folder.command("script", &["--quiet", "--return", "--command", "krm-patch blame app", "/dev/null"]);
    let screen = Ran::of(script.env_remove("NO_COLOR")).success();
    for shown in ["Tracing", "\x1b[36mapp/web.yaml\x1b[0m\x1b[32m:1\x1b", "\x1b[2mapp/web.yaml\x1b[0m\x1b[32m:2\x1b"] {
        assert!(screen.contains(shown), "{shown:?} is not in {screen:?}");
    }
    assert_eq!(folder.files(), before);
}

#[test]
#[ignore = "needs kustomize"]
fn a_closed_pipe_ends_quietly_and_no_text_steers_the_terminal() {
    // More than a pipe holds.
    let keys: String = (0..3000).map(|number| format!("  key-{number}: \"\\e[31m\"\n")).collect();
    let map = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n{keys}");
    let folder = app("resources: [map.yaml]\n", &[("app/map.yaml", &map)]);
    let ran = folder.run("bash", &["-o", "pipefail", "-c", "krm-patch blame app | head -n 6"]).reports(0, &[]);
    assert!(ran.stdout.contains("key-0") && !ran.stdout.contains('\x1b'), "{ran:?}");
}

#[test]
#[ignore = "needs kustomize"]
fn a_list_gives_the_history_of_each_entry_and_of_those_that_it_lost() {
    let patch = "- {op: add, path: /spec/template/spec/containers/0/args/-, value: --audit}\n\
        - {op: remove, path: /spec/template/spec/containers/0/args/0}\n";
    let folder =
        app("resources: [web.yaml]\npatches: [{path: p.yaml, target: {name: web}}]\n", &[("app/p.yaml", patch)]);
    let expected = "\
Deployment/web: spec.template.spec.containers[name=app].args[0]
app/p.yaml:1      --audit

Deployment/web: spec.template.spec.containers[name=app].args[1]
app/web.yaml:14   --v=1
app/p.yaml:2      (removed)
";
    assert_eq!(
        folder.krm_patch_line("blame app Deployment/web spec.template.spec.containers[0].args").success(),
        expected
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_build_that_fails_is_an_error() {
    app("resources: [absent.yaml]\n", &[]).krm_patch(&["blame", "app"]).refusal(&["absent.yaml", "[not-built]"]);
}

#[test]
fn a_folder_that_cannot_be_built_and_a_missing_kustomize_are_named() {
    let folder = app(SCALED, &[("empty/notes.txt", "")]);
    folder.krm_patch(&["blame", "absent"]).refusal(&["absent is not a folder"]);
    folder.krm_patch(&["blame", "empty"]).refusal(&["empty has none of kustomization.yaml"]);
    let mut without_tools = folder.command(BINARY, &["blame", "app"]);
    Ran::of(without_tools.env("PATH", "")).refusal(&["kustomize is not on PATH"]);
}
