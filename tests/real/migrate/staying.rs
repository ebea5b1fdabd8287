//! The patches that `migrate` leaves where they are, and the options that keep a moved one's result.

use super::projects::{HOST, PROD, overlay, pod};
use super::{IDENTICAL, assert_says, build, build_with_plugin, migrate};
use crate::support::Folder;

const KUSTOMIZATION: &str = "overlays/prod/kustomization.yaml";

#[test]
#[ignore = "needs kustomize and git"]
fn an_encrypted_or_ignored_patch_stays_and_the_others_move() {
    let encrypted = pod("{subdomain: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]'}")
        + "sops: {mac: 'ENC[AES256_GCM,data:YQ==]', version: 3.9.0, lastmodified: x}\n";
    let kustomization = "patches:\n# The host.\n- path: host.yaml\n# Sealed.\n- path: sealed.yaml\n- path: private.yaml\n\
        - path: host.yaml\n";
    let folder = overlay(kustomization, &[("sealed.yaml", &encrypted), ("private.yaml", &pod("{nodeName: otter}"))]);
    folder.write(".gitignore", "/overlays/prod/private.yaml\n");
    folder.run("git", &["init", "--quiet"]).success();

    let said = migrate(&folder, &["--move", PROD]).success();
    assert_says(
        &said,
        &[
            "Moved 1 patch",
            ":7: the patch stays where it is, as it is encrypted",
            ":8: the patch stays where it is, as git ignores",
            ":9: the patch stays where it is, as it must follow an encrypted patch",
        ],
    );
    assert_says(&folder.read(KUSTOMIZATION), &["patches:\n# Sealed.\n- path: sealed.yaml\n- path: private.yaml\n"]);
    assert_says(&folder.read("overlays/prod/krm-patch/config.yaml"), &["# The host.\n- path: host.yaml\n"]);
    assert_eq!(
        folder.files().iter().filter(|(name, _)| name.contains("private") || name.contains("sealed")).count(),
        2
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_that_must_follow_flux_s_components_stays() {
    let folder = overlay(&format!("{HOST}- path: other.yaml\n"), &[("other.yaml", &pod("{subdomain: s}"))]);
    folder.write("extra/kustomization.yaml", "kind: Component\npatches: [{path: host.yaml}]\n");
    folder.write("extra/host.yaml", pod("{hostname: extra}"));
    folder.write(
        "flux.yaml",
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: shop}\n\
         spec: {path: ./overlays/prod, sourceRef: {kind: GitRepository, name: fleet}, components: [../../extra]}\n",
    );
    folder.run("git", &["init", "--quiet"]).success();
    let said = migrate(&folder, &[PROD]).success();
    assert_says(&said, &["Moved 1 patch", ":4: the patch stays", "changes the build of shop", IDENTICAL]);
    assert_says(&folder.read(KUSTOMIZATION), &[HOST]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_result_that_patch_would_refuse_is_kept_by_an_option_with_a_comment() {
    let base = pod("{containers: [{name: web, image: web, args: [--port=80, --v=1]}]}");
    let patch = pod("{containers: [{name: web, args: [--v=3]}]}");
    let mount = pod("{containers: [{name: web, volumeMounts: [{name: absent, mountPath: /a}]}]}");
    let folder = overlay(&format!("{HOST}- path: mount.yaml\n"), &[("host.yaml", &patch), ("mount.yaml", &mount)]);
    folder.write("base/pod.yaml", base);
    let before = build(&folder, PROD).success();

    assert_says(&migrate(&folder, &[PROD]).success(), &[IDENTICAL, "[list-replaced]"]);
    let config = folder.read("overlays/prod/krm-patch/config.yaml");
    assert_says(&config, &["lists: replace", "--port", "- dangling-mount", "[dangling-mount]"]);
    assert_eq!(build_with_plugin(&folder, PROD).success(), before);
    folder.krm_patch(&["compile"]).success();
    assert_eq!(build(&folder, PROD).success(), before);
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_comment_does_not_name_what_is_dropped_from_an_ignored_base() {
    let folder = overlay(HOST, &[("host.yaml", &pod("{containers: [{name: web, args: [serve]}]}"))]);
    folder.write("base/pod.yaml", pod("{containers: [{name: web, image: web, args: [serve, otter]}]}"));
    folder.write(".gitignore", "/base/pod.yaml\n");
    folder.run("git", &["init", "--quiet"]).success();
    migrate(&folder, &[PROD]).success();
    let config = folder.read("overlays/prod/krm-patch/config.yaml");
    assert!(config.contains("[list-replaced]") && !config.contains("otter"), "{config}");
}

#[test]
#[ignore = "needs kustomize"]
fn a_bot_s_edit_of_a_moved_patch_is_deployed_with_no_new_compile() {
    let patch = pod("{containers: [{name: web, image: 'web:2', env: [{name: A, value: a}]}]}");
    let folder = overlay(HOST, &[("host.yaml", &patch)]);
    migrate(&folder, &["--move", PROD]).success();
    folder.krm_patch(&["compile"]).success();
    folder.write("overlays/prod/krm-patch/host.yaml", patch.replace("web:2", "web:3"));
    assert_says(&build(&folder, PROD).success(), &["image: web:3"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_string_that_ends_an_inline_patch_keeps_its_value() {
    let inline = "patches:\n- target: {kind: Pod}\n  patch: |\n    - op: add\n      path: /spec/hostname\n      value: |\n        web\n";
    assert_says(&migrate(&overlay(inline, &[]), &[PROD]).success(), &[IDENTICAL]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_build_that_already_fails_stops_only_the_layers_that_it_uses() {
    let folder: Folder = overlay(HOST, &[]);
    folder.write("broken/kustomization.yaml", format!("resources: [../base, missing.yaml]\n{HOST}"));
    folder.write("broken/host.yaml", pod("{hostname: broken}"));
    let said = migrate(&folder, &["--recursive", "."]).reports(0, &["warning not-built"]).stdout.clone();
    assert_says(&said, &["Moved 1 patch from overlays/prod", "broken/kustomization.yaml:3: the patch stays"]);
}

#[test]
#[ignore = "needs kustomize"]
fn an_entry_that_kustomize_refuses_stops_only_the_layers_that_its_build_uses() {
    let folder: Folder = overlay(HOST, &[]);
    let old_style = "resources: [../common]\npatches: [host.yaml]\n";
    folder.write("old/kustomization.yaml", old_style);
    folder.write("common/kustomization.yaml", format!("resources: [../base]\n{HOST}"));
    folder.write("common/host.yaml", pod("{hostname: common}"));
    let run = migrate(&folder, &["--recursive", "--move", "."]);
    let said = run.reports(0, &["warning invalid-kustomization", "warning not-built"]).stdout.clone();
    assert_says(&said, &["Moved 1 patch from overlays/prod", "common/kustomization.yaml:3: the patch stays"]);
    assert_eq!(folder.read("old/kustomization.yaml"), old_style);
}
