//! No value of a Secret reaches a message, a result, a diff or an explanation.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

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

/// Ways to write a Secret's entry, where `@` stands for the value.
const ENTRY_FORMS: &[&str] = &[
    "k: @",
    "k: '@'",
    "k: \"@\"",
    "k: !@",
    "k: &@",
    "k: !@ @",
    "k: !!str @",
    "k: &@ @",
    "k: #@",
    "k: a # @",
    "# k: @",
    "#@",
    "k: |\n  @\n  @",
    "k: >- # @\n  @",
    "k: |+\n  @\n",
    "k:\n  @",
    "k: @\n  @",
    "k: \"@\n  @\"",
    "k: [@, @]",
    "k: {@: @}",
    "k:\n  @: @",
    "k:\n- @",
    "k: a\nk: @",
    "k: @\nk: a",
    "<<: {k: @}",
    "<<: [{k: @}, {l: @}]",
    "<<: &@\n  k: @",
    "!!merge <<: {k: @}",
    "k: &@ @\nl: *@",
    "? k\n: @",
    "k: !<@> a",
    "80: @",
];

/// Places for such entries, where `$` stands for them and its line's indentation is theirs.
const PLACES: &[&str] = &[
    "kind: Secret\nmetadata: {name: s}\nstringData:\n  mode: a\n  $\n",
    "# @\nkind: Secret # @\nmetadata: {name: s}\ndata:\n  $\n  mode: a\n# @\n---\n# @\n",
    "kind: Secret\nmetadata:\n  name: s\n  stringData:\n    $\n",
    "kind: Secret\nmetadata:\n  name: s\nstringdata:\n  $\n",
    "kind: Secret\nmetadata:\n  name: s\n$\n",
    "kind: Secret\nmetadata:\n  name: s\n  annotations:\n    note: | # @\n      a\n    kapp.k14s.io/original:\n      $\n",
    "<<: {kind: Secret}\nmetadata: {name: s}\n<<:\n  stringData:\n    $\n",
    "kind: Secret\nmetadata: {name: s}\nstringData: {k: a,@}\ndata:\n  $\n",
    "kind: SecretList\nitems:\n- kind: Secret\n  metadata: {name: s}\n  data:\n    $\n",
    "kind: List\nitems:\n- {kind: A, metadata: {name: a}, x: &x @}\n- kind: Secret\n  metadata: {name: s}\n  stringData:\n    mode: *x\n    $\n",
    "kind: List\nitems:\n- kind: Secret\n  metadata: {name: s}\n  stringData:\n    mode: &x @\n    $\n- {kind: A, metadata: {name: a}, x: *x}\n",
    "kind: A\nmetadata: {name: a}\n---\n# @\nkind: Secret\nmetadata: {name: s}\ndata:\n  $\n",
];

/// Lists of entries for the Secret `s`.
const EDITS: &[&str] = &[
    "[{patch: 'stringData: {mode: @new}'}]",
    "[{patch: 'metadata: {labels: {a: b}}'}]",
    "[{patch: '{data: null, stringData: {k: null}}'}]",
    "[{patch: '$patch: delete'}]",
    "[{patch: '[{op: replace, path: /kind, value: Locked}]'}, {patch: '{data: {k: @new}, stringData: {k: @new}}'}]",
    "[{patch: '[{op: replace, path: /kind, value: B}, {op: replace, path: /metadata/name, value: t}]'}]",
    "[{path: 'stringData: {k: @}'}]",
    "[{path: \"stringData:\\n  k: @\\n\"}]",
];

fn secret_file(place: &str, forms: &[&str]) -> String {
    let line = place.lines().find(|line| line.ends_with('$')).unwrap();
    let line_break = format!("\n{}", line.trim_end_matches('$'));
    place.replace('$', &forms.join("\n").replace('\n', &line_break)).replace('@', "hunter")
}

/// Returns whether it printed a diff.
fn assert_nothing_is_shown(file: &str, edit: &str) -> bool {
    let entries = edit.replace("{pat", "{target: {name: s}, pat").replace('@', "hunter");
    let folder = Folder::with(&[("config.yaml", &config("Patch", &format!("patches: {entries}\n"))), ("s.yaml", file)]);
    let run = folder.krm_patch_line("run -c config.yaml --diff --explain s.yaml");
    assert!(matches!(run.status, Some(0 | 1)), "{file}{run:?}");
    let check = folder.krm_patch_line("check --format json s.yaml");
    let has_diff = !run.stdout.is_empty();
    let shown = [run.stdout, run.stderr, check.stdout, check.stderr].concat();
    assert!(!shown.contains("hunter"), "{edit} on\n{file}\nshows\n{shown}");
    has_diff
}

