//! The source line under a finding: when it is shown, and that none of a Secret ever is.

use serde_json::Value;

use crate::support::web::WEB;
use crate::support::{Folder, Ran, config, resource_list};

const HIDDEN: &str = "otter";
const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: door}\nstringData: {app.yaml: 'a: b'}\n";
const BAD_SERVICE: &str = r#"{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"typ": 1}}"#;

#[track_caller]
fn assert_withheld(ran: &Ran) {
    assert!(ran.said().contains(": ") && !ran.stderr.contains(HIDDEN), "{}", ran.stderr);
}

fn patch(entries: &str, files: &[(&str, &str)]) -> Ran {
    let folder = Folder::with(files);
    folder.write("config.yaml", config("Patch", &format!("patches:{entries}\n")));
    folder.krm_patch_on(&format!("{SECRET}---\n{WEB}"), &["run", "-c", "config.yaml"])
}

#[test]
fn the_place_is_marked_in_the_line_as_the_file_has_it() {
    let ran = patch("\n- target: {name: web}\n  patch: |\n    spec:\n      strategy: {$patch: drop}", &[]);
    assert!(ran.stderr.contains("\n9 |       strategy: {$patch: drop}\n  |   "), "{}", ran.stderr);
}

#[test]
fn a_bom_and_crlf_change_neither_the_line_nor_the_column() {
    let check = |text: &str, format| Folder::with(&[]).krm_patch_on(text, &["check", "--format", format]);
    let (clean, saved) = (format!("{BAD_SERVICE}\n"), format!("\u{feff}{BAD_SERVICE}\r\n"));
    assert_eq!(check(&clean, "text").stderr, check(&saved, "text").stderr);
    let report: Value = serde_json::from_str(&check(&saved, "json").stdout).unwrap();
    let typo = report["findings"].as_array().unwrap().iter().find(|finding| finding["field"] == "spec.typ").unwrap();
    assert_eq!(typo["column"], BAD_SERVICE.find("\"typ\"").unwrap() + 1);
}

#[test]
fn a_long_line_is_cut_around_the_place_and_steers_no_terminal() {
    let padding = format!("\"status\": {{\"x\": \"{}\u{202e}\u{85}\"}}, ", "é".repeat(100_000));
    let service = BAD_SERVICE.replace("\"spec\"", &format!("{padding}\"spec\""));
    let stderr = Folder::with(&[]).krm_patch_on(&service, &["check"]).stderr;
    assert!(stderr.contains("1 | ...é") && stderr.contains("\"typ\": 1"), "{stderr}");
    assert!(stderr.lines().all(|line| line.len() < 400) && !stderr.contains(['\u{202e}', '\u{85}']), "{stderr}");
}

#[test]
fn a_resource_beside_a_secret_is_shown_unless_they_share_a_line_or_a_value() {
    let check = |text: String| Folder::with(&[]).krm_patch_on(&text, &["check"]);
    let secret = r#"{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"a": "otter"}}"#;
    let apart = check(format!("{secret}\n---\n{BAD_SERVICE}\n"));
    assert_withheld(&apart);
    assert!(apart.stderr.contains("\"typ\": 1"), "{}", apart.stderr);

    assert_withheld(&check(format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{secret}, {BAD_SERVICE}]}}"#)));
    let items = [BAD_SERVICE.replace(": 1", ": &word otter"), secret.replace("\"otter\"", "*word")];
    assert_withheld(&check(format!("apiVersion: v1\nkind: List\nitems:\n- {}\n- {}\n", items[0], items[1])));
}

#[test]
fn text_that_does_not_parse_is_not_shown() {
    assert_withheld(&Folder::with(&[]).krm_patch_on("kind: Secret\ndata: {a: otter\n", &["check"]));
    assert_withheld(&patch(" [{target: {name: door}, path: p.yaml}]", &[("p.yaml", "word: 'otter\n")]));
    assert_withheld(&patch(" [{target: {name: door}, patch: 'word: [otter'}]", &[]));
}

#[test]
fn a_patch_for_a_secret_is_not_shown_wherever_its_fault_is_found() {
    for entries in [
        "\n- target: {kind: Secret}\n  patch: |\n    metadata: {labels: {a: otter, $patch: nothing}}",
        " [{target: {name: door}, patch: 'data: {a: otter}', typ: json}]",
        " [{target: {name: dor}, patch: 'stringdata: {a: otter}'}]",
        " [{target: {name: door}, patch: '[{op: ad, path: /data/a, value: otter}]'}]",
        " [{target: {name: door}, embedded: /stringData/app.yaml, patch: '{a: otter, a: otter}'}]",
        " [{target: {kind: 'Sec.*'}, patch: '{a: otter, a: otter}'}]",
        " [{target: {name: web}, patch: 'spec: {$patch: drop}'}, {target: {name: door}, patch: 'data: {a: otter}'}]",
    ] {
        assert_withheld(&patch(entries, &[]));
    }
    for (entry, text) in [
        ("target: {kind: Secret}", "{a: otter, a: otter}"),
        ("target: {name: door}", "- {op: ad, path: /data/a, value: otter}"),
        ("target: {name: door}, embedded: /stringData/app.yaml", "spec: {a: otter, a: otter}"),
    ] {
        assert_withheld(&patch(&format!(" [{{{entry}, path: p.yaml}}]"), &[("p.yaml", text)]));
    }
}

#[test]
fn an_inline_patch_for_a_secret_is_not_shown_under_an_orchestrator() {
    let config = config("Patch", "patches:\n- target: {kind: Secret}\n  patch: |\n    {a: otter, a: otter}\n");
    assert_withheld(&Folder::with(&[]).krm_patch_on(&resource_list(SECRET, &config), &[]));
}

#[test]
fn a_file_that_a_secret_generator_reads_is_not_shown() {
    let manifest = BAD_SERVICE.replace(": 1", ": \"otter\"");
    let folder = Folder::with(&[("files/service.json", &manifest), ("settings.yaml", "password: otter\n")]);
    assert!(folder.krm_patch(&["check", "files"]).stderr.contains(HIDDEN));
    folder.write("generator.yaml", "apiVersion: builtin\nkind: SecretGenerator\nfiles: [files/service.json]\n");
    for kustomization in [
        "secretGenerator: [{name: a, files: [key=files/service.json]}]",
        "SecretGenerator: [{name: a, Env: files/service.json}]",
        "generators: [generator.yaml]",
    ] {
        folder.write("kustomization.yaml", kustomization);
        assert_withheld(&folder.krm_patch(&["check", "."]));
        assert_withheld(&folder.krm_patch(&["check", "files"]));
    }
}

#[test]
fn under_kpt_a_finding_is_among_the_results_and_not_on_stderr() {
    let run = |annotations: &str| {
        let item = WEB.replace("  name: web\n", &format!("  name: web\n  annotations: {{{annotations}}}\n"));
        let config = config("Patch", "patches: [{target: {name: wbe}, patch: 'a: b'}]\n");
        let ran = Folder::with(&[]).krm_patch_on(&resource_list(&item, &config), &[]);
        assert!(ran.stdout.contains("[no-match]"), "{ran:?}");
        ran
    };
    let from_source = "internal.config.kubernetes.io/seqindent: compact";
    run(from_source).reports(1, &["error no-match"]);
    run(&format!("{from_source}, internal.config.kubernetes.io/id: '1'")).reports(1, &[]);
}
