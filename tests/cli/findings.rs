//! What a message says, what silences it, and what makes it fail a run.

use crate::support::web::{MISSPELT, MOUNT, NEWER, SCALE, WEB, entry, file_config, patch_config};
use crate::support::{BINARY, Folder, Ran, config, documents};

const RUN: &str = "run -c config.yaml web.yaml";

fn with_config(config: &str) -> Folder {
    Folder::with(&[("web.yaml", WEB), ("config.yaml", config)])
}

/// A Deployment with two errors of Check's.
fn faulty(name: &str, skip: &str) -> String {
    let metadata = format!("  name: {name}\n  annotations: {{krm-patch.dev/skip: '{skip}'}}\n");
    WEB.replace("  name: web\n", &metadata).replace("image:", "imag:")
}

#[test]
fn every_message_ends_with_its_rule() {
    let run = |config: &str| with_config(config).krm_patch_line(RUN);
    run("kind: [Patch\n").reports(1, &["error invalid-yaml"]);
    run(&config("Patch", "patchs: []\n")).reports(1, &["error invalid-config"]);
    run(&file_config("absent.yaml")).reports(1, &["error file-access"]);
    run(&patch_config("", SCALE).replace("name: web", "name: wbe")).reports(1, &["error no-match"]);
    run(&patch_config("", NEWER)).reports(0, &["warning unknown-field"]);
    Folder::with(&[]).krm_patch_line("check absent.yaml").reports(1, &["error file-access"]);
}

#[test]
fn a_file_is_named_by_its_path_from_the_working_directory() {
    let folder = Folder::with(&[
        ("web.yaml", WEB),
        ("good/config.yaml", &file_config("patch.yaml")),
        ("good/patch.yaml", "spec:\n  replicas: 3\n"),
        ("bad/config.yaml", &file_config("patch.yaml")),
        ("bad/patch.yaml", "spec:\n  replicas: many\n"),
    ]);
    folder.krm_patch_line("run -c good/config.yaml -c bad/config.yaml web.yaml").refusal(&["error: bad/patch.yaml:2:"]);
    let explained = folder.krm_patch_line("run -c good/config.yaml --explain web.yaml");
    assert!(explained.stderr.starts_with("good/patch.yaml:2:"), "{explained:?}");

    let mut from_below = folder.command(BINARY, &["run", "-c", "../bad/config.yaml", "../web.yaml"]);
    Ran::of(from_below.current_dir(folder.path().join("good"))).refusal(&["error: ../bad/patch.yaml:2:"]);
}

#[test]
fn one_fault_in_two_files_of_one_name_gives_two_messages() {
    let folder = Folder::with(&[("web.yaml", WEB)]);
    for name in ["a", "b"] {
        folder.write(&format!("{name}/config.yaml"), file_config("patch.yaml"));
        folder.write(&format!("{name}/patch.yaml"), "spec:\n  $patch: remove\n");
    }
    let ran = folder.krm_patch_line("run -c a/config.yaml -c b/config.yaml web.yaml");
    ran.reports(1, &["error invalid-directive"; 2]).refusal(&["a/patch.yaml:2:", "b/patch.yaml:2:"]);
}

#[test]
fn strictness_makes_a_warning_an_error_of_the_same_rule() {
    let folder = with_config(&patch_config("", NEWER));
    folder.krm_patch_line(RUN).reports(0, &["warning unknown-field"]);
    for flag in ["--strict", "--strict=all"] {
        let ran = folder.krm_patch_line(&format!("run -c config.yaml {flag} web.yaml"));
        assert_eq!(ran.reports(1, &["error unknown-field"]).stdout, "");
    }
    for setting in ["strict: true", "strict: all"] {
        with_config(&patch_config(setting, NEWER)).krm_patch_line(RUN).reports(1, &["error unknown-field"]);
    }
    with_config(&patch_config("strict: very", SCALE)).krm_patch_line(RUN).reports(1, &["error invalid-config"]);
}

#[test]
fn skip_silences_its_rule_and_no_other() {
    let run = |settings| with_config(&patch_config(settings, MOUNT)).krm_patch_line(RUN);
    assert!(run("strict: true\nskip: [dangling-mount]").reports(0, &[]).stdout.contains("/tmp"));
    run("strict: true\nskip: [unknown-field]").reports(1, &["error dangling-mount"]);
    run("skip: [dangling-mounts]").refusal(&["did you mean dangling-mount? [invalid-config]"]);

    let folder = with_config(&patch_config("", MOUNT));
    folder.krm_patch_line(&format!("{RUN} --strict --skip one-of,dangling-mount")).reports(0, &[]);
    folder.krm_patch_line(&format!("{RUN} --strict --skip one-of")).reports(1, &["error dangling-mount"]);
}

