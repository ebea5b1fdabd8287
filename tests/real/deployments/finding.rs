//! Which deployments a repository has, and what is named as not judged.

use super::{COMPONENT, WEB, built_by, checkout, config_map, deployed_names, flux_kustomization};

#[test]
#[ignore = "needs kustomize and git"]
fn objects_are_read_as_overlays_and_parents_leave_them() {
    let set = |field: &str, value: &str| {
        let operation = format!(r#"[{{"op": "add", "path": "/spec/{field}", "value": "{value}"}}]"#);
        format!("patches:\n- target: {{kind: Kustomization}}\n  patch: '{operation}'\n")
    };
    let folder = checkout(&[
        (
            "cluster/root.yaml",
            &flux_kustomization("root", &format!("path: ./tenants/prod\n{}", set("namePrefix", "root-"))),
        ),
        ("tenants/base/kustomization.yaml", "resources: [shop.yaml]\n"),
        ("tenants/base/shop.yaml", &flux_kustomization("shop", "path: ./placeholder")),
        ("tenants/prod/kustomization.yaml", &format!("resources: [../base]\n{}", set("path", "./app"))),
        ("app/web.yaml", WEB),
    ]);
    assert_eq!(deployed_names(&folder), ["root: shop", "shop: root-web"]);
    assert_eq!(folder.krm_patch_line("diff HEAD").stderr, "");
}

#[test]
#[ignore = "needs kustomize and git"]
fn an_object_that_deploys_its_own_folder_counts_once() {
    let folder =
        checkout(&[("cluster/sync.yaml", &flux_kustomization("sync", "path: ./cluster")), ("cluster/web.yaml", WEB)]);
    assert_eq!(deployed_names(&folder), ["sync: sync", "sync: web"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn objects_of_one_name_are_told_apart_and_found_from_a_folder_below_the_root() {
    let folder = checkout(&[
        ("clusters/east/apps.yaml", &flux_kustomization("apps", "path: ./apps/east")),
        ("clusters/west/apps.yaml", &flux_kustomization("apps", "path: ./apps/west\nnameSuffix: -w")),
        ("apps/east/a.yaml", &config_map("a")),
        ("apps/west/a.yaml", &config_map("a")),
    ]);
    assert_eq!(deployed_names(&folder), ["apps (apps/east): a", "apps (apps/west): a-w"]);
    let west = folder.krm_patch_line("diff HEAD apps/west").success();
    assert!(west.starts_with("1 change in 1 of 1 deployment.") && west.contains("ConfigMap/a-w"), "{west}");
}

#[test]
#[ignore = "needs kustomize and git"]
fn what_no_build_shows_is_named_and_counted() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: other, namespace: flux-system}\n\
                  spec: {url: 'https://user:hunter2@example.com/other/repository'}\n";
    let folder = checkout(&[
        ("cluster/source.yaml", source),
        (
            "cluster/foreign.yaml",
            &flux_kustomization("foreign", "path: ./app").replace("name: flux-system", "name: other"),
        ),
        ("cluster/typo.yaml", &flux_kustomization("typo", "path: ./ap")),
        ("cluster/shop.yaml", &flux_kustomization("shop", "path: ./app\ndecryption: {provider: sops}")),
        ("app/kustomization.yaml", "resources: [web.yaml]\npatches: [{path: sealed.yaml}]\n"),
        ("app/web.yaml", WEB),
        ("app/sealed.yaml", "kind: ENC[AES256_GCM,data:a]\nsops: {mac: 'ENC[AES256_GCM,data:b]'}\n"),
        ("spare/kustomization.yaml", COMPONENT),
    ]);
    folder.run("git", &["remote", "add", "origin", "https://example.com/team/fleet"]).success();
    assert_eq!(built_by("shop", &folder).len(), 1);

    let ran = folder.krm_patch_line("diff HEAD").reports(0, &["advice not-judged"; 4]);
    for words in ["example.com/other/repository", "./ap is no folder", "app/sealed.yaml", "no deployment uses it"] {
        assert!(ran.stderr.contains(words) && !ran.stderr.contains("hunter2"), "{words}: {}", ran.stderr);
    }
    assert!(ran.stdout.starts_with("1 change in 1 of 1 deployment. 2 more were not judged.\n"), "{}", ran.stdout);

    folder.commit();
    folder.write("app/sealed.yaml", folder.read("app/sealed.yaml").replace("data:a", "data:c"));
    assert!(folder.krm_patch_line("diff HEAD").reports(0, &["advice not-judged"]).stderr.contains("app/sealed.yaml"));
}
