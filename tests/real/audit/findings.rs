//! Each rule, and where its findings stand.

use super::{CLAIM, COMPONENT, app_patch, audit, indented, overlay, pod_patch, repository};

#[test]
#[ignore = "needs kustomize"]
fn each_fault_stands_at_its_line() {
    let service =
        "apiVersion: v1\nkind: Service\nmetadata: {name: app}\nspec:\n  ports:\n  - {port: 80, targetPort: 90}\n";
    let container = |lines: &str| pod_patch(&format!("containers:\n- name: app\n{}", indented(lines, 2)));
    let cases = [
        (pod_patch(CLAIM), "error one-of", 8),
        (app_patch("replicas: 2\nstrategy:\n  type: Recreate"), "error discriminator", 7),
        (pod_patch("tolerations:\n- $patch: replace\n- {key: a, operator: Exists}"), "error leaked-directive", 8),
        (
            container("volumeMounts:\n- {name: forms, mountPath: /forms, $patch: replace}"),
            "error ignored-directive",
            10,
        ),
        (container("env:\n- {name: URL, $patch: delete}\n- {name: URL, value: b}"), "error ignored-directive", 11),
        (container("env:\n- {value: b}"), "error lost-element", 10),
        (service.to_owned(), "error lost-element", 6),
        (
            pod_patch("containers:\n- {name: app, image: b}\nvolumes:\n- {name: data, $patch: delete}"),
            "error dangling-mount",
            10,
        ),
        (pod_patch("initContainers:\n- {name: upgrade, image: b}"), "warning reordered", 8),
        (container("env:\n- {name: URL, value: $(HOST)/b}"), "warning reordered", 10),
        (pod_patch("hostname: a\nnodeSelector: {storge: null}"), "advice near-miss", 8),
        (pod_patch("tolerations: [{key: gpu, operator: Exists}]"), "advice list-replaced", 7),
    ];
    let (folder, mut expected) = (repository(&[]), Vec::new());
    for (name, (patch, finding, line)) in ('a'..).zip(cases) {
        overlay(&folder, &name.to_string(), &patch);
        expected.push(format!("{finding} {name}/patch.yaml:{line}"));
    }
    let before = folder.files();
    assert_eq!(audit(&folder, &[]), expected);
    assert_eq!(folder.files(), before);
}

