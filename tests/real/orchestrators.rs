//! The function and its plugins under the real kustomize, kubectl, kpt and Helm.

mod kpt_packages;
mod recipes;

use crate::api_server::ApiServer;
use crate::support::docs::{Block, run_console_blocks, run_tutorial};
use crate::support::{BINARY, Folder, Ran, assert_volume_switched, config, documents};

const AS_EXEC_FUNCTION: &str = "  annotations:\n    config.kubernetes.io/function: 'exec: {path: krm-patch}'\n";
const BUILD_WITH_EXEC: [&str; 3] = ["build", "--enable-alpha-plugins", "--enable-exec"];

fn exec_config(body: &str) -> String {
    config("Patch", &format!("{AS_EXEC_FUNCTION}{body}"))
}

fn volume_example_as_exec_function() -> Folder {
    let folder = Folder::copy_of("examples/volume-kustomize");
    folder.write("storage/config.yaml", exec_config("patches:\n- path: patch.yaml\n"));
    folder
}

#[test]
#[ignore = "needs kustomize, kubectl, kpt and Helm"]
fn the_commands_print_what_the_docs_say() {
    run_console_blocks(Block::needs_real_tools);
}

#[test]
#[ignore = "needs kustomize"]
fn the_tutorial_leads_from_an_empty_folder_to_a_patched_build() {
    run_tutorial();
}

#[test]
#[ignore = "needs kustomize and kube-apiserver"]
fn kustomize_leaves_both_sources_and_the_exec_function_does_not() {
    let folder = volume_example_as_exec_function();
    let patched = folder.run("kustomize", &BUILD_WITH_EXEC).success();
    assert_volume_switched(&patched);
    ApiServer::shared().dry_run(&patched).unwrap();

    folder.write("kustomization.yaml", "resources: [base]\npatches:\n- path: storage/patch.yaml\n");
    let refusal = ApiServer::shared().dry_run(&folder.run("kustomize", &["build"]).success()).unwrap_err();
    assert!(refusal.contains("more than 1 volume type"), "{refusal}");
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_skips_an_exec_function_without_its_flag_but_not_a_missing_plugin() {
    let skipped = volume_example_as_exec_function().run("kustomize", &["build", "--enable-alpha-plugins"]);
    assert!(skipped.stderr.is_empty() && skipped.success().contains("emptyDir"));
    Folder::copy_of("examples/volume-kustomize")
        .run("kustomize", &["build", "--enable-alpha-plugins"])
        .refusal(&["plugin"]);
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn the_installed_plugin_serves_kustomize_and_kubectl() {
    for variable in [None, Some("KUSTOMIZE_PLUGIN_HOME"), Some("XDG_CONFIG_HOME")] {
        let folder = Folder::copy_of("examples/volume-kustomize");
        let run = |program, arguments: &[&str]| {
            let setting = variable.map(|name| (name, folder.path().join("some place")));
            Ran::of(folder.command(program, arguments).envs(setting)).success()
        };
        run("krm-patch", &["install", "kustomize"]);
        assert_eq!(folder.path().join("some place").exists(), variable.is_some());
        assert_volume_switched(&run("kustomize", &["build", "--enable-alpha-plugins"]));
        assert_volume_switched(&run("kubectl", &["kustomize", "--enable-alpha-plugins"]));
    }
}

/// The same patches, by kustomize's `patches:` and by a Component in either of our two forms.
#[test]
#[ignore = "needs kustomize and kube-apiserver"]
fn prefixes_hashes_and_renames_work_as_with_built_in_patches() {
    const PATCHES: &str = r#"patches:
- target: {kind: Deployment, name: queue}
  patch: |
    kind: Deployment
    metadata: {name: queue}
    spec:
      template:
        spec:
          containers:
          - name: queue
            envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}]
- patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: "on"}}'
- target: {kind: Secret}
  patch: '[{"op": "replace", "path": "/metadata/name", "value": "account"}]'
