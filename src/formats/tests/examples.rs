//! A text, a merge patch, and exactly what comes of the two.

use crate::diagnostics::{Remark, Rule};
use crate::formats::{EmbeddedText, TextSyntax, judges};
use crate::limits::NESTING;
use crate::yaml::Source;

fn patched(name: &str, text: &str, patch: &str) -> Result<String, Box<Remark>> {
    let mut embedded = EmbeddedText::read(text.to_owned(), name, None).map_err(|error| error.0)?;
    let source = Source::parse(patch.to_owned()).unwrap();
    let patch = embedded.read_patch(source.documents().next().unwrap()).unwrap();
    json_patch::merge(&mut embedded.documents[0], &patch);
    embedded.write().map(|written| written.text).map_err(|error| error.0)
}

fn check(name: &str, rows: &[(&str, &str, &str)]) {
    for (text, patch, expected) in rows {
        assert_eq!(patched(name, text, patch).as_deref(), Ok(*expected), "{patch} on {text:?}");
        assert_eq!(patched(name, expected, patch).as_deref(), Ok(*expected), "the second run of {patch}");
    }
}

#[test]
#[rustfmt::skip]
fn yaml_takes_the_spellings_of_its_patch() {
    check("a.yaml", &[
        ("a: 1\n", "b: 2024-01-02\nc: 1.2.3\nd: off\ne: 'off'\n8080: .inf", "a: 1\nb: 2024-01-02\nc: 1.2.3\nd: off\ne: 'off'\n8080: .inf\n"),
        ("a: ${A}\nb: \"${B}\"\n", "a: '${A}'\nb: ${B}", "a: '${A}'\nb: ${B}\n"),
        ("a: \"old\"\nb: old\n", "a: new\nb: 'other'", "a: \"new\"\nb: 'other'\n"),
        ("a: old\n", "{\"a\": \"new\", \"b\": \"${B}\"}", "a: new\nb: \"${B}\"\n"),
        ("a: &a !env A # kept\n", "a: !!str 1", "a: &a !!str 1 # kept\n"),
        ("a: !in\n  b: 1 # kept\n", "a: {b: 2}", "a: !in\n  b: 2 # kept\n"),
        ("a: 1\n", "a: !sub |\n  x\n  z\nb: !join [c, !ref d]", "a: !sub |\n  x\n  z\nb: !join\n- c\n- !ref d\n"),
        ("a: [b]\n", "a:\n- b\n- ${C}", "a:\n- b\n- ${C}\n"),
        ("--- !top\na: 1\n", "a: 2", "--- !top\na: 2\n"),
    ]);
}

#[test]
fn an_alias_means_the_last_anchor_of_its_name_which_the_judge_misses() {
    let text = "a: &x 1\nb: &x 2\nc: &z 3\nd: *x\n";
    let ours = EmbeddedText::read(text.to_owned(), "a.yaml", None).map_err(|error| error.0).unwrap();
    assert_eq!(ours.documents[0]["d"], 2);
    assert_eq!(judges::read(text, TextSyntax::Yaml).unwrap()["d"], 3);
    assert!(!judges::can_follow(text, TextSyntax::Yaml));
    assert!(judges::can_follow("a: &x 1\nb: &x2 2\nc: sh && ls && ls\nd: *x\n", TextSyntax::Yaml));
}

#[test]
#[rustfmt::skip]
fn json_stays_json() {
    check("a", &[
        ("{\"a\": 1 /* one */, \"b\": 2}", "{a: 3, c: x}", "{\"a\": 3 /* one */, \"b\": 2, \"c\": \"x\"}"),
        ("// top\n{\n  \"a\": 1 // one\n}\n", "b: on", "// top\n{\n  \"a\": 1, // one\n  \"b\": \"on\"\n}\n"),
        ("{\n\t\"a\": 1,\n}", "b: [1.0]", "{\n\t\"a\": 1,\n\t\"b\": [\n\t\t1.0\n\t],\n}"),
        ("{\"a\": ${A:-1}, \"b\": {{ .b }}}", "a: ${C}\nc: ${D}", "{\"a\": ${C}, \"b\": {{ .b }}, \"c\": \"${D}\"}"),
        ("{\"a\": $A}", "a: \"$A\"", "{\"a\": \"$A\"}"),
        ("{\"a\": 1}", "{a: 0x10, b: .5, c: 2024-01-02}", "{\"a\": 16, \"b\": 0.5, \"c\": \"2024-01-02\"}"),
        ("[http://a, b]", "[c]", "[c]"),
    ]);
    check("a.json", &[("{a: 'b'}", "c: d", "{a: 'b', \"c\": \"d\"}"), ("a: b\n", "c: d", "a: b\nc: d\n")]);
}

