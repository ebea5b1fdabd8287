//! Which changes there are, and which line each gets.

use super::{SCALE, append, changes, edit, shop};
use crate::support::{Ran, files_in};

#[test]
#[ignore = "needs kustomize and git"]
fn a_change_of_the_base_shows_where_nothing_overrides_it_and_nothing_is_written() {
    let folder = shop();
    edit(&folder, "base/web.yaml", "replicas: 1", "replicas: 2");
    let before = files_in(folder.path());
    assert_eq!(changes(&folder, "HEAD"), ["west changed spec.replicas 1 2 base/web.yaml:6"]);
    assert_eq!(folder.krm_patch_line("diff HEAD --exit-code").status, Some(3));
    assert!(files_in(folder.path()) == before);
}

#[test]
#[ignore = "needs kustomize and git"]
fn comments_line_endings_and_the_order_of_keys_change_nothing() {
    let folder = shop();
    edit(
        &folder,
        "base/web.yaml",
        "apiVersion: apps/v1\nkind: Deployment\n",
        "# the shop\nkind: Deployment\napiVersion: apps/v1\n",
    );
    folder.write("east/scale.yaml", SCALE.replace('\n', "\r\n"));
    assert_eq!(folder.krm_patch_line("diff HEAD --exit-code").success(), "No change in 2 deployments.\n");
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_generated_config_map_is_one_resource_and_its_references_do_not_change() {
    let folder = shop();
    edit(&folder, "base/settings.env", "red", "blue");
    let expected = ["east", "west"].map(|name| format!("{name} changed data.COLOUR red blue base/settings.env:2"));
    assert_eq!(changes(&folder, "HEAD"), expected);
}

#[test]
#[ignore = "needs kustomize and git"]
fn entries_are_known_by_identity_and_flags_by_name() {
    let folder = shop();
    edit(&folder, "base/web.yaml", "        - --v=1\n", "        - --quiet\n        - --v=2\n");
    edit(&folder, "base/web.yaml", "        - name: A\n", "        - name: FIRST\n        - name: A\n");
    let expected = [
        "west added args[--quiet] null --quiet base/web.yaml:13",
        "west changed args[--v] --v=1 --v=2 base/web.yaml:14",
        "west added env[name=FIRST] null {name:FIRST} base/web.yaml:17",
    ];
    assert_eq!(changes(&folder, "HEAD west"), expected);
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_removal_has_the_line_that_removes_it_or_else_the_line_that_it_had() {
    let folder = shop();
    edit(&folder, "base/web.yaml", "        - --port=80\n", "");
    edit(&folder, "east/scale.yaml", "replicas: 5", "replicas: null");
    let expected = [
        "east removed spec.replicas 5 null east/scale.yaml:6",
        "east removed args[--port] --port=80 null base/web.yaml:14 (old)",
    ];
    assert_eq!(changes(&folder, "HEAD east"), expected);
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_resource_comes_and_goes_by_the_line_that_renames_or_deletes_it() {
    let folder = shop();
    append(&folder, "west/kustomization.yaml", "namespace: shop\n");
    edit(&folder, "east/scale.yaml", "spec:\n  replicas: 5", "$patch: delete");
    let mut found = changes(&folder, "HEAD");
    found.retain(|change| change.contains("Deployment"));
    let expected = [
        "east removed Deployment/web east/scale.yaml:5",
        "west removed Deployment/web base/web.yaml:1",
        "west added Deployment/web in shop west/kustomization.yaml:3",
    ];
    assert_eq!(found, expected);
}

#[test]
#[ignore = "needs kustomize and git"]
fn another_version_is_the_same_resource() {
    let folder = shop();
    edit(&folder, "base/web.yaml", "apps/v1", "apps/v2");
    assert_eq!(changes(&folder, "HEAD west"), ["west changed apiVersion apps/v1 apps/v2 base/web.yaml:1"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn an_image_and_a_text_get_the_line_that_was_edited() {
    let folder = shop();
    let generator = "configMapGenerator: [{name: notes, files: [notes.txt]}]\n";
    append(&folder, "west/kustomization.yaml", &format!("images: [{{name: shop, newName: mirror}}]\n{generator}"));
    folder.write("west/notes.txt", "one\ntwo\nthree\n");
    folder.commit();
    edit(&folder, "base/web.yaml", "shop:1", "shop:2");
    edit(&folder, "west/notes.txt", "three", "four");
    let lines: Vec<_> =
        changes(&folder, "HEAD west").iter().map(|it| it.rsplit(' ').next().unwrap().to_owned()).collect();
    assert_eq!(lines, ["west/notes.txt:3", "base/web.yaml:11"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn the_working_tree_is_compared_with_the_merge_base() {
    let folder = shop();
    let git = |line: &str| folder.run("git", &line.split(' ').collect::<Vec<_>>()).success();
    git("checkout -q -b target");
    edit(&folder, "base/settings.env", "red", "green");
    folder.commit();
    git("checkout -q -b topic HEAD~1");
    git("rm -q -r east");
    folder.commit();
    folder.write(
        "north/kustomization.yaml",
        "configMapGenerator:\n- name: new\n  options: {disableNameSuffixHash: true}\n",
    );

    let mut found = changes(&folder, "target");
    found.retain(|change| !change.starts_with("east removed ConfigMap/settings-"));
    assert_eq!(
        found,
        ["north added ConfigMap/new north/kustomization.yaml:2", "east removed Deployment/web base/web.yaml:1"]
    );
}

#[test]
#[ignore = "needs kustomize and git"]
fn only_what_the_change_reaches_is_built() {
    let folder = shop();
    append(&folder, "west/kustomization.yaml", "- absent.yaml\n");
    folder.commit();
    edit(&folder, "east/scale.yaml", "5", "6");
    folder.write("west/README.md", "No build reads this.\n");
    assert_eq!(changes(&folder, "HEAD"), ["east changed spec.replicas 5 6 east/scale.yaml:6"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_change_of_a_flux_object_shows_in_what_it_deploys() {
    let folder = shop();
    let object = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: shop}\nspec:\n  path: ./west\n";
    folder.write("cluster/shop.yaml", object);
    let found = changes(&folder, "HEAD");
    assert!(found.len() == 2 && found.iter().all(|change| change.starts_with("shop added ")), "{found:?}");

    folder.commit();
    append(&folder, "cluster/shop.yaml", "  images:\n  - name: shop\n    newTag: '2'\n");
    assert_eq!(changes(&folder, "HEAD"), ["shop changed image shop:1 shop:2 cluster/shop.yaml:8"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_plugin_reads_the_earlier_version_of_a_file_that_no_config_names() {
    let folder = shop();
    let function = "config.kubernetes.io/function: 'exec: {path: sh, args: [-c, cat made/*]}'";
    folder.write(
        "west/own.yaml",
        format!("apiVersion: example.com/v1\nkind: Own\nmetadata:\n  name: own\n  annotations:\n    {function}\n"),
    );
    folder.write("west/made/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: made}\ndata: {a: old}\n");
    append(&folder, "west/kustomization.yaml", "generators: [own.yaml]\n");
    folder.commit();
    edit(&folder, "west/made/a.yaml", "old", "new");
    let found = changes(&folder, "HEAD -- --enable-alpha-plugins --enable-exec");
    assert_eq!(found, ["west changed data.a old new west/kustomization.yaml:3"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn files_are_named_from_the_working_directory() {
    let folder = shop();
    edit(&folder, "east/scale.yaml", "5", "6");
    let mut command = folder.command("krm-patch", &["diff", "HEAD"]);
    let printed = Ran::of(command.current_dir(folder.path().join("east"))).success();
    assert!(printed.contains("scale.yaml:6   ~ spec.replicas: 5 -> 6") && !printed.contains("east/"), "{printed}");
}
