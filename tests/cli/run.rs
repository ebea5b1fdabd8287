//! `krm-patch run` on streams, files and folders.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Stdio;

use crate::support::{BINARY, Folder, Ran, config, documents};

const WEB: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 1\n";
const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n";
const RUN: [&str; 3] = ["run", "-c", "config.yaml"];

fn scaling(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write("config.yaml", config("Patch", "patches:\n- target: {kind: Deployment}\n  path: patch.yaml\n"));
    folder.write("patch.yaml", "spec:\n  replicas: 2\n");
    folder
}

fn run(folder: &Folder, more: &[&str]) -> Ran {
    folder.krm_patch(&[&RUN, more].concat())
}

fn scaled(text: &str) -> String {
    text.replace("replicas: 1", "replicas: 2").replace("\"replicas\": 1", "\"replicas\": 2")
}

#[test]
fn every_byte_outside_the_changed_field_survives() {
    let stream =
        format!("# Licence\n\n---\n# only a comment\n---\n{SERVICE}\n\n--- # web\n{WEB}...\n---\n- a list\n---\n");
    let list =
        "apiVersion: v1\nkind: List\nitems:\n  - apiVersion: apps/v1\n    kind: Deployment\n    spec: {replicas: 1}\n";
    let json = "{\n\t\"kind\": \"Deployment\",\n\t\"spec\": {\"replicas\": 1}\n}";
    for input in [&stream, &stream.replace('\n', "\r\n"), &format!("\u{feff}{WEB}"), WEB.trim_end(), list, json] {
        assert_eq!(scaling(&[]).krm_patch_on(input, &RUN).success(), scaled(input));
    }
}

#[test]
fn configs_and_patches_as_people_save_them_give_the_same_result() {
    let as_json = |text: &str| format!("{:#}", documents(text)[0]);
    let savings: [&dyn Fn(&str) -> String; 6] = [
        &|text| text.replace('\n', "\r\n"),
        &|text| format!("\u{feff}{text}"),
        &|text| text.trim_end().to_owned(),
        &|text| format!("---\n# 注釈\n---\n{text}---\n"),
        &|text| text.lines().map(|line| format!("    {line}\n")).collect(),
        &as_json,
    ];
    for save in savings {
        let config = config("Patch", "patches:\n- target: {kind: Deployment}\n  path: größe änderung.yaml\n");
        let folder = Folder::with(&[
            ("my configs/c.yaml", &save(&config)),
            ("my configs/größe änderung.yaml", &save("spec:\n  replicas: 2\n")),
        ]);
        assert_eq!(folder.krm_patch_on(WEB, &["run", "-c", "my configs/c.yaml"]).success(), scaled(WEB));
    }
}

#[test]
fn bytes_that_are_not_utf8_are_refused_by_file_name() {
    for file in ["config.yaml", "patch.yaml", "web.yaml"] {
        let folder = scaling(&[("web.yaml", WEB)]);
        folder.write(file, b"\xff\xfea\0");
        run(&folder, &["web.yaml"]).refusal(&[&format!("{file}: it is not UTF-8")]);
    }
}

#[test]
fn a_folder_gives_its_manifests_in_order_without_the_config_and_its_patches() {
    let folder = scaling(&[
        ("b/web.yml", WEB.trim_end()),
        ("a.yaml", SERVICE),
        ("c.json", "\u{feff}{}"),
        (".git/x.yaml", "["),
        ("notes.txt", "["),
    ]);
    let expected = format!("{SERVICE}---\n{}---\n{{}}", scaled(WEB));
    assert_eq!(run(&folder, &[".", "a.yaml"]).success(), expected);
}

#[test]
fn configs_apply_in_order_from_documents_and_files() {
    let append = |word: &str| {
        config(
            "Patch",
            &format!("patches:\n- target: {{kind: A}}\n  patch: '[{{op: add, path: /l/-, value: {word}}}]'\n"),
        )
    };
    let folder = Folder::with(&[("1.yaml", &format!("{}---\n{}", append("a"), append("b"))), ("2.yaml", &append("c"))]);
    let output = folder.krm_patch_on("kind: A\nl: [z]\n", &["run", "-c", "1.yaml", "-c", "2.yaml"]).success();
    assert_eq!(output, "kind: A\nl: [z, a, b, c]\n");
}

