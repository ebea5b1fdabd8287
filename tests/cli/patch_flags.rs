//! `run --patch`, which needs no config.

use serde_json::json;

use crate::support::web::WEB;
use crate::support::{Folder, documents};

const NAMED: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n";

fn folder() -> Folder {
    Folder::with(&[
        ("app/web.yaml", WEB),
        ("app/scale.yaml", &format!("{NAMED}spec: {{replicas: 3}}\n")),
        (
            "flag.yaml",
            &format!("{NAMED}spec: {{template: {{spec: {{containers: [{{name: app, args: [--port=80]}}]}}}}}}\n"),
        ),
        ("operations.yaml", "- {op: replace, path: /spec/replicas, value: 4}\n"),
        ("typo.yaml", &format!("{NAMED}spec: {{template: {{spec: {{containers: [{{name: ap, image: other}}]}}}}}}\n")),
    ])
}

#[test]
fn a_patch_among_the_manifests_is_applied_and_left_alone() {
    let folder = folder();
    let patch = folder.read("app/scale.yaml");
    folder.krm_patch_line("run --patch app/scale.yaml --in-place app").reports(0, &[]);
    assert_eq!(
        [folder.read("app/web.yaml"), folder.read("app/scale.yaml")],
        [WEB.replace("replicas: 1", "replicas: 3"), patch]
    );
}

#[test]
fn patches_apply_in_order_to_the_target() {
    let line =
        "run -p app/scale.yaml -p flag.yaml -p operations.yaml --lists merge --target Deployment/web app/web.yaml";
    let spec = &documents(&folder().krm_patch_line(line).success())[0]["spec"];
    assert_eq!(spec["replicas"], 4);
    assert_eq!(spec["template"]["spec"]["containers"][0]["args"], json!(["--v=1", "--port=80"]));
}

#[test]
fn a_patch_may_be_anywhere() {
    let (elsewhere, here) = (folder(), Folder::with(&[("web.yaml", WEB)]));
    let patch = elsewhere.path().join("app/scale.yaml").display().to_string();
    assert!(here.krm_patch(&["run", "-p", &patch, "web.yaml"]).success().contains("replicas: 3"));
    assert!(
        here.krm_patch_on(&elsewhere.read("app/scale.yaml"), &["run", "-p", "/dev/stdin", "web.yaml"])
            .success()
            .contains("replicas: 3")
    );
}

#[test]
fn each_help_names_a_flag_that_works() {
    let folder = folder();
    for (patch, flag) in
        [("flag.yaml", "--lists merge"), ("flag.yaml", "--lists replace"), ("operations.yaml", "--target Deployment")]
    {
        let words = flag.replace("Deployment", "KIND");
        folder.krm_patch_line(&format!("run -p {patch} app/web.yaml")).refusal(&[&words]);
        folder.krm_patch_line(&format!("run -p {patch} {flag} app/web.yaml")).reports(0, &[]);
    }
    folder.krm_patch_line("run -p typo.yaml app/web.yaml").refusal(&["[near-miss]"]);
    folder.krm_patch_line("run -p typo.yaml --skip near-miss app/web.yaml").reports(0, &[]);
}

#[test]
fn a_fault_of_the_flags_is_at_the_command_line() {
    let folder = folder();
    let said = folder
        .krm_patch_line("run -p operations.yaml --target Deployment/wbe app/web.yaml")
        .refusal(&["Deployment/web"]);
    assert!(said.starts_with("error: the command line: the target") && !said.contains("patches"), "{said}");
    folder.krm_patch_line("run -p gone.yaml app/web.yaml").reports(1, &["error file-access"]);
    for usage in [
        "run app",
        "run -c a -p b",
        "run -c a --lists merge",
        "run -c a --target Pod",
        "run -p a --lists add",
        "run -p a --target Pod/",
        "run -p a --target /web",
    ] {
        assert_eq!(folder.krm_patch_line(usage).status, Some(2), "{usage}");
    }
}

#[test]
fn a_patch_that_is_given_as_a_config_is_pointed_to_the_flag() {
    for patch in ["flag.yaml", "operations.yaml"] {
        folder().krm_patch_line(&format!("run -c {patch} app/web.yaml")).refusal(&["--patch FILE"]);
    }
}