#[test]
fn skip_on_an_entry_leaves_the_other_entries_warnings() {
    let (skipping, plain) = (entry(MISSPELT, "skip: [unknown-field]"), entry(NEWER, ""));
    for entries in [format!("[{skipping}, {plain}]"), format!("[{plain}, {skipping}]")] {
        let ran = with_config(&config("Patch", &format!("patches: {entries}\n"))).krm_patch_line(RUN);
        assert!(ran.stderr.contains("spec.hibernate") && ran.stdout.contains("pasued: true"), "{ran:?}");
        ran.reports(0, &["warning unknown-field"]);
    }
}

#[test]
fn skip_on_an_edit_silences_its_warning() {
    let run = |options: &str| {
        let edits = format!("edits:\n- {{target: {{name: web}}, set: [--V=2], options: {{{options}}}}}\n");
        with_config(&config("Args", &edits)).krm_patch_line(RUN)
    };
    run("").reports(1, &["error flag-spelling"]);
    run("skip: [flag-spelling]").reports(0, &[]);
}

#[test]
fn skip_leaves_the_refusal_of_a_patch_that_cannot_be_applied() {
    let failing_test = "[{op: test, path: /spec/replicas, value: 2}]";
    for (patch, rule) in [(failing_test, "failed-test"), ("spec: {$patch: remove}", "invalid-directive")] {
        let folder = with_config(&patch_config(&format!("skip: [{rule}]"), patch));
        let ran = folder.krm_patch_line(&format!("{RUN} --skip {rule}"));
        assert_eq!(ran.reports(1, &[&format!("error {rule}")]).stdout, "");
    }
}

#[test]
fn the_annotation_excuses_its_resource_from_the_rules_that_it_lists() {
    let check = |resources: &str| Folder::with(&[]).krm_patch_on(resources, &["check", "--strict"]);
    let excused = faulty("web", "missing-image, unknown-field");
    check(&excused).reports(0, &[]);
    check(&faulty("web", "unknown-field")).reports(1, &["error missing-image"]);

    let beside_another = check(&format!("{excused}---\n{}", faulty("api", "one-of")));
    assert_eq!(beside_another.stderr.matches("Deployment/api").count(), 2, "{beside_another:?}");
    assert!(!beside_another.refusal(&["[missing-image]", "[unknown-field]"]).contains("Deployment/web"));
}

#[test]
fn the_annotation_silences_the_check_after_patching_but_no_refusal() {
    let run = |patch: &str, skip: &str| {
        let folder = with_config(&patch_config("strict: true", patch));
        folder.write("web.yaml", faulty("web", skip));
        folder.krm_patch_line(RUN)
    };
    run(MOUNT, "dangling-mount").reports(0, &[]);
    run("spec: {replicas: many}", "wrong-type").reports(0, &[]);
    run(NEWER, "unknown-field").reports(0, &[]);
    run("[{op: test, path: /spec/replicas, value: 2}]", "failed-test").reports(1, &["error failed-test"]);
}

#[test]
fn a_rule_or_format_that_does_not_exist_is_wrong_usage_and_reaches_the_log() {
    for command in ["check --skip", "check --format", "run -c config.yaml --skip"] {
        let folder = with_config(&patch_config("", SCALE));
        let arguments: Vec<_> = command.split(' ').chain(["nope", "web.yaml"]).collect();
        let ran = Ran::of(folder.command(BINARY, &arguments).env("KRM_PATCH_LOG", "log"));
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(2), ""), "{ran:?}");
        assert!(ran.stderr.contains("nope") && folder.read("log").contains("nope"), "{ran:?}");
    }
}

#[test]
fn the_explain_variable_acts_as_the_flag() {
    let folder = with_config(&patch_config("", SCALE));
    let arguments = ["run", "-c", "config.yaml", "web.yaml"];
    let ran = Ran::of(folder.command(BINARY, &arguments).envs([("KRM_PATCH_EXPLAIN", "1"), ("KRM_PATCH_LOG", "log")]));
    assert_eq!(ran.stderr, folder.krm_patch_line(&format!("{RUN} --explain")).stderr);
    assert!(folder.read("log").contains("Deployment/web: spec.replicas: 1 -> 3"), "{}", folder.read("log"));
}

#[test]
fn only_none_in_the_variable_lifts_the_load_restrictor() {
    let outside = file_config("../scale.yaml");
    let folder = Folder::with(&[("web.yaml", WEB), ("scale.yaml", SCALE), ("live/config.yaml", &outside)]);
    let run = |value: &str| {
        let mut command = folder.command(BINARY, &["run", "-c", "live/config.yaml", "web.yaml"]);
        Ran::of(command.env("KRM_PATCH_LOAD_RESTRICTOR", value))
    };
    assert_eq!(documents(&run("none").success())[0]["spec"]["replicas"], 3);
    run("root-only").reports(1, &["error load-restrictor"]);
    run("").reports(1, &["error load-restrictor"]);
    let unknown = run("1");
    assert!(unknown.status != Some(0) && unknown.stdout.is_empty(), "{unknown:?}");

    folder.write("live/config.yaml", outside + "loadRestrictor: none\n");
    run("").refusal(&["unknown key loadRestrictor"]);
}
