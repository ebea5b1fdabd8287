//! Each case is a text before and after. The edit is to give the first the value of the second.

use super::{parse, read, root};
use crate::yaml::Dialect::{self, Kubectl, Kustomize};
use crate::yaml::Edit;

fn check_in(dialect: Dialect, cases: &[(&str, &str)]) {
    for (before, after) in cases {
        let (source, wanted) = (parse(before), read(after, dialect));
        let written = source.rewrite(&[(root(&source).id(), Edit::Replace(&wanted))], dialect).unwrap();
        assert_eq!(written.text, *after, "from {before:?}");
        assert_eq!(written.emitted_afresh, [], "from {before:?}");
    }
}

fn check(cases: &[(&str, &str)]) {
    check_in(Kubectl, cases);
    check_in(Kustomize, cases);
}

#[test]
fn only_the_changed_scalar_is_written() {
    check(&[
        ("a: 0400 # mode\n\nb:   1   # count\nc: yes\n", "a: 0400 # mode\n\nb:   2   # count\nc: yes\n"),
        ("a: 'x'\nb: \"x\"\nc: x\n", "a: 'it''s'\nb: \"z\"\nc: \"on\"\n"),
        ("a: '1'\nb: !!str 80\nc: !Ref x\n", "a: 1\nb: 81\nc: !Ref z\n"),
        ("a:\n  on the next line\nb : 1\n", "a:\n  changed\nb : 2\n"),
        ("é: größer # ü\nb: 1\n", "é: 日本語 # ü\nb: 2\n"),
        ("? a\n: 1\n? b\nc: 1\n", "? a\n: 2\nb: 2\nc: 1\n"),
        ("? a\n:b: 1\n", "a: 1\n:b: 1\n"),
        ("a:\nb: # none\nc: &c\n", "a: 1\nb: x # none\nc: &c 2\n"),
    ]);
}

#[test]
fn comments_come_go_and_move_with_their_entries() {
    check(&[
        ("a: 1\n# about b\nb: 2 # beside\n  # below b\nc: 3\n", "a: 1\nc: 3\n"),
        ("a: 1\n\n# a heading\n\n# about b\nb: 2\nc: 3\n", "a: 1\n\n# a heading\n\nc: 3\n"),
        ("# header\na: 1\nb: 2\n# footer\n", "# header\nb: 2\nc: 3\n# footer\n"),
        ("l:\n# one\n- a # 1\n# two\n- b # 2\n", "l:\n# two\n- b # 2\n# one\n- a # 1\n"),
        ("a:\n  b: 1\n# about c\nc: 1\n", "a:\n  b: 1\n  d: 2\n# about c\nc: 1\n"),
    ]);
}

#[test]
fn list_elements_pair_by_equality_then_name_then_position() {
    check(&[
        ("- --a # a\n- --v=1 # why\n- --b=1 # b\n", "- --new\n- --newer\n- --v=2 # why\n- --c=1\n"),
        ("- --v\n- '1' # why\n", "- --v\n- '2' # why\n"),
        ("- --k=a # a\n- --k=b # b\n- z\n", "- --k=b # b\n- --k=c # a\n"),
        ("- name: a # a\n  v: 1\n- name: b # b\n  v: 2\n", "- name: b # b\n  v: 3\n- name: a # a\n  v: 4\n"),
        ("- name: a # renamed\n  mode: 0400\n", "- name: b # renamed\n  mode: 0400\n"),
        ("- name: a # gone\n  v: 1\n", "- name: b\n  v: 2\n"),
        ("- port: 1 # first\n- port: 2 # second\n", "- port: 3 # first\n- port: 4 # second\n"),
    ]);
}

#[test]
fn the_first_key_shares_the_line_of_its_dash() {
    check(&[
        ("- a: 1 # a\n  b: 2\n", "- b: 2\n"),
        ("- a: 1\n  # about b\n  b: 2\n", "- # about b\n  b: 2\n"),
        ("- # head\n  a: 1\n  b: 2\n", "- # head\n  b: 2\n"),
        ("- - a\n  - b\n", "- - c\n  - a\n  - b\n"),
    ]);
}

#[test]
fn collections_empty_fill_and_change_kind() {
    check(&[
        ("a: # list\n- 1\nb:\n  c: 1\n", "a: [] # list\nb: {}\n"),
        ("a: [] # list\nb: {}\nc: ~\n", "a: # list\n- 1\nb:\n  k: 1\nc:\n- k: 1\n  l: 2\n"),
        ("- a: 1\n- x # note\n", "- {}\n- # note\n  k: 1\n"),
        ("a:\n- 1\nb:\n  k: 1\n", "a:\n  k: 1\nb: text\n"),
        ("# header\na: 1\n", "# header\n{}\n"),
        ("--- text\n", "--- \na: 1\n"),
    ]);
}

#[test]
fn new_text_takes_the_habits_of_the_file() {
    check(&[
        ("a:\n    b:\n      -   c: 1\n", "a:\n    b:\n      -   c: 1\nd:\n    e:\n      -   f: 1\n          g: 2\n"),
        ("\u{feff}a: 1\r\nb: 2\r\n", "\u{feff}a: 1\r\nb:\r\n- |\r\n  x\r\n\r\n  z\r\nc: 3\r\n"),
        ("a: 1\nb:\n- x", "a: 1\nb:\n- x\n- z\nc: 2"),
        ("a: 1\nb: 2", "a: 1"),
        ("  a: 1\n", "  a: 1\n  b: 2\n"),
    ]);
}

