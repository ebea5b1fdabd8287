//! `audit --since`: only what a change brings, and the patches that it turns.

use std::os::unix::fs::PermissionsExt;

use super::{CLAIM, COMPONENT, app_patch, audit, config, indented, overlay, pod_patch, repository};
use crate::support::{BINARY, Folder, Ran};

const SINCE: [&str; 2] = ["--since", "HEAD"];

fn edit(folder: &Folder, path: &str, old: &str, new: &str) {
    let text = folder.read(path);
    assert!(text.contains(old), "{path} lacks {old}");
    folder.write(path, text.replacen(old, new, 1));
}

fn json_overlay(folder: &Folder, name: &str, operation: &str) {
    let entry = format!("- target: {{kind: Deployment}}\n  patch: |\n    - {operation}\n");
    folder.write(&format!("{name}/kustomization.yaml"), format!("resources: [../base]\npatches:\n{entry}"));
}

#[test]
#[ignore = "needs kustomize"]
fn an_old_finding_is_left_out_wherever_it_moves_and_a_copy_is_new() {
    let folder = repository(&[]);
    ["east", "west"].iter().for_each(|name| overlay(&folder, name, &pod_patch(CLAIM)));
    folder.commit();
    folder.write("east/patch.yaml", format!("# The east.\n{}", pod_patch(CLAIM)));
    folder.run("mv", &["west", "far-west"]).success();
    assert_eq!(audit(&folder, &SINCE), [""; 0]);

    overlay(&folder, "north", &pod_patch(&CLAIM.replace("- name: data", "- name: data # new")));
    assert_eq!(audit(&folder, &SINCE), ["error one-of north/patch.yaml:8"]);
}

#[test]
#[ignore = "needs kustomize"]
fn only_what_the_change_reaches_is_built() {
    let folder = repository(&[]);
    ["east", "west"].iter().for_each(|name| overlay(&folder, name, &app_patch("replicas: 2")));
    folder.write("bin/kustomize", "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nPATH=${PATH#*:} exec kustomize \"$@\"\n");
    std::fs::set_permissions(folder.path().join("bin/kustomize"), PermissionsExt::from_mode(0o755)).unwrap();
    folder.commit();
    folder.write("east/patch.yaml", pod_patch(CLAIM));

    let path = format!("{}:{}", folder.path().join("bin").display(), std::env::var("PATH").unwrap());
    let mut command = folder.command(BINARY, &["audit", "--since", "HEAD"]);
    Ran::of(command.env("PATH", path)).refusal(&["east/patch.yaml:8", "Checked 1 patch in 2 kustomizations"]);
    assert!(folder.read("bin/kustomize.log").lines().all(|line| line.ends_with("/east")));
}

#[test]
#[ignore = "needs kustomize"]
fn a_new_user_of_a_shared_file_makes_nothing_in_it_new() {
    let entry = "- {target: {name: big-app}, patch: '- {op: add, path: /metadata/labels, value: {a: b}}'}";
    let folder = repository(&[
        ("scale/kustomization.yaml", &format!("{COMPONENT}patches:\n{entry}\n")),
        ("big/kustomization.yaml", "resources: [../faulty]\nnamePrefix: big-\n"),
        ("large/kustomization.yaml", "resources: [../big]\ncomponents: [../scale]\n"),
    ]);
    overlay(&folder, "faulty", &pod_patch(CLAIM));
    folder.commit();
    folder.write("small/kustomization.yaml", "resources: [../faulty]\ncomponents: [../scale]\n");
    assert_eq!(audit(&folder, &SINCE), [""; 0]);

    edit(&folder, "big/kustomization.yaml", "big-", "huge-");
    assert_eq!(audit(&folder, &SINCE), ["warning no-match scale/kustomization.yaml:4"]);

    edit(&folder, "big/kustomization.yaml", "huge-", "big-");
    folder.commit();
    edit(&folder, "large/kustomization.yaml", "components: [../scale]", "");
    assert_eq!(audit(&folder, &SINCE), ["warning no-match scale/kustomization.yaml:4"], "only `large` needed it");
}

#[test]
#[ignore = "needs kustomize"]
fn an_index_that_reaches_another_element_has_drifted() {
    let folder = repository(&[]);
    let container = "/spec/template/spec/containers/0";
    json_overlay(&folder, "turned", &format!("{{op: add, path: {container}/args, value: [--audit]}}"));
    json_overlay(&folder, "edited", &format!("{{op: add, path: {container}/tty, value: true}}"));
    json_overlay(&folder, "steady", "{op: replace, path: /spec/template/spec/initContainers/0/image, value: b}");
    let entry =
        format!("- target: {{kind: Deployment}}\n  patch: |\n    - {{op: add, path: {container}/tty, value: true}}");
    folder.write("own/kustomization.yaml", "resources: [../base]\ntransformers: [config.yaml]\n");
    folder.write("own/config.yaml", config(&entry));
    folder.commit();

    edit(&folder, "base/app.yaml", "      containers:\n", "      containers:\n      - {name: proxy, image: proxy}\n");
    edit(&folder, "base/app.yaml", "image: wait}", "image: wait:2}");
    edit(&folder, "edited/kustomization.yaml", "/0/", "/1/");
    let found = ["warning patch-drift own/config.yaml:7", "warning patch-drift turned/kustomization.yaml:5"];
    assert_eq!(audit(&folder, &SINCE), found);
    folder.krm_patch_line("audit --since HEAD --strict turned").refusal(&["now reaches proxy", "the index to 1"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_replaced_list_has_drifted_if_it_drops_what_the_base_gained() {
    let folder = repository(&[]);
    edit(&folder, "base/app.yaml", "        image: app\n", "        image: app\n        args: [--v=1]\n");
    let args =
        |words: &str| pod_patch(&format!("containers:\n- name: app\n{}", indented(&format!("args: {words}"), 2)));
    overlay(&folder, "drops", &args("[--v=2]"));
    overlay(&folder, "has-it", &args("[--v=2, --safe=false]"));
    overlay(&folder, "merges", &pod_patch("containers: [{name: app, env: [{name: A, value: b}]}]"));
    overlay(&folder, "silenced", &args("[--v=2] # krm-patch: skip patch-drift"));
    json_overlay(&folder, "whole", "{op: replace, path: /spec/template/spec/containers/0/args, value: [--v=2]}");
    folder.commit();

    edit(&folder, "base/app.yaml", "--v=1", "--v=3");
    assert_eq!(audit(&folder, &SINCE), [""; 0]);
    edit(&folder, "base/app.yaml", "--v=3", "--v=3, --safe=true");
    edit(&folder, "base/app.yaml", "env: [", "env: [{name: NEW, value: a}, ");
    let found = ["warning patch-drift drops/patch.yaml:9", "warning patch-drift whole/kustomization.yaml:5"];
    assert_eq!(audit(&folder, &["--since", "HEAD", "--skip", "list-replaced"]), found);
}
