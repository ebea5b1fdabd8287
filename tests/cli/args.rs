//! What Args and KubeadmSync do to the text of files, and together in one run.

use serde_json::{Value, json};

use crate::support::docs::blocks;
use crate::support::{Folder, config, documents};

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: app:1
      args:
        # The Service knows this port.
        - --port   # as two words
        - \"80\"     # in quotes
        - --debug=1 # for now
        - '--v=1' # quiet
        - --peer=a # the first
";

#[test]
fn comments_and_spelling_stay_with_their_flags() {
    let edits = "edits:\n- {target: {name: web}, remove: [--debug], set: [--port=81, --v=2], prepend: [--peer=z]}\n";
    let folder = Folder::with(&[("args.yaml", &config("Args", edits))]);
    let expected = (POD.replace("\"80\"", "\"81\"").replace("        - --debug=1 # for now\n", ""))
        .replace("'--v=1' # quiet\n", "'--v=2' # quiet\n        - --peer=z\n");
    for line_end in ["\n", "\r\n"] {
        let output = folder.krm_patch_on(&POD.replace('\n', line_end), &["run", "-c", "args.yaml"]).success();
        assert_eq!(output, expected.replace('\n', line_end));
    }
}

#[test]
fn a_refusal_names_the_edit_the_resource_and_the_container() {
    let folder = Folder::with(&[("args.yaml", &config("Args", "edits:\n- target: {name: web}\n  remove: [--port]\n"))]);
    let ran = folder.krm_patch_on(POD, &["run", "-c", "args.yaml"]);
    assert_eq!(ran.stdout, "");
    assert_eq!(
        ran.reports(1, &["error ambiguous-flag"]).said(),
        "error: args.yaml:6: Pod/web: spec.containers[name=app]: --port is followed by a word that may be its value; \
         if it is, write --port=VALUE; if it is not, give this edit `switches: [--port]` [ambiguous-flag]\n"
    );
}

#[test]
fn a_sync_follows_the_config_as_an_earlier_edit_of_the_run_left_it() {
    let folder = Folder::copy_of("examples/kubeadm-sync");
    let edits = "edits:\n- {target: {kind: ClusterConfiguration}, component: scheduler, set: [--profiling=false]}\n";
    folder.write("args.yaml", config("Args", edits));
    let run = |mode| folder.krm_patch(&["run", "-c", "args.yaml", "-c", "sync.yaml", mode, "."]);
    let previous = folder.read("previous-config.yaml");
    assert_eq!(run("--exit-code").status, Some(3));
    run("--in-place").success();
    assert!(folder.read("kubeadm-config.yaml").contains("name: profiling"));
    assert!(folder.read("manifests/kube-scheduler.yaml").contains("- --leader-elect=true\n    - --profiling=false\n"));
    assert_eq!(folder.read("previous-config.yaml"), previous);
    run("--exit-code").success();
}

/// The container that a `before` or `after` line of the reference stands for.
fn container_of(line: &str) -> Value {
    match line.strip_prefix("JAVA_OPTS=") {
        Some(value) => json!({"name": "app", "image": "app", "env": [{"name": "JAVA_OPTS", "value": value}]}),
        None => json!({"name": "app", "image": "app", "args": shlex::split(line).unwrap()}),
    }
}

#[test]
fn each_before_and_after_of_the_reference_is_true() {
    let of_reference = |language| blocks(language).into_iter().filter(|block| block.file == "functions/args/README.md");
    let first_config = of_reference("yaml").next().unwrap().text;
    let examples: Vec<_> = of_reference("text").collect();
    assert!(!examples.is_empty());
    for example in examples {
        let line = |label| example.text.lines().find_map(|line| Some(line.strip_prefix(label)?.trim()));
        let config = match (line("edit"), line("patch")) {
            (Some(edit), _) => config("Args", &format!("edits:\n- {{target: {{name: web}}, {edit}}}\n")),
            (_, Some(patch)) => {
                let patch = format!("'spec: {{template: {{spec: {{containers: [{{name: app, {patch}}}]}}}}}}'");
                config(
                    "Patch",
                    &format!("options: {{args: merge}}\npatches: [{{target: {{name: web}}, patch: {patch}}}]\n"),
                )
            }
            _ => first_config.clone(),
        };
        let deployment = |label| {
            let spec = json!({"template": {"spec": {"containers": [container_of(line(label).unwrap())]}}});
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec})
        };
        let folder = Folder::with(&[("config.yaml", &config)]);
        let output = folder.krm_patch_on(&deployment("before").to_string(), &["run", "-c", "config.yaml"]).success();
        assert_eq!(documents(&output), [deployment("after")], "{}", example.text);
    }
}