"#;
    const TOP: &str = "resources: [base]\nnamePrefix: prod-\nimages: [{name: queue, newTag: '3'}]\n";
    let folder = Folder::copy_of("examples/volume-kustomize");
    folder.write(
        "base/kustomization.yaml",
        "resources: [deployment.yaml]\nnamePrefix: base-\nconfigMapGenerator: [{name: settings, literals: [mode=slow]}]\n\
         secretGenerator: [{name: login, literals: [user=a]}]\n",
    );
    folder.write("kustomization.yaml", format!("{TOP}{PATCHES}"));
    let built_in = folder.run("kustomize", &["build"]).success();
    assert!(built_in.contains("name: prod-base-settings-") && built_in.contains("name: prod-account-"), "{built_in}");

    folder.write("kustomization.yaml", format!("{TOP}components: [storage]\n"));
    folder.krm_patch(&["install", "kustomize"]).success();
    for config in [exec_config(PATCHES), config("Patch", PATCHES)] {
        folder.write("storage/config.yaml", config);
        assert_eq!(folder.run("kustomize", &BUILD_WITH_EXEC).success(), built_in);
    }
    ApiServer::shared().dry_run(&built_in).unwrap();
}

#[test]
#[ignore = "needs kustomize"]
fn a_generated_name_follows_an_embedded_change_even_when_annotations_are_nulled() {
    let folder = Folder::copy_of("examples/embedded");
    let nulling = "- target: {kind: ConfigMap}\n  patch: 'metadata: {annotations: null}'\n";
    folder.write("config.yaml", folder.read("config.yaml") + nulling);
    folder.krm_patch(&["install", "kustomize"]).success();
    let patched = folder.run("kustomize", &["build", "--enable-alpha-plugins"]).success();

    folder.write("kustomization.yaml", folder.read("kustomization.yaml").replace("transformers:\n- config.yaml\n", ""));
    let name = |build: &str| documents(build)[0]["metadata"]["name"].clone();
    assert_ne!(name(&patched), name(&folder.run("kustomize", &["build"]).success()));
    folder.write("app.yaml", folder.read("app.yaml").replace("level: info", "level: debug"));
    assert_eq!(patched, folder.run("kustomize", &["build"]).success());
}

#[test]
#[ignore = "needs kustomize"]
fn a_refusal_fails_the_build_and_says_why() {
    let folder = volume_example_as_exec_function();
    folder.write("storage/patch.yaml", folder.read("storage/patch.yaml").replace("name: queue\n", "name: qeueu\n"));
    folder.run("kustomize", &BUILD_WITH_EXEC).refusal(&["patch.yaml:1", "qeueu", "Deployment/queue"]);
    folder.write("storage/config.yaml", config("Patch", "patches:\n- path: patch.yaml\n"));
    folder.krm_patch(&["install", "kustomize"]).success();
    folder.run("kustomize", &BUILD_WITH_EXEC).refusal(&["patch.yaml:1", "qeueu"]);
}

#[test]
#[ignore = "needs kpt and kube-apiserver"]
fn kpt_changes_only_the_target_and_a_second_run_nothing() {
    let ways: [&[&str]; 3] = [
        &["fn", "render", "package", "--allow-exec"],
        &["fn", "eval", "package", "--exec", "krm-patch", "--fn-config", "package/config.yaml"],
        &["fn", "eval", "package", "--exec", "krm-patch", "--", "kind=Deployment", "path=patch.yaml"],
    ];
    for arguments in ways {
        let (example, folder) = (Folder::copy_of("examples/volume-kpt"), Folder::with(&[]));
        example.files().iter().for_each(|(path, text)| folder.write(&format!("package/{path}"), text));
        let first = folder.run("kpt", arguments);
        assert!(
            first.stderr.contains("[info]") && first.stderr.contains("patch.yaml (about line 12): added {"),
            "{first:?}"
        );

        let switched = "persistentVolumeClaim:\n          claimName: queue-data";
        for (path, text) in example.files() {
            let expected = if path == "deployment.yaml" { text.replace("emptyDir: {}", switched) } else { text };
            assert_eq!(folder.read(&format!("package/{path}")), expected);
        }
        let after = folder.files();
        folder.run("kpt", arguments).success();
        assert_eq!(folder.files(), after);
        ApiServer::shared().dry_run(&folder.read("package/deployment.yaml")).unwrap();
    }
}

