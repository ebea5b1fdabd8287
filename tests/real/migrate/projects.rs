//! What real kustomizations hold.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::{IDENTICAL, assert_says, build, build_with_plugin, migrate};
use crate::support::{BINARY, Folder, Ran};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n";

pub(super) fn pod(spec: &str) -> String {
    format!("{POD}spec: {spec}\n")
}

/// `overlays/prod`, with this after its `resources:`, on a base that has one Pod.
pub(super) fn overlay(kustomization: &str, files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[
        ("base/kustomization.yaml", "resources: [pod.yaml]\n"),
        ("base/pod.yaml", &pod("{containers: [{name: web, image: web}], volumes: [{name: data, emptyDir: {}}]}")),
        ("overlays/prod/kustomization.yaml", &format!("resources:\n- ../../base\n{kustomization}")),
        ("overlays/prod/host.yaml", &pod("{hostname: web}")),
    ]);
    files.iter().for_each(|(path, text)| folder.write(&format!("{PROD}/{path}"), text));
    folder
}

pub(super) const PROD: &str = "overlays/prod";
pub(super) const HOST: &str = "patches:\n- path: host.yaml\n";

#[track_caller]
fn assert_unchanged_by_migrating(folder: &Folder) {
    let before = build_with_plugin(folder, PROD).success();
    assert_says(&migrate(folder, &[PROD]).success(), &[IDENTICAL]);
    assert_eq!(build_with_plugin(folder, PROD).success(), before);
}

