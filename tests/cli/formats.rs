//! `krm-patch check --format`, and what no format lets through.

use serde_json::{Value, json};

use crate::support::web::{WEB, patch_config};
use crate::support::{Folder, Ran, documents, resource_list};

const FORMATS: [&str; 4] = ["text", "json", "sarif", "github"];

/// A line break, a carriage return, a terminal's escape in both forms, a line separator and a turn of direction.
const STEERING: [char; 6] = ['\n', '\r', '\u{1b}', '\u{9b}', '\u{2028}', '\u{202e}'];
/// The same, as YAML and JSON write them between double quotes.
const ODD: &str = r"a\n::error::b\r\u001b[2J\u009b\u2028\u202ez";

/// An error at `in/a.yaml:6`, a warning at `in/more/b.yaml:15`, and a file without either.
fn manifests() -> Folder {
    Folder::with(&[
        ("in/a.yaml", &WEB.replace("replicas: 1", "replicas: many")),
        ("in/more/b.yaml", &(WEB.replace("name: web", "name: api") + "        hibernate: true\n")),
        ("clean.yaml", WEB),
    ])
}

#[track_caller]
fn parsed(ran: Ran, status: i32) -> Value {
    let stdout = ran.reports(status, &[]).stdout;
    serde_json::from_str(&stdout).unwrap_or_else(|error| panic!("{error} in: {stdout}"))
}

/// What stands at these JSON pointers in each element of a list.
#[track_caller]
fn columns(list: &Value, pointers: &[&str]) -> Value {
    let cell =
        |row: &Value, pointer: &str| row.pointer(pointer).unwrap_or_else(|| panic!("no {pointer}: {row}")).clone();
    let cells = |row| pointers.iter().map(|pointer| cell(row, pointer)).collect::<Value>();
    list.as_array().unwrap().iter().map(cells).collect()
}

#[track_caller]
fn assert_nothing_steers(output: &str) {
    assert!(output.contains("[2J"), "the odd text is missing from {output:?}");
    for line in output.split('\n') {
        assert!(!line.contains(STEERING) && !line.starts_with("::error::b"), "{output:?}");
    }
}

#[test]
fn json_gives_each_part_of_a_finding() {
    let folder = manifests();
    let report = parsed(folder.krm_patch_line("check --format json in"), 1);
    assert_eq!(
        columns(&report["findings"], &["/rule", "/severity", "/file", "/line", "/field"]),
        json!([
            ["wrong-type", "error", "in/a.yaml", 6, "spec.replicas"],
            ["unknown-field", "warning", "in/more/b.yaml", 15, "spec.template.spec.containers[name=app].hibernate"],
        ])
    );
    let warning = &report["findings"][1];
    assert_eq!(warning["message"], "Container has no such field in Kubernetes 1.34 to 1.36");
    assert_eq!(warning["hint"], "check its spelling and indentation");
    assert!(warning["resource"].to_string().contains("api") && report["summary"].is_object(), "{report}");
    assert_eq!(parsed(folder.krm_patch_line("check --format json clean.yaml"), 0)["findings"], json!([]));
}

#[test]
fn json_has_null_for_what_a_finding_lacks() {
    let name = r#"a "b\c.yaml"#;
    let report = parsed(Folder::with(&[(name, "a: 1\nb: c: d\n")]).krm_patch(&["check", "--format", "json", name]), 1);
    assert_eq!(
        columns(&report["findings"], &["/rule", "/file", "/line", "/resource", "/field"]),
        json!([["invalid-yaml", name, 2, null, null]])
    );
}

#[test]
fn sarif_gives_each_findings_rule_level_and_place() {
    const URI: &str = "/locations/0/physicalLocation/artifactLocation/uri";
    const LINE: &str = "/locations/0/physicalLocation/region/startLine";
    let folder = manifests();
    folder.write("in/x y#1.yaml", folder.read("in/more/b.yaml").replace("name: api", "name: cron"));
    let log = parsed(folder.krm_patch_line("check --format sarif in"), 1);
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(columns(&log["runs"], &["/tool/driver/name"]), json!([["krm-patch"]]));
    let results = &log["runs"][0]["results"];
    assert_eq!(
        columns(results, &["/ruleId", "/level", URI, LINE]),
        json!([
            ["wrong-type", "error", "in/a.yaml", 6],
            ["unknown-field", "warning", "in/more/b.yaml", 15],
            ["unknown-field", "warning", "in/x%20y%231.yaml", 15],
        ])
    );
    assert!(
        results[1]["message"]["text"].as_str().unwrap().contains("check its spelling and indentation"),
        "{results}"
    );
    assert_eq!(parsed(folder.krm_patch_line("check --format sarif clean.yaml"), 0)["runs"][0]["results"], json!([]));
}

