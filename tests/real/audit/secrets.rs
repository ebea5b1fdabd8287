//! No finding shows a value of a Secret, by whatever way it could get there.

use super::{app_patch, audit, config, overlay, repository};
use crate::support::Folder;

fn secret(data: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: login}}\nstringData:\n  {data}\n")
}

/// Each value that must stay hidden has the word `otter`.
#[track_caller]
fn assert_hidden(folder: &Folder, findings: &[&str]) {
    assert_eq!(audit(folder, &[]), findings);
    for format in ["text", "sarif"] {
        let ran = folder.krm_patch(&["audit", "--format", format]);
        assert!(!format!("{ran:?}").contains("otter"), "{ran:?}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_for_a_secret_is_not_quoted() {
    let folder = repository(&[("base/app.yaml", &secret("password: otter-1"))]);
    overlay(&folder, "prod", &secret("pasword: otter-2"));
    assert_hidden(&folder, &["advice near-miss prod/patch.yaml:5"]);
}

#[test]
#[ignore = "needs kustomize"]
fn kustomizes_error_is_cut_where_it_quotes_one() {
    let cases = [
        ("resources: [a.yaml]", secret("a: *otter")),
        ("resources: [a.yaml]", secret("a: !!int otter")),
        ("secretGenerator: [{name: a, literals: [a=otter, otter]}]", String::new()),
        ("secretGenerator: [{name: a, literals: [a=otter, a=otter]}]", String::new()),
        ("secretGenerator: [{name: a, envs: [a.yaml]}]", "A=b\notter=\notter=\n".to_owned()),
        ("secretGenerator: [{name: a, files: [a=otter=b]}]", String::new()),
        ("patches: [{path: a.yaml}]", secret("a: [otter")),
    ];
    let folder = Folder::with(&[]);
    let mut expected = Vec::new();
    for (name, (kustomization, file)) in ('a'..).zip(cases) {
        folder.write(&format!("{name}/kustomization.yaml"), kustomization);
        folder.write(&format!("{name}/a.yaml"), file);
        expected.push(format!("error not-built {name}/kustomization.yaml:1"));
    }
    assert_hidden(&folder, &expected.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs kustomize"]
fn the_later_lines_of_an_env_files_value_are_not_shown_as_keys() {
    let folder = Folder::with(&[
        ("a/kustomization.yaml", "secretGenerator:\n- {name: login, envs: [login.env]}\n"),
        ("a/login.env", "TOKEN=\"first\notter+/==\nlast\"\n"),
    ]);
    assert_hidden(&folder, &["error invalid-value a/kustomization.yaml:2"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_field_that_a_replacement_filled_is_not_quoted() {
    let copying = |field: &str| {
        format!(
            "resources: [../base, secret.yaml]
replacements:
- source: {{kind: Secret, fieldPath: stringData.url, options: {{delimiter: '@', index: 0}}}}
  targets: [{{select: {{kind: Deployment}}, fieldPaths: ['spec.template.spec.{field}'], options: {{create: true}}}}]\n"
        )
    };
    let login = secret("url: otter_A@db");
    let local = login.replace("login}", "login, annotations: {config.kubernetes.io/local-config: 'true'}}");
    let entry =
        "- {target: {kind: Deployment}, patch: 'spec: {template: {spec: {tolerations: [{operator: Exists}]}}}'}";
    let folder = repository(&[
        ("a/kustomization.yaml", &copying("dnsPolicy")),
        ("a/secret.yaml", &local),
        ("b/kustomization.yaml", &copying("initContainers.0.name")),
        ("b/secret.yaml", &login),
        ("c/kustomization.yaml", &(copying("tolerations.0.key") + "transformers: [config.yaml]\n")),
        ("c/secret.yaml", &login),
        ("c/config.yaml", &config(entry)),
    ]);
    overlay(&folder, "public", &app_patch("strategy: {type: Sideways}"));
    let found = audit(&folder, &[]);
    assert!(found.iter().any(|it| it.starts_with("error list-replaced c/config.yaml")), "{found:?}");
    assert!(found.iter().filter(|it| it.starts_with("error invalid-value base/")).count() == 2, "{found:?}");
    let ran = folder.krm_patch(&["audit"]);
    assert!(!ran.stderr.contains("otter") && ran.stderr.contains("Sideways"), "{ran:?}");
}

#[test]
#[ignore = "needs kustomize"]
fn a_secret_that_is_only_a_part_of_a_word_is_not_quoted() {
    let kustomization = "resources: [../base, secret.yaml]
replacements:
- source: {kind: Secret, fieldPath: stringData.word}
  targets:
  - select: {kind: Deployment}
    fieldPaths: [spec.template.spec.dnsPolicy]
    options: {delimiter: '=', index: 1}\n";
    let folder = repository(&[("a/kustomization.yaml", kustomization), ("a/secret.yaml", &secret("word: otter"))]);
    let base = folder.read("base/app.yaml").replace("nodeSelector: {storage: fast}", "dnsPolicy: key=value");
    folder.write("base/app.yaml", base);
    assert_hidden(&folder, &["error invalid-value base/app.yaml:11"]);
}
