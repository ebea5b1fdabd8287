//! What is judged, by which schemas, and what is said of the rest.

use serde_json::Value;

use super::{CLAIM, COMPONENT, app_patch, audit, indented, overlay, pod_patch, repository};
use crate::support::Folder;

/// A Flux Kustomization, whose `settings` start on line 6.
fn flux(settings: &str) -> String {
    let header = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: app}";
    format!("{header}\nspec:\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n{}", indented(settings, 2))
}

#[test]
#[ignore = "needs kustomize"]
fn a_file_stands_for_its_users_and_exclude_leaves_some_out() {
    let folder = repository(&[("notes.md", "")]);
    overlay(&folder, "east", &app_patch("replicas: 2"));
    overlay(&folder, "west", &pod_patch(CLAIM));
    assert_eq!(audit(&folder, &["east/patch.yaml", "notes.md"]), [""; 0]);
    assert_eq!(audit(&folder, &["notes.md"]), [""; 0]);
    assert_eq!(audit(&folder, &["base/app.yaml"]), ["error one-of west/patch.yaml:8"]);
    for glob in ["west/**", "./west/", "w*"] {
        assert_eq!(audit(&folder, &["--exclude", glob, "--fix"]), [""; 0], "{glob}");
    }
    let above = format!("**/{}/**", folder.path().file_name().unwrap().display());
    assert_eq!(audit(&folder, &["--exclude", &above]).len(), 1, "the folders above the start are not matched");
    assert_eq!(
        audit(&folder, &["--exclude", &folder.path().canonicalize().unwrap().join("w*").to_string_lossy()]),
        [""; 0]
    );
    assert_eq!(folder.read("west/patch.yaml"), pod_patch(CLAIM));
    folder.krm_patch_line("audit --exclude [a").refusal(&["--exclude"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_shared_entry_is_not_dead_while_one_of_its_users_is_out_of_sight() {
    let entry = "- {target: {kind: Secret}, patch: '- {op: add, path: /immutable, value: true}'}";
    let folder = repository(&[
        ("seal/kustomization.yaml", &format!("{COMPONENT}patches:\n{entry}\n")),
        ("east/kustomization.yaml", "resources: [../base]\ncomponents: [../seal]\n"),
        ("west/kustomization.yaml", "secretGenerator: [{name: a}]\ncomponents: [../seal]\n"),
    ]);
    assert_eq!(audit(&folder, &["--exclude", "west"]), [""; 0]);
    assert_eq!(audit(&folder, &["east/kustomization.yaml"]), [""; 0]);
    folder.write("west/kustomization.yaml", "resources: [absent.yaml]\ncomponents: [../seal]\n");
    assert_eq!(audit(&folder, &[]), ["error not-built west/kustomization.yaml:1"]);
}

#[test]
#[ignore = "needs kustomize"]
fn check_goes_by_the_schemas_and_the_release_that_are_named() {
    let crd = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  names: {kind: Queue, plural: queues}
  versions:
  - name: v1
    schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}";
    let folder = repository(&[
        ("crds/queue.yaml", crd),
        ("queue/kustomization.yaml", "resources: [queue.yaml]\n"),
        ("queue/queue.yaml", "apiVersion: example.com/v1\nkind: Queue\nmetadata: {name: a}\nsize: big\n"),
    ]);
    overlay(&folder, "prod", &pod_patch("schedulingGroup: {podGroupName: a}"));
    assert_eq!(audit(&folder, &[]), [""; 0]);
    let places =
        |arguments| audit(&folder, arguments).iter().map(|it| it.replace("error", "warning")).collect::<Vec<_>>();
    assert_eq!(places(&["--schemas", "crds"]), ["warning wrong-type queue/queue.yaml:4"]);
    assert_eq!(places(&["--kubernetes-version", "1.35"]), ["warning unknown-field prod/patch.yaml:7"]);
}

#[test]
#[ignore = "needs kustomize"]
fn what_is_not_judged_is_counted_even_if_its_advice_is_skipped() {
    let folder = repository(&[("shop.yaml", &flux("path: ./bsae")), ("spare/kustomization.yaml", COMPONENT)]);
    assert_eq!(audit(&folder, &[]), ["advice not-judged shop.yaml:6", "advice not-judged spare/kustomization.yaml:1"]);
    let summary = "Checked 0 patches in 1 kustomization: 0 errors, 0 warnings, 0 advice.
Not judged: 1 of 2 deployments, and 1 part of the repository.\n";
    assert_eq!(folder.krm_patch_line("audit --skip not-judged").stderr, summary);
    let report: Value = serde_json::from_str(&folder.krm_patch_line("audit --format json").stdout).unwrap();
    let counts = ["judgedDeployments", "unjudgedDeployments", "unjudgedParts"].map(|key| &report["summary"][key]);
    assert_eq!(counts, [1, 1, 1]);
}

#[test]
#[ignore = "needs kustomize"]
fn the_form_of_a_post_renderers_patch_is_checked() {
    let entries = [
        "{target: {kind: Job}, patch: '[{op: remove, path: /spec/a}]'}",
        "{target: {kind: Job}, patch: '{kind: Job, metadata: {name: any}, spec: {a: ${A}}}'}",
        "{patch: '[{op: remove, path: /spec/a}]'}",
        "{target: {kind: Job}, patch: '[{op: delete, path: /spec/a}]'}",
        "{target: {kind: Job}, patch: 'spec: {a: b}'}",
        "{target: {kind: Job}, patch: 'spec: [a'}",
        "{target: {name: '*'}, patch: '[]'}",
        "{patch: '{kind: Job, metadata: {name: a}, spec: {$retainKeys: [a]}}'}",
    ];
    let header = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}";
    let listed: String = entries.iter().map(|entry| format!("      - {entry}\n")).collect();
    let release = format!("{header}\nspec:\n  postRenderers:\n  - kustomize:\n      patches:\n{listed}");
    let folder = Folder::with(&[("kustomization.yaml", "resources: [a.yaml]\n"), ("a.yaml", &release)]);
    let mut expected: Vec<_> = (10..=14).map(|line| format!("error invalid-patch a.yaml:{line}")).collect();
    expected.extend(["error leaked-directive a.yaml:15", "advice not-judged a.yaml:5"].map(str::to_owned));
    assert_eq!(audit(&folder, &[]), expected);
}

#[test]
#[ignore = "needs kustomize"]
fn what_flux_does_before_it_builds_gives_no_false_finding() {
    let kustomization = "resources: [../base]
patches: [{path: sealed.yaml}, {path: helper.yaml}]
patchesJson6902:
- target: {kind: Deployment, name: app, namespace: live}
  patch: '- {op: add, path: /spec/paused, value: true}'\n";
    let settings = "path: ./prod\ntargetNamespace: live\ncomponents: [../absent]\nignoreMissingComponents: true";
    let folder = repository(&[
        ("cluster/prod.yaml", &flux(&format!("{settings}\ndecryption: {{provider: sops}}"))),
        ("cluster/loose.yaml", &flux("path: ./loose").replace("name: app", "name: loose")),
        ("loose/account.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}\n"),
        ("loose/values.yaml", "no: resource\n"),
        (".sourceignore", "values.yaml\n"),
        ("prod/kustomization.yaml", kustomization),
        ("prod/sealed.yaml", "kind: ENC[AES256_GCM,data:a]\nsops: {mac: a}\n"),
        ("prod/helper.yaml", &pod_patch("containers: [{name: its-image-is-in-the-sealed-patch}]")),
    ]);
    assert_eq!(audit(&folder, &["--strict"]), ["advice not-judged prod/kustomization.yaml:2"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_that_a_parent_hands_down_is_judged_and_not_rewritten() {
    let inner = format!("patches:\n- patch: |\n{}", indented(&pod_patch(CLAIM), 4));
    let parent = flux(&format!("path: ./apps\npatches:\n- patch: |\n{}", indented(&flux(&inner), 4)));
    let parent = parent.replacen("name: app", "name: root", 1);
    let folder = repository(&[("cluster/root.yaml", &parent), ("apps/app.yaml", &flux("path: ./base"))]);
    let found = audit(&folder, &["--fix"]);
    assert!(matches!(&found[..], [only] if only.starts_with("error one-of")), "{found:?}");
    assert_eq!(folder.read("cluster/root.yaml"), parent);
}

#[test]
#[ignore = "needs kustomize"]
fn what_only_our_own_engine_refuses_is_no_finding() {
    let folder = repository(&[]);
    let base =
        folder.read("base/app.yaml").replace("        image: app\n", "        image: app\n        args: [serve, a]\n");
    folder.write("base/app.yaml", base);
    let operations = "- {op: add, path: /spec/template/spec/tolerations, value: [{operator: Exists}]}
- {op: replace, path: /spec/template/spec/nodeSelector/storag, value: a}\n";
    overlay(&folder, "json", operations);
    folder.write(
        "json/kustomization.yaml",
        "resources: [../base]\npatches: [{path: patch.yaml, target: {kind: Deployment}}]",
    );
    overlay(&folder, "words", &pod_patch("containers: [{name: app, args: [work]}, {name: twin, image: app}]"));
    assert_eq!(audit(&folder, &["--strict=all"]), [""; 0]);
}

#[test]
#[ignore = "needs kustomize"]
fn patches_that_wait_for_flux_bootstrap_are_not_called_dead() {
    let entry = "- {target: {name: helm-controller}, patch: '- {op: add, path: /spec/paused, value: true}'}";
    let folder = Folder::with(&[
        ("flux/kustomization.yaml", &format!("resources: [gotk-components.yaml]\npatches:\n{entry}\n")),
        ("flux/gotk-components.yaml", "# To come.\n"),
    ]);
    assert_eq!(audit(&folder, &[]), ["advice not-judged flux/kustomization.yaml:1"]);
    folder.write("flux/gotk-components.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: flux}}");
    assert_eq!(audit(&folder, &[]), ["warning no-match flux/kustomization.yaml:3"]);
}
