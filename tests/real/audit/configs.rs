//! krm-patch's own configs, and their compiled files.

use super::{app_patch, audit, config, indented, overlay, pod_patch, repository};
use crate::support::Folder;

const DEAD: &str = "- {target: {name: ap}, patch: '- {op: add, path: /spec/paused, value: true}'";

fn with_config(entries: &str, patch: &str) -> Folder {
    repository(&[
        ("prod/kustomization.yaml", "resources: [../base]\ntransformers: [config.yaml]\n"),
        ("prod/config.yaml", &config(entries)),
        ("prod/patch.yaml", patch),
    ])
}

#[test]
#[ignore = "needs kustomize"]
fn a_dead_entry_is_still_found_after_migrate() {
    let folder = repository(&[]);
    overlay(&folder, "prod", &app_patch("replicas: 2"));
    folder.write("prod/kustomization.yaml", format!("{}{DEAD}}}\n", folder.read("prod/kustomization.yaml")));
    assert_eq!(audit(&folder, &[]), ["warning no-match prod/kustomization.yaml:4"]);

    folder.krm_patch_line("migrate --move prod").success();
    let found = audit(&folder, &[]);
    assert!(
        matches!(&found[..], [only] if only.starts_with("warning no-match prod/krm-patch/config.yaml")),
        "{found:?}"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn each_entry_is_judged_at_its_own_line() {
    let entries = format!(
        "- path: patch.yaml\n{DEAD}, options: {{allowNoTargetMatch: true}}}}\n{DEAD}, options: {{expectMatches: 0}}}}"
    );
    let folder = with_config(&entries, &app_patch("replicas: 1"));
    assert_eq!(audit(&folder, &[]), ["warning no-match prod/config.yaml:6", "advice no-effect prod/config.yaml:5"]);

    folder.write("prod/config.yaml", config(&format!("- path: patch.yaml\n{DEAD}}}")));
    assert_eq!(audit(&folder, &[]), ["error no-match prod/config.yaml:6"], "the config fails the build");
}

#[test]
#[ignore = "needs kustomize"]
fn a_fault_that_an_entry_skips_is_meant() {
    let patch = pod_patch("volumes: [{name: data, $patch: delete}]");
    let folder = with_config("- {path: patch.yaml, options: {skip: [dangling-mount]}}", &patch);
    assert_eq!(audit(&folder, &[]), [""; 0]);
}

#[test]
#[ignore = "needs kustomize"]
fn inline_configs_and_a_folder_of_them_are_judged_in_their_order() {
    let inline = indented(&config("- path: patch.yaml"), 2);
    let folder = repository(&[
        ("prod/kustomization.yaml", &format!("resources: [../base]\ntransformers:\n- configs\n- |\n{inline}")),
        ("prod/configs/kustomization.yaml", "resources: [again.yaml]\n"),
        ("prod/configs/again.yaml", &config("- path: patch.yaml").replace("own", "again")),
        ("prod/patch.yaml", &app_patch("replicas: 2")),
    ]);
    assert_eq!(audit(&folder, &[]), ["advice no-effect prod/configs/again.yaml:5"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_compiled_file_is_judged_by_its_config_and_may_be_stale() {
    let entries = format!("- path: patch.yaml\n{DEAD}, options: {{allowNoTargetMatch: true}}}}");
    let folder = with_config(&entries, &app_patch("replicas: 2"));
    folder.krm_patch_line("compile").success();
    let dead = "warning no-match prod/config.yaml:6";
    assert_eq!(audit(&folder, &[]), [dead]);

    // Stock kustomize applies this edit, and the config would refuse it.
    folder.write("prod/patch.yaml", pod_patch("tolerations: [{key: gpu, operator: Exists}]"));
    assert_eq!(audit(&folder, &[]), ["error list-replaced prod/patch.yaml:7"]);

    folder.write("prod/patch.yaml", app_patch("replicas: 2"));
    folder.write("prod/config.yaml", config("- path: patch.yaml"));
    let found = audit(&folder, &[]);
    assert!(found.iter().any(|it| it.starts_with("warning compiled-file prod/config.compiled.yaml")), "{found:?}");
}