#[test]
#[ignore = "needs kustomize"]
fn right_patches_give_only_the_count() {
    let folder = repository(&[]);
    overlay(&folder, "a", &pod_patch(&format!("{CLAIM}\n  emptyDir: null")));
    overlay(&folder, "b", &pod_patch("initContainers: [{name: upgrade}, {name: wait}]"));
    overlay(&folder, "c", &pod_patch("initContainers: [{name: wait}, {name: upgrade, image: b}]"));
    overlay(&folder, "d", &pod_patch("containers: [{name: app, env: [{$patch: replace}, {name: A, value: b}]}]"));
    let ran = folder.krm_patch_line("audit --strict=all");
    assert_eq!((ran.status, &*ran.stderr), (Some(0), "Checked 4 patches in 5 kustomizations: nothing found.\n"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_fault_counts_once_and_only_if_it_reaches_a_top_level() {
    let mending = "resources: [../mid]\nnamePrefix: p-\npatches: [{path: patch.yaml}]\n";
    let mend = pod_patch("volumes: [{name: data, emptyDir: null}]\ninitContainers: [{name: wait}, {name: upgrade}]");
    let folder = repository(&[("prod/kustomization.yaml", mending), ("prod/patch.yaml", &mend)]);
    overlay(&folder, "mid", &pod_patch(&format!("{CLAIM}\ninitContainers: [{{name: upgrade, image: b}}]")));
    assert_eq!(audit(&folder, &[]), [""; 0]);

    for name in ["east", "west"] {
        folder.write(&format!("{name}/kustomization.yaml"), format!("resources: [../mid]\nnameSuffix: -{name}\n"));
    }
    assert_eq!(audit(&folder, &[]), ["error one-of mid/patch.yaml:8", "warning reordered mid/patch.yaml:10"]);
}

#[test]
#[ignore = "needs kustomize"]
fn two_overlays_of_one_base_in_one_build_each_answer_for_their_own() {
    let folder = repository(&[("all/kustomization.yaml", "resources: [../a, ../b]\n")]);
    for name in ["a", "b"] {
        overlay(&folder, name, &pod_patch(CLAIM));
        let file = format!("{name}/kustomization.yaml");
        folder.write(&file, format!("{}namespace: {name}\n", folder.read(&file)));
    }
    assert_eq!(audit(&folder, &[]), ["error one-of a/patch.yaml:8", "error one-of b/patch.yaml:8"]);
}

#[test]
#[ignore = "needs kustomize"]
fn an_entry_is_judged_over_all_the_builds_that_use_it() {
    let entry = |target: &str, count: u8| {
        format!(
            "- {{target: {{name: {target}, kind: Deployment}}, patch: '- {{op: add, path: /spec/replicas, value: {count}}}'}}\n"
        )
    };
    let entries = [entry("app", 1), entry("big-app", 3), entry("ap", 7)].concat();
    let folder = repository(&[
        ("scale/kustomization.yaml", &format!("{COMPONENT}patches:\n{entries}")),
        ("big/kustomization.yaml", "resources: [../base]\nnamePrefix: big-\n"),
        ("large/kustomization.yaml", "resources: [../big]\ncomponents: [../scale]\n"),
        ("small/kustomization.yaml", "resources: [../base]\ncomponents: [../scale]\n"),
    ]);
    let found = ["warning no-match scale/kustomization.yaml:6", "advice no-effect scale/kustomization.yaml:4"];
    assert_eq!(audit(&folder, &[]), found);
    assert_eq!(audit(&folder, &["--strict", "--skip", "no-effect"]), [found[0].replace("warning", "error")]);
    assert_eq!(audit(&folder, &["small"]), [""; 0], "the Component may have other users");
}

#[test]
#[ignore = "needs kustomize"]
fn the_older_lists_and_inline_patches_are_judged_too() {
    let operations = "- {op: add, path: /spec/replicas, value: 2}
- {op: add, path: /spec/template/spec/volumes/0/hostPath, value: {path: /a}}
- {op: add, path: /spec/paused, value: true}\n";
    let json = "patchesJson6902: [{path: a.yaml, target: {group: apps, version: v1, kind: Deployment, name: p-app}}]";
    let inline = indented(&app_patch("strategy: {type: Recreate}"), 2);
    let kustomization = format!("resources: [../base]\nnamePrefix: p-\n{json}\npatchesStrategicMerge:\n- |\n{inline}");
    let folder = repository(&[("prod/kustomization.yaml", &kustomization), ("prod/a.yaml", operations)]);
    assert_eq!(audit(&folder, &[]), ["error one-of prod/a.yaml:2", "error discriminator prod/kustomization.yaml:10"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_fault_that_no_patch_caused_stands_in_the_resources_file() {
    let folder = repository(&[]);
    folder.write("base/app.yaml", folder.read("base/app.yaml").replace("name: wait, image: wait", "name: wait"));
    ["a", "b"].iter().for_each(|name| overlay(&folder, name, &app_patch("replicas: 2")));
    assert_eq!(audit(&folder, &[]), ["error missing-image base/app.yaml:13"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_comment_silences_its_rules_on_its_line_and_the_next() {
    let (folder, volume) = (repository(&[]), "- {name: data, hostPath: {path: /a}}");
    overlay(&folder, "above", &pod_patch(&format!("volumes:\n# krm-patch: skip reordered, one-of\n{volume}")));
    overlay(&folder, "beside", &pod_patch(&format!("volumes:\n{volume} # krm-patch: skip one-of (see the runbook)")));
    overlay(&folder, "far", &pod_patch(&format!("# krm-patch: skip one-of\nvolumes:\n{volume}")));
    overlay(&folder, "other", &pod_patch(&format!("volumes:\n{volume} # krm-patch: skip reordered")));
    assert_eq!(audit(&folder, &[]), ["error one-of far/patch.yaml:9", "error one-of other/patch.yaml:8"]);
}

#[test]
#[ignore = "needs kustomize"]
fn entries_that_share_a_capture_point_keep_their_order_for_each_resource() {
    let add = |target: &str, path: &str, value: &str| {
        format!("- {{target: {{{target}}}, patch: '- {{op: add, path: {path}, value: {value}}}'}}\n")
    };
    let entries = [
        add("kind: Deployment", "/spec/replicas", "2"),
        add("kind: Deployment", "/spec/replicas", "2"),
        add("kind: Service", "/metadata/labels", "{tier: edge}"),
        add("labelSelector: tier=edge", "/spec/type", "NodePort"),
        add("kind: S.*", "/spec/type", "Sideways"),
        add("kind: Deployment, name: a.*", "/spec/replicas", "many"),
    ];
    let kustomization = format!("resources: [../base]\npatches:\n{}", entries.concat());
    let found = [("error invalid-value", 7), ("error wrong-type", 8), ("advice no-effect", 4)];
    let found = found.map(|(verdict, line)| format!("{verdict} prod/kustomization.yaml:{line}"));
    assert_eq!(audit(&repository(&[("prod/kustomization.yaml", &kustomization)]), &[]), found);
}

#[test]
#[ignore = "needs kustomize"]
fn a_target_with_the_layers_own_prefix_is_told_that_it_comes_too_early() {
    let entry = "{target: {name: p-app}, patch: '- {op: add, path: /spec/paused, value: true}'}";
    let kustomization = format!("resources: [../base]\nnamePrefix: p-\npatches: [{entry}]\n");
    let folder = repository(&[("prod/kustomization.yaml", &kustomization)]);
    folder.krm_patch_line("audit --strict").refusal(&["[no-match]", "it fits the finished build"]);
}