#[test]
fn block_scalars_take_in_nothing_around_them() {
    check(&[
        ("a: x # note\nb: 1\n", "a: | # note\n  one\n  two\nb: 1\n"),
        ("a: x\n    # deeper\nb: 1\n", "a: \"one\\ntwo\\n\"\n    # deeper\nb: 1\n"),
        ("a: x\n\nb: 1\n", "a: \"one\\n\\n\"\n\nb: 1\n"),
        ("a: |+\n  x\n\nb: 1\n\nc: 1\n", "a: |+\n  x\n\nc: 1\n"),
        ("a: |+\n  x\n\n# end\n", "a: |+\n  x\n\nb: 1\n# end\n"),
        ("a: | # note\n      x\n      # text\n\nb: >-\n  x\n", "a: |- # note\n      z\n      # text\n\nb: >-\n  z\n"),
        ("a: x\nb: 1\n", "a: |2\n    indented\n  less\nb: 1\n"),
        ("a: 1", "a: \"x\\n\""),
        ("a: |\n  x", "a: |\n  z\n"),
        ("a: |\n  x\nb: 1", "a: |\n  x\n"),
        ("a: | # note\n  x\n", "a: 1 # note\n"),
    ]);
    check_in(Kubectl, &[("a: |\n  x", "a: |\n  x\nb: 1")]);
    check_in(Kustomize, &[("a: |\n  x", "a: x\nb: 1")]);
}

#[test]
fn flow_collections_keep_their_commas_and_comments() {
    check(&[
        ("a: [x, 'z']\nb: { k: 1 }\n", "a: [w, x, 'z', \"p,q\"]\nb: { k: 1, l: [1, {m: 2}] }\n"),
        ("a: [x, w, z]\nb: [x]\n", "a: [w]\nb: []\n"),
        ("a: [\n  x, # 1\n  z # 2\n]\n", "a: [\n  x, # 1\n  z, # 2\n  w\n]\n"),
        ("a: [ # open\n  x, # 1\n  # above\n  z, # 2\n]\n", "a: [ # open\n  # above\n  z, # 2\n]\n"),
        ("a: [x, # 1\n  z]\n", "a: [x # 1\n  ]\n"),
        ("a: {k: }\n", "a: {k: , l: 1 }\n"),
        ("a: [k: 1, l: 2]\nb: {k, l: }\n", "a: [k: 2, {l: 2, m: 3}]\nb: {k: 1, l: 2 }\n"),
    ]);
}

#[test]
fn json_stays_json_in_its_own_layout() {
    check(&[
        (r#"{"a":1,"b":[],"c":"x"}"#, r#"{"a":"on","b":[1,{"k":null}],"c":"x\ny","d":{"e":"f"}}"#),
        ("{\"a\": [\"x\"]}\n", "{\"a\": [\"x\", \"z\"], \"b\": {\"c\": 1, \"d\": 2}}\n"),
        (
            "{\n\t\"a\": [],\n\t\"b\": [\"x\"],\n\t\"c\": 1\n}\n",
            "{\n\t\"a\": [\n\t\t1\n\t],\n\t\"b\": [\"x\", {\"k\": 1}],\n\t\"d\": {\n\t\t\"e\": {}\n\t}\n}\n",
        ),
    ]);
}

#[test]
fn an_edit_never_travels_along_an_alias() {
    check(&[
        ("a: &x 1\nb: *x\nc: 1\n", "a: &x 1\nb: *x\nc: 2\n"),
        ("a: &x 1\nb: *x # note\n", "a: &x 2\nb: 1 # note\n"),
        ("a: &x\n  m: 0400\n  l: [on]\nb: *x\n", "a: &x\n  m: 0400\n  l: [on]\nb:\n  m: 0400\n  l: [on]\n  k: 1\n"),
        ("a: &x\n  m: 0400\nb: [*x]\n", "b: [{m: 0400}]\n"),
        ("- &x a\n- b\n- [*x]\n", "- [a]\n- b\n- &x a\n"),
        ("a: &x k\n*x : 1\n", "a: &x l\nk: 1\n"),
    ]);
}

#[test]
fn a_merge_key_stays_while_overrides_suffice() {
    let base = "a: &x\n  k: 0400\n  l: 2\n";
    let with_base = |text| format!("{base}{text}");
    let before = with_base("b:\n  <<: *x\n  m: 3\n");
    check(&[
        (&before, &with_base("b:\n  <<: *x\n  m: 3\n  l: 4\n  o: 5\n")),
        (&before, &with_base("b:\n  k: 0400\n  m: 3\n")),
        (&before, "a: &x\n  k: 0400\nb:\n  k: 0400\n  l: 2\n  m: 3\n"),
        (&with_base("b:\n  !!merge <<: *x\n  l: 3\n"), &with_base("b:\n  k: 0400\n")),
    ]);
    check_in(Kubectl, &[(&with_base("b:\n  l: 3\n  <<: *x\n"), &with_base("b:\n  l: 4\n  k: 0400\n"))]);
}

#[test]
fn a_very_long_key_is_marked_as_a_key() {
    let key = "k".repeat(1100);
    check(&[("a: {b: 1}\n", &format!("a: {{b: 1, ? {key}: 2}}\n? {key}\n: 3\n"))]);
}

#[test]
fn long_lists_and_maps_change_throughout() {
    let text = |order: &mut dyn Iterator<Item = usize>, value: usize| {
        let flags: String = order.map(|n| format!("- --flag{n}={value} # {n}\n")).collect();
        let keys: String = (0..10_000).map(|n| format!("  key{n}: {value}\n")).collect();
        format!("list:\n{flags}map:\n{keys}")
    };
    check_in(Kubectl, &[(&text(&mut (0..10_000), 1), &text(&mut (0..10_000).rev(), 2))]);
}
