//! `audit --fix`, judged by what stock kustomize builds afterwards.

use serde_json::json;

use super::{CLAIM, app_patch, audit, built_pod, indented, overlay, pod_patch, repository};

#[test]
#[ignore = "needs kustomize"]
fn each_fix_changes_only_the_lines_that_it_must() {
    let mount = "containers:\n- name: app\n  volumeMounts:\n  - mountPath: /forms # all of it";
    let cases = [
        (format!("# why\n{CLAIM} # how"), format!("# why\n{CLAIM} # how\n  emptyDir: null")),
        (
            "volumes:\n- name: forms\n  $retainKeys: [name, emptyDir]\n  emptyDir: {}".to_owned(),
            "volumes:\n- name: forms\n  emptyDir: {}\n  configMap: null".to_owned(),
        ),
        (
            format!("{mount}\n    $patch: replace\n    name: forms"),
            format!("{mount}\n    name: forms\n    readOnly: null\n    subPath: null"),
        ),
        (
            "volumes:\n# anew\n- name: forms\n  $patch: delete\n- name: forms\n  configMap:\n    name: final"
                .to_owned(),
            "volumes:\n# anew\n- name: forms\n  configMap:\n    name: final\n    optional: null".to_owned(),
        ),
        (
            "tolerations:\n- $patch: replace\n- {key: spot, operator: Exists}\n- {operator: Exists}".to_owned(),
            "tolerations:\n- {key: spot, operator: Exists}\n- {operator: Exists}".to_owned(),
        ),
    ];
    let folder = repository(&[]);
    ('a'..).zip(&cases).for_each(|(name, (old, _))| overlay(&folder, &name.to_string(), &pod_patch(old)));
    overlay(&folder, "crlf", &pod_patch(&cases[0].0).replace('\n', "\r\n"));

    assert_eq!(audit(&folder, &["--fix"]), [""; 0]);
    for (name, (_, new)) in ('a'..).zip(&cases) {
        assert_eq!(folder.read(&format!("{name}/patch.yaml")), pod_patch(new));
    }
    assert_eq!(folder.read("crlf/patch.yaml"), pod_patch(&cases[0].1).replace('\n', "\r\n"));
    assert_eq!(built_pod(&folder, "b")["volumes"][0], json!({"name": "forms", "emptyDir": {}}));
    assert_eq!(built_pod(&folder, "d")["volumes"][0], json!({"name": "forms", "configMap": {"name": "final"}}));

    let fixed = folder.files();
    assert_eq!(audit(&folder, &["--fix", "--strict=all"]), [""; 0]);
    assert_eq!(folder.files(), fixed);
}

#[test]
#[ignore = "needs kustomize"]
fn an_inline_patch_is_mended_in_place_and_the_rest_is_reported() {
    let kustomization = |strategy: &str| {
        let inline = indented(&app_patch(&format!("# never two\nstrategy:\n{strategy}")), 4);
        format!("resources: [../base] # all\npatches:\n- patch: |-\n{inline}- path: helper.yaml\n")
    };
    let helper = pod_patch("containers: [{name: helper}]");
    let folder =
        repository(&[("prod/kustomization.yaml", &kustomization("  type: Recreate")), ("prod/helper.yaml", &helper)]);
    assert_eq!(audit(&folder, &["--fix"]), ["error missing-image prod/helper.yaml:7"]);
    assert_eq!(folder.read("prod/kustomization.yaml"), kustomization("  type: Recreate\n  rollingUpdate: null"));
    assert_eq!(folder.read("prod/helper.yaml"), helper);
}

#[test]
#[ignore = "needs kustomize"]
fn a_fix_that_would_change_another_build_is_not_kept() {
    let back = pod_patch("volumes: [{name: data, persistentVolumeClaim: null}]");
    let folder = repository(&[
        ("back/kustomization.yaml", "resources: [../common]\npatches: [{path: patch.yaml}]\n"),
        ("back/patch.yaml", &back),
        ("prod/kustomization.yaml", "resources: [../common]\n"),
    ]);
    ["common", "own"].iter().for_each(|name| overlay(&folder, name, &pod_patch(CLAIM)));
    overlay(&folder, "skipped", &pod_patch(&CLAIM.replace("data\n", "data # krm-patch: skip one-of\n")));

    assert_eq!(audit(&folder, &["--fix", "prod"]), ["error one-of common/patch.yaml:8"], "it is outside the path");
    assert_eq!(audit(&folder, &["--fix"]), ["error one-of common/patch.yaml:8"]);
    let is_mended = |name| folder.read(&format!("{name}/patch.yaml")).contains("emptyDir: null");
    assert_eq!(["common", "own", "skipped"].map(is_mended), [false, true, false]);
}

#[test]
#[ignore = "needs kustomize"]
fn an_ignored_port_is_spelled_as_the_base_has_it() {
    let service =
        |port: &str| format!("apiVersion: v1\nkind: Service\nmetadata: {{name: app}}\nspec:\n  ports:\n  - {port}\n");
    let folder = repository(&[
        ("bare/kustomization.yaml", "resources: [service.yaml]\npatches: [{path: patch.yaml}]\n"),
        ("bare/service.yaml", &service("port: 80")),
        ("bare/patch.yaml", &service("port: 80\n    protocol: TCP\n    targetPort: 90")),
    ]);
    overlay(&folder, "stated", &service("port: 80\n    targetPort: 90"));
    assert_eq!(audit(&folder, &["--fix"]), [""; 0]);
    assert_eq!(folder.read("bare/patch.yaml"), service("port: 80\n    targetPort: 90"));
    assert_eq!(folder.read("stated/patch.yaml"), service("port: 80\n    targetPort: 90\n    protocol: TCP"));
    for name in ["bare", "stated"] {
        assert!(folder.run("kustomize", &["build", name]).success().contains("targetPort: 90"));
    }
}