#[test]
fn no_value_is_shown_in_whatever_form_it_is_written() {
    let mut diffs = 0;
    for (row, form) in ENTRY_FORMS.iter().enumerate() {
        for (column, place) in PLACES.iter().enumerate() {
            let edit = EDITS[(row + column) % EDITS.len()];
            diffs += usize::from(assert_nothing_is_shown(&secret_file(place, &[form]), edit));
        }
    }
    assert!(diffs > ENTRY_FORMS.len() * PLACES.len() / 2, "{diffs}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_value_is_shown_in_any_mix_of_forms(
        forms in subsequence(ENTRY_FORMS, 1..4).prop_shuffle(),
        place in select(PLACES),
        edit in select(EDITS),
        line_break in select(&["\n", "\r\n"][..]),
    ) {
        // Each form gets keys of its own, since a repeated one is refused before there is a diff.
        let forms: Vec<_> = forms.iter().zip(0..).map(|(form, number)| form.replace("k:", &format!("k{number}:"))).collect();
        let forms: Vec<_> = forms.iter().map(String::as_str).collect();
        assert_nothing_is_shown(&secret_file(place, &forms).replace('\n', line_break), edit);
    }
}

#[test]
fn a_diff_shows_what_is_public_and_leaves_other_resources_as_they_are() {
    let file = "# about a\nkind: A\nmetadata:\n  name: a # first\n---\nkind: Secret\nmetadata:\n  name: s\n\
                stringData:\n  k: hunter # old\n  k: hunter\n---\n# about b\nkind: B\nmetadata:\n  name: b\n";
    let patch = "patches:\n- {target: {kind: A|B}, patch: '[{op: add, path: /metadata/namespace, value: x}]'}\n";
    let folder = Folder::with(&[("c.yaml", &config("Patch", patch))]);
    let expected = "--- stdin\n+++ stdin\n@@ -2,6 +2,7 @@\n kind: A\n metadata:\n   name: a # first\n+  namespace: x\n ---\n \
                    kind: Secret\n metadata:\n@@ -14,3 +15,4 @@\n kind: B\n metadata:\n   name: b\n+  namespace: x\n";
    assert_eq!(folder.krm_patch_on(file, &["run", "-c", "c.yaml", "--diff"]).success(), expected);

    let file = file.replace("  k: hunter\n", "");
    folder.write("c.yaml", config("Patch", &patch.replace("A|B", "Secret")));
    let diff = folder.krm_patch_on(&file, &["run", "-c", "c.yaml", "--diff"]).success();
    assert!(
        diff.ends_with("   name: s\n+  namespace: x\n stringData:\n   k: (withheld) # (withheld)\n ---\n"),
        "{diff}"
    );
}

#[test]
fn a_diff_of_a_stream_that_loses_a_document_withholds_each_secret() {
    let secret = |name| format!("# was hunter\nkind: Secret\nmetadata:\n  name: {name}\nstringData:\n  k: hunter\n");
    let plain = |name| format!("kind: A\nmetadata:\n  name: {name}\n");
    let file = [secret("s"), plain("a"), secret("t"), plain("b"), plain("c"), secret("u")].join("---\n");
    for gone in ["s", "a", "t", "b", "u", "s|u", "a|t|b"] {
        let delete = format!("- {{target: {{name: '{gone}'}}, patch: '$patch: delete'}}\n");
        let label = "- {target: {kind: Secret|A}, patch: 'metadata: {labels: {seen: here}}'}\n";
        let folder = Folder::with(&[("c.yaml", &config("Patch", &format!("patches:\n{delete}{label}")))]);
        let diff = folder.krm_patch_on(&file, &["run", "-c", "c.yaml", "--diff"]).success();
        assert!(!diff.contains("hunter"), "{gone}: {diff}");
        assert_eq!(diff.matches("seen: here").count(), 6 - gone.split('|').count(), "{gone}: {diff}");
    }
}