#[test]
#[rustfmt::skip]
fn toml_keeps_its_forms() {
    check("a.toml", &[
        ("", "{t: {k: v}, a: 1}", "a = 1\n\n[t]\nk = \"v\"\n"),
        ("a.b = 1\nc = 2\na.d = 3\n", "a: {e: {f: 4}}", "a.b = 1\nc = 2\na.d = 3\na.e = { f = 4 }\n"),
        ("# t\n[t.u]\nk = 1\n", "{a: 1, t: {k: 2}}", "a = 1\n\n[t]\nk = 2\n\n# t\n[t.u]\nk = 1\n"),
        ("[t]\r\nk = 'a'", "t: {k: 'b\\c', \"x y\": 1_000}", "[t]\r\nk = 'b\\c'\r\n\"x y\" = 1_000"),
        ("a = [\n  1, # one\n  2, # two\n]\n", "a: [2, 3]", "a = [\n  2, # two\n  3,\n]\n"),
        ("a = {b=1, c=2} # note\n", "a: {b: null, d: x}", "a = {c=2, d = \"x\"} # note\n"),
        ("a = \"old\"\n", "{a: 2024-01-02, b: 2024-01-02}", "a = \"2024-01-02\"\nb = 2024-01-02\n"),
        ("[[a]]\nname = \"p\"\n\n# q\n[[a]]\nname = \"q\"\n", "a: [{name: p}, {name: o}, {name: q}]",
            "[[a]]\nname = \"p\"\n\n[[a]]\nname = \"o\"\n\n# q\n[[a]]\nname = \"q\"\n"),
        ("a = 1\n\n[t]\nk = 1\n\n[t.u]\nk = 1\n\n[v]\n", "t: null", "a = 1\n\n[v]\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn ini_and_env_values_are_written_as_they_are() {
    check("a.ini", &[
        ("[s]\na = 1 ; note\nb = \"x\"\nflag\n", "s: {a: 1.10, b: y z, flag: True}", "[s]\na = 1.10 ; note\nb = \"y z\"\nflag = True\n"),
        ("[s]\n\ta=1\n", "{top: on, s: {b: '\"x #1\"'}}", "top=on\n\n[s]\n\ta=1\n\tb=\"x #1\"\n"),
        ("[s]\na =\n  one\n  b==2\nc = #fff\n", "s: {a: three, c: '#000'}", "[s]\na = three\nc = #000\n"),
        ("[s]\na=1\na=2\nb=1\n\n[t]\nc=1\n", "{s: {a: null}, t: null}", "[s]\nb=1\n"),
    ]);
    check("a.env", &[("export A=\"x\" # note\n", "{A: y z, B: 'C:\\d'}", "export A=\"y z\" # note\nexport B=C:\\d\n")]);
}

#[test]
#[rustfmt::skip]
fn properties_are_escaped_as_java_reads_them() {
    check("a.properties", &[
        ("a=one,\\\n  two\nb : 1\n", "{a: 'C:\\d', \"k k\": \" é\\n\"}", "a=C:\\\\d\nb : 1\nk\\ k : \\ é\\n\n"),
        ("a=\\u00e9\n", "b: è", "a=\\u00e9\nb=\\u00e8\n"),
        ("a=1\na=2\nb=1\nb=2\nc\n", "{a: 3, b: null, c: 0640}", "a=1\na=3\nc=0640\n"),
    ]);
}

#[test]
fn what_a_format_cannot_hold_is_refused_at_its_key() {
    for (name, text, patch, path, message) in [
        ("a.json", "{}", "a: [0640]", "a[0]", "starts with a zero"),
        ("a.json", "{}", "a: !env A", "a", "has a tag"),
        ("a.json", "{}", "a: .inf", "a", "cannot hold this number"),
        ("a", "{\n// note\n\"a\": 1 2}", "a: 1", "", "line 3"),
        ("a.toml", "", "a: [null]", "a[0]", "null"),
        ("a.toml", "", "a: 100000000000000000001", "a", "cannot hold this number"),
        ("a.toml", "", "a: 10000000000000000001", "a", "64 bits"),
        ("a.toml", "a = 1\nb = ${B}\n", "a: 2", "", "line 2"),
        ("a.ini", "[s]\na=1\na=2\n", "s: {a: 3}", "s.a", "2 times"),
        ("a.ini", "", "a: 'b ; c'", "a", "comment sign"),
        ("a.ini", "", "a=b: c", "a=b", "this key"),
        ("a.ini", "", "a: [b]", "a", "a list"),
        ("a.env", "", "A: \"b\\nC=d\"", "A", "line break"),
        ("a.properties", "", "a: {b: c}", "a", "a map"),
        ("a.yaml", "a: \u{fdd0}1\n", "a: 1", "", "U+FDD0"),
    ] {
        let refusal = patched(name, text, patch).unwrap_err();
        assert!(refusal.message.text.contains(message) && refusal.path.to_string() == path, "{patch}: {refusal:?}");
    }
}

#[test]
fn a_fault_in_yaml_keeps_its_hint_and_a_limit_its_rule() {
    let refusal = patched("a", "a: 'open\n", "a: 1").unwrap_err();
    assert_eq!((refusal.rule, refusal.message.helps), (Rule::EmbeddedText, vec!["add the closing quote".into()]));
    let refusal = patched("a", &["[".repeat(NESTING + 9), "]".repeat(NESTING + 9)].concat(), "a: 1").unwrap_err();
    assert_eq!((refusal.rule, refusal.message.helps), (Rule::Limit, vec!["flatten them".into()]));
}

#[test]
fn only_the_noncharacter_itself_is_refused() {
    let is_read = |text: &str| crate::formats::EmbeddedText::read(text.to_owned(), "a.yaml", None).is_ok();
    assert!(["a: \u{fdd0}", r#"a: "\uFDD0""#, r#"a: "\U0000fdd0""#].iter().all(|text| !is_read(text)));
    assert!(is_read(r#"a: "\u0000fdd0""#));
}
