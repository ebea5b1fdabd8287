//! What a build may not do to the user's machine.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{WEB, checkout};
use crate::support::{Folder, Ran, config, files_in};

const KUSTOMIZATION: &str = "resources: [web.yaml]\ntransformers: [plugin.yaml]\n";

/// A program that leaves a file when it runs, and hands its input back.
fn write_witness(folder: &Folder, path: &str) {
    folder.write(path, format!("#!/bin/sh\ntouch '{}/../ran'\ncat\n", folder.path().display()));
    fs::set_permissions(folder.path().join(path), Permissions::from_mode(0o755)).unwrap();
}

fn function(runtime: &str) -> String {
    format!(
        "apiVersion: example.com/v1\nkind: Own\nmetadata:\n  name: own\n  annotations:\n    config.kubernetes.io/function: '{runtime}'\n"
    )
}

fn as_git_url(folder: &Folder) -> String {
    format!("file://{}", folder.path().display())
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_remote_base_leaves_the_repository_of_a_hook_alone() {
    let remote = Folder::with(&[("kustomization.yaml", "resources: [web.yaml]\n"), ("web.yaml", WEB)]);
    remote.commit();
    let folder = checkout(&[("kustomization.yaml", &format!("resources: ['{}']\n", as_git_url(&remote)))]);
    let (git, before) = (folder.path().join(".git"), files_in(folder.path()));
    for arguments in [&["audit"][..], &["diff", "HEAD"]] {
        let mut command = folder.command("krm-patch", arguments);
        Ran::of(command.env("GIT_DIR", &git).env("GIT_INDEX_FILE", git.join("index"))).success();
        assert!(files_in(folder.path()) == before, "{arguments:?} changed the repository");
    }
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_repository_s_own_plugin_runs_only_when_asked_for() {
    let folder = checkout(&[
        ("kustomization.yaml", KUSTOMIZATION),
        ("web.yaml", WEB),
        ("plugin.yaml", &function("exec: {path: ./own}")),
    ]);
    write_witness(&folder, "own");
    for command in ["audit", "diff HEAD", "diff HEAD -- --enable-exec"] {
        folder.krm_patch_line(command).refusal(&["plugin.yaml:1", "`-- --enable-alpha-plugins`", "[not-built]"]);
    }
    assert!(!folder.path().join("../ran").exists());
    folder.krm_patch_line("diff HEAD -- --enable-alpha-plugins --enable-exec").success();
    assert!(folder.path().join("../ran").exists());
}

#[test]
#[ignore = "needs kustomize and git"]
fn no_container_is_started_unasked_even_by_a_remote_base() {
    let plugin = function("container: {image: localhost/absent}");
    let files = [("kustomization.yaml", KUSTOMIZATION), ("web.yaml", WEB), ("plugin.yaml", &plugin)];
    let remote = Folder::with(&files);
    remote.commit();
    for folder in
        [checkout(&files), checkout(&[("kustomization.yaml", &format!("resources: ['{}']\n", as_git_url(&remote)))])]
    {
        write_witness(&folder, "../bin/docker");
        let path = format!("{}/../bin:{}", folder.path().display(), std::env::var("PATH").unwrap());
        let mut command = folder.command(crate::support::BINARY, &["audit"]);
        Ran::of(command.env("PATH", path)).refusal(&["`-- --enable-alpha-plugins`", "[not-built]"]);
        assert!(!folder.path().join("../ran").exists());
    }
}

#[test]
#[ignore = "needs kustomize and git"]
fn our_own_configs_run_here_whatever_they_name_to_run_them() {
    for runtime in ["container: {image: localhost/absent}", "exec: {path: ./own}"] {
        let annotations = format!("  annotations:\n    config.kubernetes.io/function: '{runtime}'\n");
        let plugin = config("Args", &format!("{annotations}edits: [{{target: {{name: web}}, set: [--v=2]}}]\n"));
        let folder = checkout(&[("kustomization.yaml", KUSTOMIZATION), ("web.yaml", WEB), ("plugin.yaml", &plugin)]);
        write_witness(&folder, "own");
        assert!(folder.krm_patch_line("diff HEAD").success().contains("--v=2"));
        assert!(!folder.path().join("../ran").exists());
    }
}
