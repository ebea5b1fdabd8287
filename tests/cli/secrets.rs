//! No value of a Secret reaches a message, a result, a diff or an explanation.

use crate::support::{Folder, config, documents, resource_list};

const SECRET: &str = r#"apiVersion: v1
kind: Secret
metadata:
  name: login
  annotations:
    internal.config.kubernetes.io/path: secret.yaml
    kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"password":"hunter0"}}'
  labels: {team: a}
data:
  token: hunter1
stringData:
  password: hunter2
  app.yaml: |
    users:
    - name: hunter3
    hunter7: a
  broken.yaml: "a: *hunter4"
"#;

/// Entries that succeed, warn or are refused.
const ENTRIES: &[&str] = &[
    "patch: 'stringData: {password: hunter5, new: hunter5}'",
    "patch: 'metadata: {labels: {team: b}}'",
    "patch: 'metadata: {annotations: null}'",
    "patch: '{data: null, stringData: {$patch: replace, a: hunter5}}'",
    "patch: 'stringdata: {password: hunter5}'",
    "patch: 'stringData: {password: [hunter5]}'",
    "patch: 'stringData: hunter5'",
    "patch: 'stringData: {$patch: hunter5}'",
    "patch: '$patch: delete'",
    "patch: 'stringData: {password: \"hunter5}'",
    "patch: 'stringData: {password: *hunter5}'",
    "patch: 'stringData: {password: !!int hunter5}'",
    "patch: 'stringData: {a: hunter5, a: hunter6}'",
    "patch: hunter5",
    "patch: {stringData: {password: hunter5}}",
    "patch: '[{op: test, path: /stringData/password, value: hunter5}]'",
    "patch: '[{op: test, path: \"\", value: {a: hunter5}}]'",
    "patch: '[{op: test, path: /metadata, value: {}}]'",
    "patch: '[{op: move, from: /stringData, path: /data}]'",
    "patch: '[{op: add, path: /data/token/x, value: hunter5}]'",
    "patch: '[{op: add, path: /data, value: hunter5}]'",
    "{embedded: /stringData/app.yaml, patch: 'users: [{name: hunter5}]'}",
    "{embedded: /stringData/app.yaml, patch: '[{op: test, path: /users/0/name, value: hunter5}]'}",
    "{embedded: /stringData/app.yaml, patch: '[{op: remove, path: /bunter7}]'}",
    "{embedded: /stringData/broken.yaml, patch: 'a: b'}",
    "{embedded: /data/token, patch: 'a: b'}",
];

fn patch_config(entry: &str) -> String {
    let entry = entry.strip_prefix('{').and_then(|entry| entry.strip_suffix('}')).unwrap_or(entry);
    config("Patch", &format!("patches:\n- {{target: {{kind: Secret}}, {entry}}}\n"))
}

#[test]
fn no_value_is_shown_whatever_the_patch() {
    for entry in ENTRIES {
        let folder = Folder::with(&[("config.yaml", &patch_config(entry)), ("secret.yaml", SECRET)]);
        let run = folder.krm_patch(&["run", "-c", "config.yaml", "--diff", "--explain", "secret.yaml"]);
        let function = folder.krm_patch_on(&resource_list(SECRET, &patch_config(entry)), &[]);
        let results = documents(&function.stdout)[0]["results"].to_string();
        assert!(!run.stderr.is_empty() && results != "null", "{entry} had nothing to say");
        let shown = [run.stdout, run.stderr, function.stderr, results].concat();
        assert!(!shown.contains("hunter"), "{entry}:\n{shown}");
    }
}

#[test]
fn a_diff_still_shows_which_keys_changed() {
    let folder = Folder::with(&[("config.yaml", &patch_config(ENTRIES[0]))]);
    let diff = folder.krm_patch_on(SECRET, &["run", "-c", "config.yaml", "--diff"]).success();
    let changed: Vec<_> = diff.lines().skip(2).filter(|line| line.starts_with(['-', '+'])).collect();
    assert_eq!(changed, ["-  password: (withheld, old)", "+  password: (withheld, new)", "+  new: (withheld, new)"]);
}