#[test]
fn a_patch_may_not_take_a_resources_identity_away() {
    for (path, part) in [("/apiVersion", "apiVersion"), ("/kind", "kind"), ("/metadata", "name")] {
        let entry = format!("patches:\n- target: {{name: web}}\n  patch: '[{{op: remove, path: {path}}}]'\n");
        let folder = Folder::with(&[("c.yaml", &config("Patch", &entry))]);
        folder.krm_patch_on(WEB, &["run", "-c", "c.yaml"]).refusal(&[&format!("Deployment/web without its {part}")]);
    }
}

#[test]
fn in_place_keeps_mode_owner_and_links_and_leaves_other_files_alone() {
    let folder = scaling(&[("real/web.yaml", WEB), ("m/service.yaml", SERVICE)]);
    let (real, link) = (folder.path().join("real/web.yaml"), folder.path().join("m/web.yaml"));
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    // Only root may give a file away. Anyone else keeps it, which must hold just the same.
    drop(std::os::unix::fs::chown(&real, Some(1234), Some(1234)));
    let stat = |path: &str| {
        fs::metadata(folder.path().join(path)).map(|file| (file.mode(), file.uid(), file.gid(), file.ino())).unwrap()
    };
    let (web, service) = (stat("real/web.yaml"), stat("m/service.yaml"));

    assert_eq!(run(&folder, &["--in-place", "m"]).success(), "");
    assert_eq!(folder.read("real/web.yaml"), scaled(WEB));
    assert!(link.is_symlink());
    let replaced = stat("real/web.yaml");
    assert_eq!((replaced.0, replaced.1, replaced.2), (web.0, web.1, web.2));
    assert_ne!(replaced.3, web.3, "the file was written over, not replaced");
    assert_eq!((stat("m/service.yaml"), folder.files().len()), (service, 4));
}

#[test]
fn a_refusal_changes_no_file_and_prints_nothing() {
    let encrypted = WEB.replace("web", "locked") + "sops: {mac: 'ENC[AES256_GCM,data:a,type:str]', version: 3.9.0}\n";
    let folder = scaling(&[("m/a.yaml", WEB), ("m/z.yaml", &encrypted)]);
    folder.write("config.yaml", folder.read("config.yaml") + "strict: true\n");
    let before = folder.files();
    run(&folder, &["--in-place", "m"]).refusal(&["Deployment/locked", "SOPS"]);
    assert_eq!((folder.files(), run(&folder, &["m"]).stdout), (before, String::new()));
}

#[test]
fn a_write_that_fails_or_is_killed_changes_no_file() {
    let large = format!("{}#{}\n", WEB.replace("web", "large"), "x".repeat(100_000));
    for (trap, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        let folder = scaling(&[("m/a.yaml", WEB), ("m/z.yaml", &large)]);
        let before = folder.files();
        let script = format!("{trap} ulimit -c 0; ulimit -f 16; exec krm-patch run -c config.yaml --in-place m");
        assert_eq!(Ran::of(&mut folder.command("sh", &["-c", &script])).status, status);
        let mut after = folder.files();
        after.retain(|(name, _)| status.is_some() || !name.starts_with("m/."));
        assert_eq!(after, before);
    }
}

#[test]
fn diff_exit_code_and_explain_show_what_would_change() {
    let folder = scaling(&[("web.yaml", WEB), ("done.yaml", &scaled(WEB))]);
    let diff = "--- web.yaml\n+++ web.yaml\n@@ -3,4 +3,4 @@\n metadata:\n   name: web\n spec:\n-  replicas: 1\n+  replicas: 2\n";
    assert_eq!(run(&folder, &["--diff", "web.yaml"]).success(), diff);
    let drift = run(&folder, &["--exit-code", "--explain", "web.yaml"]);
    assert_eq!((drift.status, drift.stdout.as_str()), (Some(3), ""));
    assert_eq!(drift.stderr, "patch.yaml:2: Deployment/web: spec.replicas: 1 -> 2 [changed]\n");
    assert_eq!(run(&folder, &["--exit-code", "--diff", "done.yaml"]).success(), "");
    assert_eq!(folder.read("web.yaml"), WEB);
}

