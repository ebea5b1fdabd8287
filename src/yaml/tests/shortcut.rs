//! Where the shortcut gives a tree, it is the full parser's.

use proptest::collection::vec;
use proptest::sample::select;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::yaml::invariants::shortcut_agrees;

const STARTS: &[&str] = &["", "", "", "", "  ", "  ", "- ", "- ", "  - ", "-  ", " ", "    ", "- - "];

#[rustfmt::skip]
const LINES: &[&str] = &[
    "a:", "a:", "a: # c", "a: b", "a: b", "a: b", "a b: c d  # e", "'a': \"b\"", "a: ''", "a: b#c:d", "a: -1", "<<: {}", "a: ~",
    "a: |", "a: |-", "|", "a: []", "a: [b, \"c\",-d,]", "{}", "b", "--v=1", "", "", "# c", "---", "--- # c", "...", "---a: b",
    "a: b: c", "a : b", "a:b", "a: 'b''c'", "a: \"b\"#c", "a: [b c]", "a: [-]", "a: [,]", "a: -", "a: - b", ".a: b", "a: b:",
];

#[test]
fn it_takes_what_kustomize_and_kpt_write() {
    assert!(shortcut_agrees(
        "# c\nitems:\n- # c\n  kind: A\n  metadata:\n    annotations:\n      id: |\n        a: b\n\n        # c\n      index: '0'\n  \
         spec:\n    args:\n    - --v=1\n    - \"on\"\n    command: [a, \"b\"]\n    resources: {}\n---\n- a\n"
    ));
}

#[test]
fn it_agrees_on_any_lines() {
    let texts = vec((select(STARTS), select(LINES)), 1..6)
        .prop_map(|lines| lines.into_iter().flat_map(|(start, line)| [start, line, "\n"]).collect::<String>());
    let mut runner = TestRunner::deterministic();
    let taken = (0..60_000).filter(|_| shortcut_agrees(&texts.new_tree(&mut runner).unwrap().current())).count();
    assert!(taken > 3000, "it took only {taken}");
}