#[test]
#[ignore = "needs kustomize"]
fn patches_added_later_run_after_the_first_ones() {
    let folder = overlay(HOST, &[("later.yaml", &pod("{hostname: later}"))]);
    assert_unchanged_by_migrating(&folder);
    let file = format!("{PROD}/kustomization.yaml");
    folder.write(&file, folder.read(&file) + "patches:\n- path: later.yaml\n");
    assert_unchanged_by_migrating(&folder);
    assert!(folder.read(&file).ends_with("components:\n- krm-patch\n- krm-patch-2\n"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_target_is_judged_by_what_the_earlier_patches_leave() {
    let kustomization = "patches:
- {target: {labelSelector: a=b}, path: host.yaml}
- {target: {name: web}, patch: '- {op: add, path: /metadata/labels, value: {a: b}}'}
- {target: {labelSelector: a=b}, path: host.yaml}
- {target: {labelSelector: '!a'}, path: host.yaml}
";
    let folder = overlay(kustomization, &[]);
    let said = migrate(&folder, &[PROD]).success();
    let lines: Vec<_> = said.lines().filter_map(|line| line.split_once(": the target matches nothing")).collect();
    let lines: Vec<_> = lines.iter().filter_map(|(place, _)| place.rsplit(':').next()).collect();
    assert_eq!(lines, ["4", "7"]);
    assert_says(&said, &[IDENTICAL]);
}

#[test]
#[ignore = "needs kustomize"]
fn links_are_followed() {
    let folder = overlay("patches:\n- path: link.yaml\ncomponents: [common]\n", &[]);
    folder.write("common/kustomization.yaml", "kind: Component\nnameSuffix: -s\n");
    symlink(folder.path().join(PROD).join("host.yaml"), folder.path().join(PROD).join("link.yaml")).unwrap();
    symlink("../../common", folder.path().join(PROD).join("common")).unwrap();
    assert_unchanged_by_migrating(&folder);
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_outside_needs_the_restriction_lifted_for_the_last_time() {
    let folder =
        overlay("patches:\n- path: ../host.yaml\n- path: host.yaml\n", &[("../host.yaml", &pod("{subdomain: s}"))]);
    migrate(&folder, &[PROD]).refusal(&["kustomization.yaml:4", "--load-restrictor none"]);
    let as_build_flag = migrate(&folder, &[PROD, "--dry-run", "--", "--load-restrictor=LoadRestrictionsNone"]);
    assert_says(&as_build_flag.success(), &[IDENTICAL]);
    let said = migrate(&folder, &[PROD, "--load-restrictor", "none"]).success();
    assert_says(&said, &[IDENTICAL, "overlays/host.yaml (unless another"]);
    assert_says(&build_with_plugin(&folder, PROD).success(), &["hostname: web", "subdomain: s"]);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn build_flags_reach_kustomize_and_the_next_steps() {
    let kustomization = "helmCharts: [{name: app}]\npatches:\n- {path: host.yaml, target: {name: for-20}}\n";
    let folder = overlay(
        kustomization,
        &[
            ("charts/app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n"),
            ("charts/app/values.yaml", "{}\n"),
            ("charts/app/templates/pod.yaml", &POD.replace("web", "for-{{ .Capabilities.KubeVersion.Minor }}")),
        ],
    );
    assert_says(&migrate(&folder, &[PROD, "--dry-run"]).success(), &["allowNoTargetMatch"]);
    let said = migrate(&folder, &[PROD, "--", "--helm-kube-version", "1.20.0"]).success();
    assert_says(&said, &[IDENTICAL, "kustomize build --enable-alpha-plugins --helm-kube-version 1.20.0 overlays/prod"]);
    assert!(!said.contains("allowNoTargetMatch"));
}

#[test]
#[ignore = "needs kustomize"]
fn the_users_other_plugins_still_run() {
    let config = "apiVersion: example.com/v1\nkind: Rename\nmetadata: {name: rename}\n";
    let folder = overlay(&format!("{HOST}transformers: [rename.yaml]\n"), &[("rename.yaml", config)]);
    let plugin = "plugins/example.com/v1/rename/Rename";
    folder.write(plugin, "#!/bin/sh\nsed s/hostname/subdomain/\n");
    std::fs::set_permissions(folder.path().join(plugin), PermissionsExt::from_mode(0o755)).unwrap();
    migrate(&folder, &[PROD]).refusal(&["Rename", "-- --enable-alpha-plugins"]);
    let mut command = folder.command(BINARY, &["migrate", PROD, "--", "--enable-alpha-plugins"]);
    assert_says(&Ran::of(command.env("KUSTOMIZE_PLUGIN_HOME", "plugins")).success(), &[IDENTICAL]);
}

#[test]
#[ignore = "needs kustomize"]
fn the_openapi_file_of_this_layer_or_a_base_still_keys_lists_and_configurations_still_apply() {
    let schema = r#"{"definitions": {"v1.Widget": {
        "type": "object",
        "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}],
        "properties": {"parts": {"type": "array", "items": {"type": "object"},
            "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}"#;
    let widget = |rest| format!("apiVersion: example.com/v1\nkind: Widget\nmetadata: {{name: w}}\n{rest}\n");
    let references = "nameReference: [{kind: Pod, fieldSpecs: [{kind: Widget, path: pod}]}]\n";
    for layer in ["base", PROD] {
        let folder = overlay(
            "namePrefix: prod-\nconfigurations: [references.yaml]\npatches:\n- path: part.yaml\n",
            &[("part.yaml", &widget("parts: [{name: new}]\npod: web")), ("references.yaml", references)],
        );
        folder.write("base/pod.yaml", format!("{POD}---\n{}", widget("parts: [{name: old}]")));
        let file = format!("{layer}/kustomization.yaml");
        folder.write(&file, folder.read(&file) + "openapi: {path: schema.json}\n");
        folder.write(&format!("{layer}/schema.json"), schema);
        assert_says(&build(&folder, PROD).success(), &["name: old", "name: new", "pod: prod-web"]);
        assert_unchanged_by_migrating(&folder);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_directive_that_makes_todays_build_wrong_is_mended() {
    let patch = pod("{volumes: [{name: data, $retainKeys: [name, hostPath], hostPath: {path: /data}}]}");
    let folder = overlay(HOST, &[("host.yaml", &patch)]);
    assert_says(&migrate(&folder, &[PROD]).success(), &["1 resource differs", "emptyDir"]);
    assert_says(&build_with_plugin(&folder, PROD).success(), &["volumes:\n  - hostPath:"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_directive_that_fails_todays_build_is_no_obstacle() {
    let replacements = "replacements:
- source: {kind: Pod, fieldPath: spec.volumes.0.hostPath.path}
  targets: [{select: {kind: Pod}, fieldPaths: [spec.containers.0.image]}]
";
    let patch = pod("{volumes: [{name: data, $patch: replace, hostPath: {path: /data}}]}");
    let folder = overlay(&format!("{HOST}{replacements}"), &[("host.yaml", &patch)]);
    build(&folder, PROD).refusal(&["hostPath"]);
    assert_says(&migrate(&folder, &[PROD]).success(), &["Nothing was compared", "fails before", "hostPath"]);
    assert_says(&build_with_plugin(&folder, PROD).success(), &["image: /data"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_that_only_our_merge_would_let_keep_an_element_stays() {
    let claims = |name| {
        let head = "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\n";
        format!("{head}spec: {{volumeClaimTemplates: [{{metadata: {{name: {name}}}}}]}}\n")
    };
    let folder = overlay(HOST, &[("host.yaml", &claims("new"))]);
    folder.write("base/pod.yaml", claims("old"));
    assert_says(&migrate(&folder, &[PROD]).success(), &["stays", "spec.volumeClaimTemplates", "Nothing was moved"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_generated_secret_that_changes_is_shown_without_its_values() {
    let patch =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata: {$retainKeys: [user]}\nstringData: {pin: hunter3}\n";
    let generator = "secretGenerator: [{name: db, literals: [user=hunter1, password=hunter2]}]\n";
    let folder = overlay(&format!("{HOST}{generator}"), &[("host.yaml", patch)]);
    let ran = migrate(&folder, &[PROD]);
    assert!(ran.said().ends_with("[old-kustomize]\n") && !ran.stderr.contains("hunter"), "{}", ran.stderr);
    let said = ran.success();
    assert_says(&said, &["1 resource differs", "-  password: (withheld"]);
    assert!(!said.contains("hunter") && !said.contains("aHVudGVy"), "{said}");
}
