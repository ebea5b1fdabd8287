//! Several configs in one run: the Pipeline kind, and `run -c a -c b`.

use serde_json::json;

use crate::support::web::{MOUNT, NEWER, SCALE, VOLUME, WEB, entry, file_config, patch_config};
use crate::support::{Folder, Ran, config, documents, resource_list};

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Router}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          routes:
            type: array
            x-kubernetes-list-type: map
            x-kubernetes-list-map-keys: [id]
            items: {type: object, properties: {id: {type: string}, weight: {type: integer}}}
";
const ROUTER: &str = "apiVersion: example.com/v1\nkind: Router\nmetadata: {name: web}\nroutes: [{id: a}, {id: b}]\n";

fn pipeline(settings: &str, steps: &[&str]) -> String {
    config("Pipeline", &format!("{settings}\nsteps: [{}]\n", steps.join(", ")))
}

/// A Patch in place. Its settings end with a comma.
fn step(settings: &str, patch: &str) -> String {
    format!("{{kind: Patch, {settings} patches: [{}]}}", entry(patch, ""))
}

/// Runs each config from a file of its own.
fn run_on(resources: &str, configs: &[&str]) -> Ran {
    let folder = Folder::with(&[("crd.yaml", CRD)]);
    let mut arguments = vec!["run".to_owned()];
    for (index, config) in configs.iter().enumerate() {
        folder.write(&format!("{index}.yaml"), config);
        arguments.push(format!("-c{index}.yaml"));
    }
    folder.krm_patch_on(resources, &arguments.iter().map(String::as_str).collect::<Vec<_>>())
}

fn run(configs: &[&str]) -> Ran {
    run_on(WEB, configs)
}

#[test]
fn steps_run_in_order_and_a_files_paths_are_relative_to_it() {
    let args = "{kind: Args, edits: [{target: {name: web}, set: [--v=2]}]}";
    let folder = Folder::with(&[
        ("edits/pipeline.yaml", &pipeline("", &["{path: size/config.yaml}", args, "{kind: Check}"])),
        ("edits/patch.yaml", "spec: {replicas: 9}"),
        ("edits/size/config.yaml", &file_config("patch.yaml")),
        ("edits/size/patch.yaml", "spec: {replicas: 3, template: {spec: {containers: [{name: app, args: [--v=9]}]}}}"),
    ]);
    let run = |resources: &str| folder.krm_patch_on(resources, &["run", "-c", "edits/pipeline.yaml"]).reports(0, &[]);
    let expected = WEB.replace("replicas: 1", "replicas: 3").replace("--v=1", "--v=2");
    assert_eq!(run(WEB).stdout, expected);
    assert_eq!(run(&expected).stdout, expected);
}

#[test]
fn a_refused_step_undoes_the_earlier_ones() {
    let input = resource_list(WEB, &pipeline("", &[&step("", SCALE), &step("", "spec: {$patch: remove}")]));
    let ran = Folder::with(&[]).krm_patch_on(&input, &[]).reports(1, &["error invalid-directive"]);
    assert!(ran.stdout.starts_with(&input), "{}", ran.stdout);
}

#[test]
fn the_check_after_patching_runs_once_at_the_end() {
    run(&[&patch_config("strict: true", MOUNT), &patch_config("", VOLUME)]).reports(0, &[]);
    run(&[&pipeline("strict: true", &[&step("", MOUNT), &step("", VOLUME)])]).reports(0, &[]);
    run(&[&patch_config("", MOUNT), &patch_config("", SCALE)]).reports(1, &["error dangling-mount"]);
    run(&[&pipeline("strict: true", &[&step("", MOUNT), &step("", SCALE)])]).reports(1, &["error dangling-mount"]);
}