#[test]
#[ignore = "needs kpt"]
fn kpt_refuses_another_configs_patch_file_and_changes_nothing() {
    let folder = Folder::copy_of("examples/volume-kpt");
    folder.write("other.yaml", folder.read("patch.yaml"));
    let before = folder.files();
    folder.run("kpt", &["fn", "render", "--allow-exec"]).refusal(&["deployment.yaml", "other.yaml", ".krmignore"]);
    assert_eq!(folder.files(), before);

    folder.write(".krmignore", "other.yaml\n");
    folder.run("kpt", &["fn", "render", "--allow-exec"]).success();
    assert_volume_switched(&folder.read("deployment.yaml"));
}

#[test]
#[ignore = "needs Helm"]
fn helm_runs_the_plugin_and_its_messages_reach_the_log_and_the_terminal() {
    let folder = Folder::copy_of("examples/volume-helm");
    let run = |program, arguments: &[&str]| {
        let plugins = folder.path().join("helm plugins");
        Ran::of(folder.command(program, arguments).env("HELM_PLUGINS", plugins).env("KRM_PATCH_LOG", "log"))
    };
    run("krm-patch", &["install", "helm"]).success();
    folder.write(
        "annotations.yaml",
        config("Patch", "patches:\n- target: {name: queue}\n  patch: 'metadata: {annotations: null}'\n"),
    );
    let template = [
        "template",
        "queue",
        "chart",
        "--post-renderer",
        "krm-patch",
        "--post-renderer-args",
        "config.yaml",
        "--post-renderer-args",
        "annotations.yaml",
    ];
    let rendered = run("helm", &template).success();
    assert_volume_switched(&rendered);
    assert!(rendered.contains("# Source: queue/templates/deployment.yaml"), "{rendered}");

    folder.write("patch.yaml", folder.read("patch.yaml").replace("name: queue\n", "name: qeueu\n"));
    assert_eq!(run("helm", &template).status, Some(1));
    assert!(folder.read("log").contains("qeueu"));

    let on_terminal = run("script", &["-qec", &format!("helm {}", template.join(" ")), "/dev/null"]);
    assert_eq!(on_terminal.stdout.matches("[no-match]").count(), 1, "{on_terminal:?}");
}

#[test]
#[ignore = "needs kustomize"]
fn a_signal_takes_the_private_copy_that_kustomize_builds_away() {
    for signal in ["-INT", "-TERM"] {
        let (folder, temporary) = (Folder::copy_of("examples/migrate"), Folder::with(&[]));
        // The build waits for this generator, which tells that it has started.
        folder.write("base/wait", format!("#!/bin/sh\ntouch '{}/started'\nsleep 1\n", folder.path().display()));
        folder.run("chmod", &["+x", "base/wait"]).success();
        let function = "annotations: {config.kubernetes.io/function: 'exec: {path: ./wait}'}";
        folder.write("base/wait.yaml", format!("apiVersion: v1\nkind: Wait\nmetadata: {{name: a, {function}}}\n"));
        folder.write("base/kustomization.yaml", folder.read("base/kustomization.yaml") + "generators: [wait.yaml]\n");

        let mut command = std::process::Command::new(BINARY);
        command.args(["migrate", "--dry-run", "prod", "--", "--enable-alpha-plugins", "--enable-exec"]);
        let mut run = command.current_dir(folder.path()).env("TMPDIR", temporary.path()).spawn().unwrap();
        while !folder.path().join("started").exists() {
            assert!(run.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let left = || temporary.path().read_dir().unwrap().count();
        assert_ne!(left(), 0);
        folder.run("kill", &[signal, &run.id().to_string()]).success();
        assert_eq!((run.wait().unwrap().code(), left()), (None, 0));
    }
}
