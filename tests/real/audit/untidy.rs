//! Repositories as people really keep them.

use std::os::unix::fs::symlink;

use super::{APP, CLAIM, COMPONENT, app_patch, audit, indented, overlay, pod_patch, repository};
use crate::support::{BINARY, Ran};

#[test]
#[ignore = "needs kustomize"]
fn what_cannot_be_built_is_one_finding_and_the_rest_is_judged() {
    let folder = repository(&[
        ("broken/kustomization.yaml", "resources: [absent.yaml]\n"),
        ("east/kustomization.yaml", "resources: [../broken]\n"),
        ("west/kustomization.yaml", "resources: [../broken]\n"),
        ("circle/a/kustomization.yaml", "resources: [../b]\n"),
        ("circle/b/kustomization.yaml", "resources: [../a]\n"),
        ("garbled/kustomization.yaml", "resources: [\n"),
        ("on-garbled/kustomization.yaml", "resources: [../garbled]\n"),
        ("spare/kustomization.yaml", COMPONENT),
        ("notes/plain.yaml", "{{ not: yaml"),
    ]);
    overlay(&folder, "prod", &pod_patch(CLAIM));
    let found = audit(&folder, &[]);
    let folders: Vec<_> = found.iter().map(|finding| finding.split_once('/').unwrap().0).collect();
    let errors =
        ["not-built broken", "not-built circle", "not-built garbled", "one-of prod"].map(|it| format!("error {it}"));
    assert_eq!(folders, [&errors[..], &["advice not-judged spare".to_owned()]].concat());
    folder.krm_patch_line("audit east").refusal(&["absent.yaml"]);
    folder.krm_patch_line("audit notes").refusal(&["there is no kustomization in notes"]);
}

#[test]
#[ignore = "needs kustomize"]
fn kustomizes_other_features_give_no_false_finding() {
    let kustomization = "\
Resources: [../base, secret.yaml]
namespace: live
namePrefix: p-
buildMetadata: [originAnnotations, transformerAnnotations, managedByLabel]
configMapGenerator: [{name: settings, literals: [a=1]}]
vars: [{name: HOST, objref: {apiVersion: v1, kind: Service, name: app}}]
replacements:
- source: {kind: Service, fieldPath: metadata.name}
  targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.hostname]}]
patches:
- path: link.yaml
- patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {b: c}}'
- {target: {kind: Service}, patch: '- {op: replace, path: /metadata/name, value: edge}'}
- {target: {name: edge}, patch: '- {op: add, path: /metadata/labels, value: {tier: edge}}'}
- {target: {labelSelector: tier=edge}, patch: '- {op: add, path: /spec/type, value: NodePort}'}
";
    let patch = pod_patch("hostname: ${NAME}\ncontainers: [{name: app, env: [{name: URL, value: $(HOST)/b}]}]");
    let secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: 'ENC[AES256_GCM,data:a]'}, sops: {mac: a}}";
    let folder = repository(&[
        ("prod/Kustomization", kustomization),
        ("prod/patches/app.yaml", &format!("\u{feff}---\n{patch}---\n").replace('\n', "\r\n")),
        ("prod/secret.yaml", &format!("---\n{secret}")),
    ]);
    symlink("patches/app.yaml", folder.path().join("prod/link.yaml")).unwrap();
    symlink("..", folder.path().join("prod/up")).unwrap();
    assert_eq!(audit(&folder, &["--strict=all"]), [""; 0]);
}

fn flux(path: &str, patch: &str) -> String {
    let header = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: app}";
    format!("{header}\nspec:\n  path: {path}\n  patches:\n  - patch: |\n{}", indented(patch, 6))
}