#[test]
fn an_inline_patchs_error_is_on_its_line_of_the_config() {
    let patches = "patches:\n- target: {name: web}\n  patch: |\n\n    spec:\n      $patch: drop\n";
    let folder = Folder::with(&[("config.yaml", &config("Patch", patches))]);
    folder.krm_patch_on(WEB, &RUN).refusal(&["config.yaml:10: Deployment/web: spec.$patch"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = scaling(&[]);
    for arguments in [
        &["run"][..],
        &["nonsense"],
        &[&RUN[..], &["--in-place"]].concat(),
        &[&RUN[..], &["-i", "--exit-code", "."]].concat(),
    ] {
        assert_eq!(folder.krm_patch(arguments).status, Some(2), "{arguments:?}");
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = scaling(&[]);
    let mut command = std::process::Command::new(BINARY);
    command.args(RUN).current_dir(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(WEB.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_config_reads_nothing_outside_its_folder_unless_the_command_line_says_so() {
    let folder = Folder::with(&[("outside.yaml", "spec: {replicas: 2}\n"), ("c/keep", "")]);
    let outside = folder.path().join("outside.yaml");
    symlink(&outside, folder.path().join("c/link.yaml")).unwrap();
    symlink(folder.path(), folder.path().join("c/up")).unwrap();
    for path in ["../outside.yaml", outside.to_str().unwrap(), "link.yaml", "up/outside.yaml"] {
        let schemas = format!("schemas: ['{path}']\npatches: []\n");
        for body in [schemas, format!("patches:\n- {{target: {{name: web}}, path: '{path}'}}\n")] {
            folder.write("c/config.yaml", config("Patch", &body));
            folder.krm_patch_on(WEB, &["run", "-c", "c/config.yaml"]).refusal(&[path, "--load-restrictor none"]);
        }
        let lifted = folder.krm_patch_on(WEB, &["run", "-c", "c/config.yaml", "--load-restrictor", "none"]);
        assert_eq!(lifted.success(), scaled(WEB));
    }
}

#[test]
fn the_log_gets_each_runs_messages() {
    let folder = scaling(&[("log", "earlier\n")]);
    let ran = Ran::of(folder.command(BINARY, &RUN).env("KRM_PATCH_LOG", "log").write_stdin(SERVICE));
    assert_eq!(folder.read("log"), format!("earlier\n{}", ran.reports(1, &["error no-match"]).said()));
}

#[test]
fn version_help_and_completions_need_no_input() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.krm_patch(&["--version"]).success(), format!("krm-patch {}\n", env!("CARGO_PKG_VERSION")));
    assert!(folder.krm_patch(&["run", "--help"]).success().contains("Examples:"));
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.krm_patch(&["completions", shell]).success().contains("in-place"));
    }
}

#[test]
fn install_links_each_kind_and_replaces_only_links() {
    let folder = scaling(&[]);
    for _ in 0..2 {
        let said = folder.krm_patch(&["install", "kustomize", "--dir", "plugins"]).success();
        assert!(
            ["KUSTOMIZE_PLUGIN_HOME", "KRM_PATCH_LOG", "strict: true"].iter().all(|words| said.contains(words)),
            "{said}"
        );
    }
    let plugin = folder.path().join("plugins/krm-patch.dev/v1/patch/Patch");
    let ran = Ran::of(folder.command(plugin.to_str().unwrap(), &["config.yaml"]).write_stdin(WEB));
    assert_eq!(ran.success(), scaled(WEB));

    fs::remove_file(&plugin).unwrap();
    fs::write(&plugin, "someone's script").unwrap();
    folder.krm_patch(&["install", "kustomize", "--dir", "plugins"]).refusal(&["is not a link"]);
}

#[test]
fn a_patch_that_ends_in_a_string_without_a_line_break_gets_one_unless_it_follows_kustomize() {
    for (order, expected) in [("keep", "text\n"), ("kustomize", "text")] {
        let body = format!("options: {{order: {order}}}\npatches: [{{target: {{kind: A}}, path: patch.yaml}}]\n");
        let folder = Folder::with(&[("config.yaml", &config("Patch", &body)), ("patch.yaml", "a: |\n  text")]);
        assert_eq!(documents(&folder.krm_patch_on("kind: A\n", &RUN).success())[0]["a"], expected);
    }
}