#[test]
fn a_finding_of_the_final_check_follows_the_config_that_caused_it() {
    let outcomes: [(&str, &str, i32, &[&str]); 4] = [
        ("strict: true", "", 1, &["error unknown-field"]),
        ("", "strict: true", 0, &["warning unknown-field"]),
        ("skip: [unknown-field]", "strict: true", 0, &[]),
        ("", "skip: [unknown-field]", 0, &["warning unknown-field"]),
    ];
    for (of_cause, of_bystander, status, findings) in outcomes {
        let (cause, bystander) = (patch_config(of_cause, NEWER), patch_config(of_bystander, SCALE));
        run(&[&cause, &bystander]).reports(status, findings);
        run(&[&bystander, &cause]).reports(status, findings);
    }
}

#[test]
fn a_finding_of_the_final_check_follows_the_entry_that_caused_it() {
    const SKIP: &str = "skip: [dangling-mount]";
    let strict = |entries: [String; 2]| config("Patch", &format!("strict: true\npatches: [{}]\n", entries.join(", ")));
    let later = patch_config("strict: true", "spec: {paused: true}");
    run(&[&strict([entry(MOUNT, SKIP), entry(SCALE, "")]), &later]).reports(0, &[]);
    run(&[&strict([entry(MOUNT, ""), entry(SCALE, SKIP)]), &later]).reports(1, &["error dangling-mount"]);
}

#[test]
fn strict_and_skip_are_defaults_for_the_steps() {
    let skipping = "strict: true\nskip: [unknown-field]";
    run(&[&pipeline("strict: true", &[&step("", NEWER)])]).reports(1, &["error unknown-field"]);
    run(&[&pipeline("strict: true", &[&step("strict: false,", NEWER)])]).reports(0, &["warning unknown-field"]);
    run(&[&pipeline(skipping, &[&step("", NEWER), "{kind: Check}"])]).reports(0, &[]);
}

#[test]
fn a_schema_that_one_config_names_serves_the_later_ones() {
    let naming = patch_config("schemas: [crd.yaml]", "metadata: {labels: {a: b}}");
    let merged = run_on(ROUTER, &[&naming, &patch_config("", "routes: [{id: b, weight: 2}]")]).success();
    assert_eq!(documents(&merged)[0]["routes"], json!([{"id": "a"}, {"id": "b", "weight": 2}]));

    let mistyped = ROUTER.replace("id: b", "id: b, weight: heavy");
    run_on(&mistyped, &[&config("Check", "")]).reports(0, &[]);
    run_on(&mistyped, &[&naming, &config("Check", "")]).reports(1, &["error wrong-type"]);
    run_on(&mistyped, &[&pipeline("schemas: [crd.yaml]", &["{kind: Check}"])]).reports(1, &["error wrong-type"]);
}

#[test]
fn a_pipeline_in_a_pipeline_is_refused() {
    for step in ["{kind: Pipeline, steps: [{kind: Check}]}", "{path: inner.yaml}", "{path: outer.yaml}"] {
        let (outer, inner) = (pipeline("", &[step]), pipeline("", &["{kind: Check}"]));
        let folder = Folder::with(&[("outer.yaml", &outer), ("inner.yaml", &inner)]);
        let ran = folder.krm_patch_on(WEB, &["run", "-c", "outer.yaml"]).reports(1, &["error invalid-config"]);
        assert!(ran.stdout.is_empty() && ran.stderr.contains("Pipeline"), "{ran:?}");
    }
}

#[test]
fn a_steps_path_obeys_the_load_restrictor() {
    let folder = Folder::with(&[
        ("web.yaml", WEB),
        ("scale.yaml", &patch_config("", SCALE)),
        ("live/pipeline.yaml", &pipeline("", &["{path: ../scale.yaml}"])),
    ]);
    folder.krm_patch_line("run -c live/pipeline.yaml web.yaml").reports(1, &["error load-restrictor"]);
    let lifted = folder.krm_patch_line("run -c live/pipeline.yaml --load-restrictor none web.yaml");
    assert_eq!(lifted.success(), WEB.replace("replicas: 1", "replicas: 3"));
}
