//! Patches for the text inside a field: several in a row, their findings, and base64.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::support::{Folder, Ran, config, documents};

fn holder(key: &str, text: &str) -> String {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {key: text}}).to_string()
}

fn secret(encoded: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\ndata:\n  db.yaml: {}\n", json!(encoded))
}

/// An entry on one line. `rest` is its keys other than these.
fn entry(key: &str, patch: &str, rest: &str) -> String {
    format!("- {{target: {{version: v1}}, embedded: /data/{key}, patch: {}, {rest}}}\n", json!(patch))
}

/// The first entry is on line 6 of config.yaml.
fn run(resources: &str, entries: &[String], flags: &[&str]) -> Ran {
    let folder = Folder::with(&[("config.yaml", &config("Patch", &format!("patches:\n{}", entries.concat())))]);
    folder.krm_patch_on(resources, &[&["run", "-c", "config.yaml"], flags].concat())
}

fn text_in(output: &str, key: &str) -> String {
    documents(output)[0]["data"][key].as_str().unwrap().to_owned()
}

fn patched(key: &str, text: &str, patch: &str) -> String {
    text_in(&run(&holder(key, text), &[entry(key, patch, "")], &[]).success(), key)
}

#[test]
fn each_entry_sees_what_those_before_it_did() {
    let entries = [
        entry("a", "one: 1.10", ""),
        entry("a", "[{op: test, path: /one, value: 1.10}, {op: copy, from: /one, path: /two}]", ""),
        entry("a", "[{old: '# old', new: '# new'}]", "type: text"),
        entry("a", "three: !env A", ""),
        "- {target: {version: v1}, patch: '[{op: copy, from: /data/a, path: /data/b}]'}\n".to_owned(),
        entry("a", "one: null", ""),
    ];
    for flags in [&[][..], &["--explain"]] {
        let output = run(&holder("a", "zero: 0 # old\n"), &entries, flags).stdout;
        assert_eq!(text_in(&output, "a"), "zero: 0 # new\ntwo: 1.10\nthree: !env A\n");
        assert_eq!(text_in(&output, "b"), "zero: 0 # new\none: 1.10\ntwo: 1.10\nthree: !env A\n");
    }
}

#[test]
fn what_cannot_be_written_is_held_to_the_patch_that_brought_it() {
    for culprit in 0..5 {
        let patch =
            |number| if number == culprit { "s: {deep: {er: 1}}".to_owned() } else { format!("s: {{k{number}: 1}}") };
        let entries: Vec<_> = (0..5).map(|number| entry("a.ini", &patch(number), "")).collect();
        let place = format!("config.yaml:{}: ConfigMap/settings: data[\"a.ini\"].s.deep: INI cannot hold", 6 + culprit);
        run(&holder("a.ini", "[s]\n"), &entries, &[]).refusal(&[&place]);
    }
}

#[test]
fn explain_shows_what_each_patch_changes_inside() {
    let entries = [entry("a", "v: 1.10", ""), entry("a", "p: !env A", "")];
    let said = run(&holder("a", "v: 1.9\n"), &entries, &["--explain"]).stderr;
    let lines: Vec<_> = said.lines().collect();
    assert_eq!(lines.len(), 2, "{said}");
    assert!(lines[0].contains("config.yaml:6: ConfigMap/settings: data.a.v: 1.9 -> 1.10 "), "{said}");
    assert!(lines[1].contains("config.yaml:7: ConfigMap/settings: data.a.p: added !env A "), "{said}");
}

#[test]
fn spellings_survive_removing_moving_and_aliases() {
    let numbers = "{\"ids\": [100000000000000000001, 100000000000000000002], \"old\": {\"share\": 1.0}}";
    assert_eq!(
        patched("a", numbers, "[{op: remove, path: /ids/0}, {op: move, from: /old, path: /new}]"),
        "{\"ids\": [100000000000000000002], \"new\": {\"share\": 1.0}}"
    );
    assert_eq!(
        patched("a", "base: &b\n  key: !secret db\n  port: 1\nlive:\n  <<: *b\n", "base: {port: 2}"),
        "base: &b\n  key: !secret db\n  port: 2\nlive:\n  key: !secret db\n  port: 1\n"
    );
}

