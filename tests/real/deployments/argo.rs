//! Argo CD's Applications and ApplicationSets. Argo CD applies its options with `kustomize edit`, so that is the judge.

use super::{COMPONENT, WEB, built_by, checkout, config_map, deployed_names, sorted};
use crate::support::documents;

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
    let cases: [(&str, &str, &str, &[&str]); 5] = [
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
