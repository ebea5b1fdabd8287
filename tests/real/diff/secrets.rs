//! No format shows a Secret's value, old or new.

use super::{append, edit, json_changes, shop};
use crate::support::Folder;

/// The values, and their starts in base64.
const SECRETS: [&str; 4] = ["hunter", "aHVudGVy", "walrus", "d2FscnVz"];

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\nstringData:\n  password: hunter2\n";

#[track_caller]
fn assert_withheld(folder: &Folder, fields: &[&str]) {
    for format in ["text", "json", "markdown"] {
        let printed = folder.krm_patch(&["diff", "HEAD", "--format", format]).success();
        assert!(!SECRETS.iter().any(|secret| printed.contains(secret)), "{printed}");
    }
    let found: Vec<_> =
        json_changes(folder, "HEAD").iter().map(|it| it["field"].as_str().unwrap_or("").to_owned()).collect();
    assert_eq!(found, fields);
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_secret_comes_changes_and_goes_without_its_values() {
    let folder = shop();
    folder.write("west/login.yaml", SECRET);
    append(&folder, "west/kustomization.yaml", "- login.yaml\n");
    assert_withheld(&folder, &[""]);
    folder.commit();
    edit(&folder, "west/login.yaml", "hunter2", "walrus");
    assert_withheld(&folder, &["stringData.password"]);
    edit(&folder, "west/kustomization.yaml", "- login.yaml\n", "");
    assert_withheld(&folder, &[""]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn the_later_lines_of_a_value_in_an_env_file_are_not_shown_as_keys() {
    let folder = shop();
    folder.write("west/login.env", "KEY=first\nhunter2\n");
    append(&folder, "west/kustomization.yaml", "secretGenerator: [{name: login, envs: [login.env]}]\n");
    folder.commit();
    edit(&folder, "west/login.env", "hunter2", "walrus==");
    assert_withheld(&folder, &["data"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_copy_of_a_secret_s_value_is_withheld_on_both_sides() {
    let folder = shop();
    let replacement = "replacements:\n- source: {kind: Secret, fieldPath: stringData.password}\n  targets:\n  \
                       - select: {name: web}\n    fieldPaths: [spec.template.spec.containers.0.env.0.value]\n";
    folder.write(
        "west/login.yaml",
        SECRET.replace("login\n", "login\n  annotations: {config.kubernetes.io/local-config: 'true'}\n"),
    );
    append(&folder, "west/kustomization.yaml", &format!("- login.yaml\n{replacement}"));
    folder.commit();
    let copy = ["spec.template.spec.containers[name=app].env[name=A].value"];
    edit(&folder, "west/login.yaml", "hunter2", "walrus");
    assert_withheld(&folder, &copy);
    edit(&folder, "west/kustomization.yaml", replacement, "");
    assert_withheld(&folder, &copy);
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_secret_or_a_patch_for_one_inside_another_resource_is_withheld() {
    let folder = shop();
    let holder = "apiVersion: example.com/v1\nkind: Release\nmetadata: {name: a}\nspec:\n  \
                  object: {kind: Secret, stringData: {a: hunter2}}\n  \
                  patch: {target: {kind: Secret}, patch: '[{op: add, path: /data/a, value: hunter2}]'}\n  \
                  text: \"kind: Secret\\nstringData: {a: hunter2}\"\n";
    folder.write("west/holder.yaml", holder);
    append(&folder, "west/kustomization.yaml", "- holder.yaml\n");
    folder.commit();
    folder.write("west/holder.yaml", holder.replace("hunter2", "walrus"));
    assert_withheld(&folder, &["spec.object.stringData.a", "spec.patch.patch", "spec.text"]);
}