#[test]
#[ignore = "needs kustomize"]
fn the_patches_of_flux_and_argo_cd_are_judged_and_mended() {
    let argo = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: app}}\nspec:\n  source:\n    path: base\n    \
         kustomize:\n      components: [../paused]\n      patches:\n      - patch: |\n{}",
        indented(&app_patch("strategy:\n  type: Recreate"), 10)
    );
    let folder = repository(&[
        ("clusters/argo.yaml", &argo),
        ("clusters/elsewhere.yaml", &flux("./in/another/repository", &pod_patch(CLAIM))),
        ("clusters/flux.yaml", &flux("./base", &pod_patch(CLAIM))),
        ("clusters/plain.yaml", &flux("./plain", &pod_patch(CLAIM))),
        ("plain/deep/app.yaml", APP),
        ("paused/kustomization.yaml", &format!("{COMPONENT}patches: [{{path: patch.yaml}}]\n")),
        ("paused/patch.yaml", &app_patch("paused: true")),
    ]);
    let found =
        ["discriminator clusters/argo.yaml:16", "one-of clusters/flux.yaml:15", "one-of clusters/plain.yaml:15"];
    assert_eq!(audit(&folder, &["--skip", "not-judged"]), found.map(|finding| format!("error {finding}")));

    assert_eq!(audit(&folder, &["--fix"]), ["advice not-judged clusters/elsewhere.yaml:5"]);
    let mended = pod_patch(&format!("{CLAIM}\n  emptyDir: null"));
    assert_eq!(folder.read("clusters/flux.yaml"), flux("./base", &mended));
    assert!(!folder.path().join("plain/kustomization.yaml").exists());
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_builds_where_kustomize_is_not_installed() {
    let folder = repository(&[("broken/kustomization.yaml", "resources: [absent.yaml]\n"), ("bin/.keep", "")]);
    overlay(&folder, "prod", &pod_patch(CLAIM));
    folder.run("sh", &["-c", "ln -s \"$(command -v kubectl)\" bin"]).success();
    let mut command = folder.command(BINARY, &["audit"]);
    Ran::of(command.env("PATH", folder.path().join("bin"))).refusal(&["prod/patch.yaml:8", "[one-of]", "absent.yaml"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_bare_folder_the_root_and_an_application_set_are_judged() {
    let faulty = APP.replace("name: wait, image: wait", "name: wait");
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: app}\nspec:
  generators: [{clusters: {}}]
  template:
    metadata: {name: 'app-{{name}}'}
    spec:
      source:
        path: base
        kustomize:
          patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: soon}'}]\n";
    let source = "sourceRef: {kind: GitRepository, name: flux-system}";
    let without_patches = flux("./bare", "").replace("  patches:\n  - patch: |\n", "");
    let folder = repository(&[
        ("kustomization.yaml", "resources: [base]\n"),
        ("bare/app.yaml", &faulty),
        ("clusters/bare.yaml", &without_patches),
        ("clusters/root.yaml", &flux("./", &pod_patch(CLAIM)).replace("path: ./", source)),
        ("clusters/set.yaml", set),
    ]);
    folder.run("git", &["init", "-q"]).success();
    let found = ["missing-image bare/app.yaml:13", "one-of clusters/root.yaml:15", "wrong-type clusters/set.yaml:12"];
    assert_eq!(audit(&folder, &[]), found.map(|finding| format!("error {finding}")));
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_chart_still_gets_the_layers_namespace() {
    let kustomization = "namespace: shop
helmCharts: [{name: chart, releaseName: one}]
patches: [{target: {name: ap}, patch: '- {op: add, path: /spec/paused, value: true}'}]
patchesJson6902: [{target: {kind: Deployment, name: app}, patch: '- {op: add, path: /spec/paused, value: true}'}]\n";
    let folder = repository(&[
        ("prod/kustomization.yaml", kustomization),
        ("prod/charts/chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n"),
        ("prod/charts/chart/values.yaml", "{}\n"),
        (
            "prod/charts/chart/templates/app.yaml",
            &APP.replace("{name: app}", "{name: app, namespace: {{ .Release.Namespace }} }"),
        ),
    ]);
    assert_eq!(audit(&folder, &["prod", "--", "--enable-helm"]), ["warning no-match prod/kustomization.yaml:3"]);
}
