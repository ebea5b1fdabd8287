//! The Flux or Argo CD object as which `blame` builds a folder.

use super::{app, history};

#[test]
#[ignore = "needs kustomize"]
fn a_folder_is_built_as_its_only_deployment_or_as_the_one_that_is_named() {
    let flux = |name: &str, replicas: u32| {
        let patch = format!("patch: |\n      - {{op: add, path: /spec/replicas, value: {replicas}}}\n");
        flux(name, "./app", &format!("  targetNamespace: {name}\n  patches:\n  - target: {{name: web}}\n    {patch}"))
    };
    let folder = app("resources: [web.yaml]\n", &[("clusters/east.yaml", &flux("east", 2))]);
    folder.run("git", &["init", "-q"]).success();
    let replicas = ["app", "Deployment/web", "spec.replicas"];
    assert_eq!(history(&folder, &replicas), ["1 app/web.yaml:6", "2 clusters/east.yaml:11"]);
    assert_eq!(history(&folder, &["app", "Deployment/web", "metadata.namespace"]), [r#""east" clusters/east.yaml:7"#]);

    folder.write("clusters/west.yaml", flux("west", 3));
    assert_eq!(history(&folder, &replicas), ["1 app/web.yaml:6"]);
    assert_eq!(history(&folder, &[&replicas[..], &["--deployment", "west"]].concat())[1], "3 clusters/west.yaml:11");
    folder.krm_patch(&["blame", "app", "--deployment", "north"]).refusal(&["east, west"]);
}

fn flux(name: &str, path: &str, more: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}}}\nspec:\n  path: {path}\n  \
         sourceRef: {{kind: GitRepository, name: flux-system}}\n{more}"
    )
}

#[test]
#[ignore = "needs kustomize"]
fn what_a_parent_does_to_the_object_counts_and_no_other_holder_is_built() {
    let for_children = "  patches:\n  - target: {name: shop}\n    patch: |\n      \
        - {op: add, path: /spec/targetNamespace, value: east}\n";
    let folder = app(
        "resources: [web.yaml]\nimages: [{name: app, newName: mirror/app}]\n",
        &[
            ("cluster/parent.yaml", &flux("parent", "./children", for_children)),
            ("children/shop.yaml", &flux("shop", "./app", "  images:\n  - {name: app, newTag: '2'}\n")),
            ("children/kustomization.yaml", "resources: [shop.yaml]\n"),
            ("unrelated/other.yaml", &flux("other", "./other", "")),
            ("unrelated/kustomization.yaml", "resources: [other.yaml]\n"),
            ("other/kustomization.yaml", "resources: []\n"),
        ],
    );
    folder.run("git", &["init", "-q"]).success();
    assert_eq!(
        history(&folder, &["app", "Deployment/web", "metadata.namespace"]),
        [r#""east" cluster/parent.yaml:10"#]
    );
    let image = ["app", "Deployment/web", "spec.template.spec.containers[0].image"];
    assert_eq!(history(&folder, &image)[1], r#""app:2" children/shop.yaml:8"#);

    // The real kustomize still builds, behind a script that notes each folder.
    let script = r#"mkdir bin && printf '#!/bin/sh\necho "$*" >>%s/built\nexec %s "$@"\n' "$PWD" "$(command -v kustomize)" >bin/kustomize
        chmod +x bin/kustomize && PATH=$PWD/bin:$PATH krm-patch blame app"#;
    folder.run("sh", &["-c", script]).success();
    let built = folder.read("built");
    assert!(built.contains("/children") && !built.contains("/unrelated"), "{built}");
}

#[test]
#[ignore = "needs kustomize"]
fn the_options_of_an_application_lead_to_their_lines() {
    let application = "\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source:
    path: app
    kustomize:
      images: ['app:3']
      replicas: [{name: web, count: 4}]
      labelWithoutSelector: true
      commonLabels: {team: red}
";
    let folder = app("resources: [web.yaml]\n", &[("shop.yaml", application)]);
    folder.run("git", &["init", "-q"]).success();
    for (field, last) in [
        ("spec.template.spec.containers[0].image", r#""app:3" shop.yaml:8"#),
        ("spec.replicas", "4 shop.yaml:9"),
        ("metadata.labels.team", r#""red" shop.yaml:11"#),
    ] {
        assert_eq!(history(&folder, &["app", "Deployment/web", field]).last().unwrap(), last);
    }
}