#[test]
fn a_list_keeps_its_tag_unless_it_is_replaced() {
    let text = "a: !join\n- b # kept\n- !in [c]\n";
    assert_eq!(patched("a", text, "[{op: add, path: /a/1/-, value: d}]"), "a: !join\n- b # kept\n- !in [c, d]\n");
    assert_eq!(patched("a", text, "a: [{$patch: merge}, d]"), format!("{text}- d\n"));
    assert_eq!(patched("a", "a: !join [b]\n", "a: [{$patch: replace}, c]"), "a: [c]\n");
}

#[test]
fn quotes_do_not_matter_where_a_value_is_only_looked_for() {
    let operations = "- {op: test, path: /l/0/name, value: '${A}'}\n- {op: add, path: '/l/[name=${A}]/v', value: 1}";
    assert_eq!(patched("a", "l:\n- name: ${A}\n", operations), "l:\n- name: ${A}\n  v: 1\n");
}

#[test]
fn a_kubernetes_object_inside_is_still_typed_by_its_schema() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n";
    assert_eq!(patched("a", pod, "metadata: {labels: {v: 1.10}}"), format!("{pod}  labels:\n    v: \"1.10\"\n"));
}

#[test]
fn wrapped_base64_is_read_and_left_alone_if_nothing_changes() {
    let wrapped = secret("d2FpdDog\nMzBzCg==\n");
    assert_eq!(run(&wrapped, &[entry("db.yaml", "wait: 30s", "")], &[]).success(), wrapped);
    let output = run(&wrapped, &[entry("db.yaml", "wait: 5m", "")], &[]).success();
    assert_eq!(text_in(&output, "db.yaml"), BASE64_STANDARD.encode("wait: 5m\n"));
    run(&secret("${ENCODED}"), &[entry("db.yaml", "wait: 5m", "")], &[]).refusal(&["not base64"]);
}

#[test]
fn nothing_of_a_secrets_decoded_text_is_shown() {
    let encoded = BASE64_STANDARD.encode("hunter1: hunter2\n");
    for (patch, rest) in [
        ("hunter1: hunter3", ""),
        ("hunter4: hunter3", ""),
        ("[{op: test, path: '', value: hunter3}]", ""),
        ("[{old: hunter2, new: hunter3}]", "type: text"),
        ("[{old: hunter4, new: hunter3}]", "type: text"),
        ("[{old: a, new: b, hunter3}]", "type: text"),
        ("hunter1: [hunter3]", "format: properties"),
        ("hunter1: hunter3", "format: toml"),
        ("hunter1: hunter3", "format: json"),
    ] {
        let ran = run(&secret(&encoded), &[entry("db.yaml", patch, rest)], &["--diff", "--explain"]);
        let said = ran.stdout + &ran.stderr;
        assert!(!said.is_empty() && !said.contains("hunter") && !said.contains("aHVudGVy"), "{said}");
    }
}

#[test]
fn an_entry_that_makes_no_sense_is_refused() {
    let resources = holder("a", "b");
    let without_pointer = "- {target: {version: v1}, type: text, patch: '[{old: b, new: c}]'}\n".to_owned();
    run(&resources, &[without_pointer], &[]).refusal(&["type: text is for the text inside a field"]);
    run(&resources, &[entry("a", "[{old: b, new: c}]", "type: text, format: ini")], &[]).refusal(&["remove format"]);
    run(&resources, &[entry("a", "[{old: b, new: c}]", "")], &[]).refusal(&["add `type: text`"]);
}

#[test]
fn a_list_in_a_text_loses_nothing_unasked() {
    let text = "jobs:\n- {name: a, every: 1}\n- {name: b, every: 1}\n";
    let run = |options| run(&holder("a.yaml", text), &[entry("a.yaml", "jobs: [{name: b, every: 2}]", options)], &[]);
    run("").reports(1, &["error list-replaced"]);
    assert_eq!(
        text_in(&run("options: {lists: merge}").success(), "a.yaml"),
        text.replace("b, every: 1", "b, every: 2")
    );
    assert_eq!(text_in(&run("options: {lists: replace}").success(), "a.yaml"), "jobs:\n- {name: b, every: 2}\n");
}

#[test]
fn a_later_entry_may_bring_back_what_a_list_in_a_text_lost() {
    for (key, text) in
        [("a.yaml", "hosts: [a, b]\n"), ("a.json", "{\"hosts\": [\"a\", \"b\"]}"), ("a.toml", "hosts = ['a', 'b']\n")]
    {
        let run = |second| run(&holder(key, text), &[entry(key, "hosts: [a]", ""), entry(key, second, "")], &[]);
        run("hosts: [a, b, c]").success();
        run("hosts: [a, c]").reports(1, &["error list-replaced"]);
    }
}