#[test]
fn a_target_for_cluster_configurations_reaches_kubeadm_config_and_no_copy_of_it() {
    let document = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n";
    let holder = |name| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"ClusterConfiguration": document}});
    let input = format!("{document}---\n{}\n---\n{}\n", holder("kubeadm-config"), holder("kubeadm-config-old"));
    let run = |target: &str, options: &str| {
        let edit =
            format!("edits: [{{target: {{{target}}}, component: scheduler, set: [--v=2], options: {{{options}}}}}]\n");
        Folder::with(&[("args.yaml", &config("Args", &edit))]).krm_patch_on(&input, &["run", "-c", "args.yaml"])
    };
    let edited = |target, options| -> Vec<bool> {
        documents(&run(target, options).success()).iter().map(|it| it.to_string().contains("extraArgs")).collect()
    };
    assert_eq!(edited("kind: ClusterConfiguration", ""), [true, true, false]);
    assert_eq!(edited("kind: ClusterConfiguration, version: v1beta4", "expectMatches: 2"), [true, true, false]);
    assert_eq!(edited("kind: ClusterConfiguration", "expectMatches: 1"), [true, false, false]);
    run("kind: ClusterConfiguration, version: v1beta3", "").refusal(&["[no-match]"]);
}

#[test]
fn a_repeated_flag_is_reported_once_and_only_if_it_stays() {
    let pod = POD.replace("args:\n", "command: [kube-scheduler]\n      args:\n");
    let add = "edits:\n- {target: {name: web}, add: [--v=2]}\n";
    let run = |edits: &str, input: &str| {
        Folder::with(&[("args.yaml", &config("Args", edits))]).krm_patch_on(input, &["run", "-c", "args.yaml"])
    };
    run(add, &pod).reports(1, &["error repeated-flag"]);
    run(&format!("{add}- {{target: {{name: web}}, remove: [--v=1]}}\n"), &pod).success();

    let document = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n";
    let twice = "edits: [{target: {kind: ClusterConfiguration}, component: scheduler, add: [--v=1, --v=2]}]\n";
    run(twice, document).reports(1, &["error repeated-flag"]);
}

#[test]
fn a_later_edit_may_take_away_the_flag_that_an_earlier_one_missed() {
    for (first, rule) in [("remove: [--debgu]", "near-miss"), ("set: [--Debug=2]", "flag-spelling")] {
        let run = |second: &str| {
            let edits = format!("edits: [{{target: {{name: web}}, {first}}}, {{target: {{name: web}}, {second}}}]\n");
            Folder::with(&[("args.yaml", &config("Args", &edits))]).krm_patch_on(POD, &["run", "-c", "args.yaml"])
        };
        run("remove: [--debug]").success();
        run("remove: [--peer]").reports(1, &[&format!("error {rule}")]);
    }
}

#[test]
fn a_new_variable_may_not_hide_one_that_is_imported() {
    let edits = "edits: [{target: {kind: Pod}, env: JAVA_OPTS, set: [-Xmx2g]}]\n";
    let folder = Folder::with(&[("args.yaml", &config("Args", edits))]);
    let run = |name: &str, key: &str| {
        let source =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {key: "-Da=1"}});
        let input = format!("{POD}      envFrom: [{{configMapRef: {{name: jvm}}, prefix: JAVA_}}]\n---\n{source}\n");
        folder.krm_patch_on(&input, &["run", "-c", "args.yaml"])
    };
    run("jvm", "OPTS").reports(1, &["error flag-place"]);
    run("jvm", "HOME").reports(0, &[]);
    run("other", "OPTS").reports(0, &["advice flag-place"]);
}

#[test]
fn the_keys_for_a_command_line_are_refused_for_a_component() {
    let edit = "edits: [{target: {kind: Pod}, component: etcd, env: A, before: b, spelling: pair, set: [--a]}]\n";
    let folder = Folder::with(&[("args.yaml", &config("Args", edit))]);
    folder.krm_patch_on(POD, &["run", "-c", "args.yaml"]).reports(1, &["error invalid-config"; 3]);
}
