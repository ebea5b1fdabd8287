//! Argo CD's Applications and ApplicationSets. Argo CD applies its options with `kustomize edit`, so that is the judge.

use super::{COMPONENT, WEB, built_by, checkout, config_map, deployed_names, sorted};
use crate::support::{Folder, documents};

const REPOSITORY: &str = "repoURL: 'https://example.com/team/fleet.git'";

fn application(name: &str, source: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\nspec:\n  source: {{{REPOSITORY}, {source}}}\n"
    )
}

fn application_set(generator: &str, name: &str, path: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: set}}\nspec:\n  generators: [{generator}]\n  \
         template:\n    metadata: {{name: '{name}'}}\n    spec:\n      source: {{{REPOSITORY}, path: '{path}'}}\n"
    )
}

#[test]
#[ignore = "needs kustomize and git"]
fn each_option_does_what_its_kustomize_edit_does() {
    let patch = r#"[{"op": "add", "path": "/spec/paused", "value": true}]"#;
    let with_patch = format!("patches: [{{target: {{kind: Deployment}}, patch: '{patch}'}}]");
    let cases: [(&str, &[&str]); 12] = [
        ("namePrefix: a-", &["set", "nameprefix", "--", "a-"]),
        ("nameSuffix: -z", &["set", "namesuffix", "--", "-z"]),
        ("namespace: shop", &["set", "namespace", "--", "shop"]),
        ("images: ['shop:3']", &["set", "image", "shop:3"]),
        ("images: ['shop=*:3']", &["set", "image", "shop=*:3"]),
        ("images: ['shop=host:5000/shop@sha256:ab']", &["set", "image", "shop=host:5000/shop@sha256:ab"]),
        ("replicas: [{name: web, count: '3'}]", &["set", "replicas", "web=3"]),
        ("commonLabels: {team: a}", &["add", "label", "team:a"]),
        ("commonLabels: {team: a}, labelWithoutSelector: true", &["add", "label", "--without-selector", "team:a"]),
        ("commonAnnotations: {owner: a}", &["add", "annotation", "owner:a"]),
        ("components: [../extra]", &["add", "component", "../extra"]),
        (&with_patch, &["add", "patch", "--kind", "Deployment", "--patch", patch]),
    ];
    for (options, edit) in cases {
        let folder = checkout(&[
            ("shop.yaml", &application("shop", &format!("path: app, kustomize: {{{options}}}"))),
            (
                "app/kustomization.yaml",
                "resources: [web.yaml]\nimages: [{name: shop, newName: mirror/shop, newTag: '2'}]\n",
            ),
            ("app/web.yaml", WEB),
            ("extra/kustomization.yaml", &format!("{COMPONENT}commonAnnotations: {{extra: here}}\n")),
        ]);
        let ours = built_by("shop", &folder);
        folder
            .command("kustomize", &[&["edit"], edit].concat())
            .current_dir(folder.path().join("app"))
            .assert()
            .success();
        assert_eq!(ours, sorted(documents(&folder.run("kustomize", &["build", "app"]).success())), "{options}");
    }
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_folder_of_manifests_is_deployed_as_its_directory_options_say() {
    let folder = checkout(&[
        ("flat.yaml", &application("flat", "path: app")),
        ("deep.yaml", &application("deep", "path: app, directory: {recurse: true, exclude: 'a.*'}")),
        ("app/a.yaml", &config_map("a")),
        ("app/values.yaml", "replicas: 2\n"),
        ("app/more/b.yaml", &config_map("b")),
    ]);
    assert_eq!(deployed_names(&folder), ["deep: b", "flat: a"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn an_application_set_counts_where_the_repository_decides_its_paths() {
    let directories = "{git: {directories: [{path: 'apps/*'}, {path: apps/b, exclude: true}]}}";
    let matrix = |first: &str, second: &str| format!("{{matrix: {{generators: [{first}, {second}]}}}}");
    let selecting = |selector: &str| format!("{{list: {{elements: [{{app: a}}, {{app: b}}]}}, selector: {selector}}}");
    let stages = matrix("{list: {elements: [{stage: dev}, {stage: prod}]}}", directories);
    let dependent = matrix("{list: {elements: [{app: b}]}}", "{git: {directories: [{path: 'apps/{{app}}'}]}}");
    let on_clusters = matrix("{clusters: {}}", directories);
    let by_label = selecting("{matchLabels: {app: a}}");
    let by_expression = selecting("{matchExpressions: [{key: app, operator: NotIn, values: [a]}]}");
    let with_blanks = "{list: {elements: [{app: a}], template: {metadata: {name: ''}, spec: {source: {path: ''}}}}}";
    let cases: [(&str, &str, &str, &[&str]); 12] = [
        (&stages, "{{stage}}-{{path.basename}}", "{{path}}", &["dev-a: a", "prod-a: a"]),
        (&dependent, "{{app}}", "{{path}}", &["b: b"]),
        (&on_clusters, "{{name}}-{{path.basename}}", "{{path}}", &["set: a"]),
        (&by_label, "{{app}}", "apps/{{app}}", &["a: a"]),
        (&by_expression, "{{app}}", "apps/{{app}}", &["b: b"]),
        (with_blanks, "{{app}}", "apps/{{app}}", &["a: a"]),
        ("{list: {elements: [], elementsYaml: '{{.apps}}'}}, {list: {elements: []}}", "{{app}}", "apps/{{app}}", &[]),
        ("{list: {elements: [{app: a}, {app: b}]}}", "x-{{app}}", "apps/{{app}}", &["x-a: a", "x-b: b"]),
        (directories, "{{path.basename}}", "{{path}}", &["a: a"]),
        (directories, "{{ .path.basename }}", "{{ .path.path }}", &["a: a"]),
        ("{clusters: {}}", "{{name}}", "apps/b", &["set: b"]),
        ("{clusters: {}}", "{{name}}", "apps/{{name}}", &[]),
    ];
    for (generator, name, path, expected) in cases {
        let set = application_set(generator, name, path);
        let folder =
            checkout(&[("set.yaml", &set), ("apps/a/a.yaml", &config_map("a")), ("apps/b/b.yaml", &config_map("b"))]);
        assert_eq!(deployed_names(&folder), expected, "{set}");
        let said = folder.krm_patch_line("diff HEAD").stderr;
        assert_eq!(said.contains("only the cluster has [not-judged]"), expected.is_empty(), "{said}");
    }
}

#[test]
#[ignore = "needs kustomize and git"]
fn elements_from_a_template_are_named_beside_those_that_are_known() {
    let set = application_set("{list: {elements: [{app: a}], elementsYaml: '{{.apps}}'}}", "{{app}}", "apps/{{app}}");
    let folder = checkout(&[("set.yaml", &set), ("apps/a/a.yaml", &config_map("a"))]);
    assert_eq!(deployed_names(&folder), ["a: a"]);
    folder.krm_patch_line("diff HEAD").reports(0, &["advice not-judged"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn jsonnet_beside_the_manifests_is_named() {
    let folder = checkout(&[
        ("shop.yaml", &application("shop", "path: app")),
        ("app/a.yaml", &config_map("a")),
        ("app/b.jsonnet", "[]"),
    ]);
    assert_eq!(deployed_names(&folder), ["shop: a"]);
    folder.commit();
    folder.write("app/b.jsonnet", "import 'b.libsonnet'");
    folder.krm_patch_line("diff HEAD").reports(0, &["advice not-judged"]);

    folder.write("shop.yaml", application("shop", "path: app, directory: {exclude: '*.jsonnet'}"));
    folder.krm_patch_line("diff HEAD").reports(0, &[]);
}

fn with_overrides(for_all: &str) -> Folder {
    checkout(&[
        ("shop.yaml", &application("shop", "path: app, kustomize: {images: ['shop:2'], nameSuffix: -z}")),
        ("app/kustomization.yaml", "resources: [web.yaml]\n"),
        ("app/web.yaml", WEB),
        ("app/.argocd-source.yaml", for_all),
        ("app/.argocd-source-shop.yaml", "kustomize:\n  images:\n  - shop:4\n"),
        ("app/.argocd-source-other.yaml", "kustomize: {images: ['shop:5']}\n"),
    ])
}

#[test]
#[ignore = "needs kustomize and git"]
fn the_folder_s_overrides_win_and_are_blamed() {
    let folder = with_overrides("kustomize:\n  images: ['shop:3']\n  namespace: prod\n");
    let image = "spec.template.spec.containers[name=app].image";
    for (field, line, value) in [
        (image, "app/.argocd-source-shop.yaml:3", "shop:4"),
        ("metadata.namespace", "app/.argocd-source.yaml:3", "prod"),
    ] {
        let history = folder.krm_patch_line(&format!("blame app Deployment/web-z {field}")).success();
        assert_eq!(history.lines().last().unwrap().split_whitespace().collect::<Vec<_>>(), [line, value]);
    }
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_file_of_overrides_is_audited_at_its_own_lines() {
    let audited = |overrides: &str, path: &str| with_overrides(overrides).krm_patch(&["audit", path]).stderr;
    let patch = r#"'[{"op": "add", "path": "/stringData/key", "value": "opensesame"}]'"#;
    let said = audited(
        &format!("kustomize:\n  patches:\n  - {{target: {{kind: Secret}}, patch: {patch}}}\n"),
        "app/.argocd-source.yaml",
    );
    assert!(said.starts_with("warning: app/.argocd-source.yaml:3:") && said.contains("[no-match]"), "{said}");
    assert!(!said.contains("opensesame"), "{said}");

    let said = audited("kustomize: [\n", ".");
    assert!(said.contains("is no YAML map [not-judged]"), "{said}");
    let said = audited("# none yet\n", ".");
    assert!(said.contains("in 1 kustomization: nothing found"), "{said}");
}