#[test]
fn github_gives_one_workflow_command_for_each_finding() {
    let folder = manifests();
    let stdout = folder.krm_patch_line("check --format github in").reports(1, &[]).stdout;
    let [error, warning] = stdout.lines().collect::<Vec<_>>()[..] else { panic!("{stdout}") };
    assert!(error.starts_with("::error file=in/a.yaml,line=6,") && error.contains("wrong-type"), "{error}");
    assert!(
        warning.starts_with("::warning file=in/more/b.yaml,line=15,") && warning.contains("hibernate"),
        "{warning}"
    );
    assert_eq!(folder.krm_patch_line("check --format github clean.yaml").success(), "");
}

#[test]
fn github_escapes_what_would_end_a_property_or_a_command() {
    let folder = Folder::with(&[("a,b::c%0A.yaml", &format!("{WEB}  100%: true\n"))]);
    let command = folder.krm_patch_line("check --format github a,b::c%0A.yaml").success();
    assert!(command.starts_with("::warning file=a%2Cb%3A%3Ac%250A.yaml,line=15,"), "{command}");
    assert!(command.contains("100%25"), "{command}");
}

#[test]
fn what_strictness_fails_is_an_error_in_every_format() {
    let check = |format: &str| manifests().krm_patch(&["check", "--strict", "--format", format, "in/more"]);
    check("text").reports(1, &["error unknown-field"]);
    assert_eq!(parsed(check("json"), 1)["findings"][0]["severity"], "error");
    assert_eq!(parsed(check("sarif"), 1)["runs"][0]["results"][0]["level"], "error");
    assert!(check("github").reports(1, &[]).stdout.starts_with("::error "));
}

#[test]
fn no_format_holds_a_secrets_value() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {pin: 86427531}\n";
    for format in FORMATS {
        let ran = Folder::with(&[]).krm_patch_on(secret, &["check", "--format", format]);
        let output = ran.stdout + &ran.stderr;
        assert!(output.contains("wrong-type") && !output.contains("86427531"), "{output}");
    }
}

#[test]
fn control_characters_in_a_name_a_key_or_a_file_name_are_escaped_in_every_format() {
    let misspelt = format!("{WEB}  pasued: true\n");
    let odd_file_name: String = serde_json::from_str(&format!("\"{ODD}.yaml\"")).unwrap();
    for (file, text) in [
        ("web.yaml", misspelt.replace("name: web", &format!("name: \"{ODD}\""))),
        ("web.yaml", misspelt.replace("pasued", &format!("\"{ODD}\""))),
        (&odd_file_name, misspelt.clone()),
    ] {
        for format in FORMATS {
            let ran = Folder::with(&[(file, &text)]).krm_patch(&["check", "--format", format, file]);
            // A URI has its own escape for the bracket.
            assert_nothing_steers(&(ran.stdout + &ran.stderr).replace("%5B", "["));
        }
    }
}

#[test]
fn control_characters_in_a_pointer_are_escaped_in_messages_and_results() {
    let config = patch_config("", &format!(r#"[{{op: remove, path: "/spec/{ODD}"}}]"#));
    let ran = Folder::with(&[]).krm_patch_on(&resource_list(WEB, &config), &[]).reports(1, &["error missing-path"]);
    assert_nothing_steers(&ran.stderr);
    let message = documents(&ran.stdout)[0]["results"][0]["message"].clone();
    assert_nothing_steers(message.as_str().unwrap());
}

#[test]
fn control_characters_in_a_changed_key_are_escaped_in_an_explanation() {
    let config = patch_config("", &format!(r#"metadata: {{labels: {{"{ODD}": "{ODD}"}}}}"#));
    let ran = Folder::with(&[("config.yaml", &config)]).krm_patch_on(WEB, &["run", "-c", "config.yaml", "--explain"]);
    assert_nothing_steers(&ran.stderr);
}

#[test]
fn sarif_has_what_github_asks_for() {
    let folder = Folder::with(&[(".git/HEAD", ""), ("apps/web.yaml", &format!("{WEB}  '{{x}}': 1\n"))]);
    let check = |path: &str| {
        let mut command = folder.command(crate::support::BINARY, &["check", "--format=sarif", path]);
        let ran = Ran::of(command.current_dir(folder.path().join("apps")));
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["runs"][0].take()
    };
    let run = check("web.yaml");
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "apps/web.yaml");
    assert!(run["results"][0]["message"]["text"].as_str().unwrap().contains("{{x}}"), "{run}");
    assert!(run["tool"]["driver"]["rules"][0]["help"]["markdown"].as_str().unwrap().contains("- Mend: "), "{run}");

    let without_input = check("-");
    assert_eq!(without_input["results"], json!([]));
    assert_eq!(without_input["invocations"][0]["executionSuccessful"], false);
    assert_eq!(without_input["invocations"][0]["toolExecutionNotifications"][0]["level"], "error");
}
