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
}

#[test]
#[rustfmt::skip]
fn an_ini_value_in_quotes_goes_with_all_its_lines() {
    check("a.ini", &[
        ("a = \"\"\"one\nb = two\"\"\"\nc = 1\n", "a: x", "a = \"\"\"x\"\"\"\nc = 1\n"),
        ("a = '''\n[b]\n; c\n'''\nc = 1\n", "{a: null, d: 2}", "c = 1\nd = 2\n"),
        ("a = \"one\nb = two\"\n", "a: x", "a = \"x\"\n"),
        ("a = `one\nb = two`\n", "a: x", "a = x\n"),
        ("a = \"\nb = \"\n", "b: x", "a = \"\nb = x\n"),
    ]);
}

/// A text, a value for `A` in YAML, the line that comes of it, and what a shell reads from that.
const SHELL_VALUES: [(&str, &str, &str, &str); 11] = [
    ("export A=x\n", "~/a", "export A=\"~/a\"\n", "~/a"),
    ("export A='-a b=c'\n", "x y", "export A='x y'\n", "x y"),
    ("export A=x\n", "corner shop", "export A=\"corner shop\"\n", "corner shop"),
    ("export A=x\n", "http://a/?b=1&c=2", "export A=\"http://a/?b=1&c=2\"\n", "http://a/?b=1&c=2"),
    ("export A=x\n", "it's", "export A=\"it's\"\n", "it's"),
    ("export A=x\n", "'C:\\d'", "export A='C:\\d'\n", "C:\\d"),
    ("export A=\"x\"\n", "pa$$word", "export A='pa$$word'\n", "pa$$word"),
    ("export A=\"x\"\n", "'{\"a\": 1}'", "export A='{\"a\": 1}'\n", "{\"a\": 1}"),
    ("export B=b\n", "${B} and $B", "export B=b\nexport A=\"${B} and $B\"\n", "b and b"),
    ("B='b'\n", "a;b", "B='b'\nA=\"a;b\"\n", "a;b"),
    ("A='x' # note\n", "'y #1'", "A='y #1' # note\n", "y #1"),
];

#[test]
fn a_shell_reads_back_the_values_of_a_env_file() {
    for (text, value, expected, read_back) in SHELL_VALUES {
        check("a.env", &[(text, &format!("A: {value}"), expected)]);
        let script = format!("{expected}printf %s \"$A\"");
        let output = assert_cmd::Command::new("sh").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), read_back);
    }
}

#[test]
fn a_env_file_that_does_not_show_its_reader_gets_no_quotes() {
    for (text, warns) in [("A=x\n", true), ("A=x y\n", false)] {
        let mut embedded = EmbeddedText::read(text.to_owned(), ".env", None).unwrap();
        embedded.documents[0]["A"] = "a b".into();
        let written = embedded.write().unwrap();
        assert_eq!((written.text.as_str(), written.warning.is_some()), ("A=a b\n", warns));
    }
}

#[test]
#[rustfmt::skip]
fn a_text_without_values_is_an_empty_map() {
    check("a.json", &[
        ("", "a: {b: 1}", "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"),
        ("// none", "a: on", "// none\n{\n  \"a\": \"on\"\n}\n"),
        ("\n", "a: null", "\n"),
    ]);
    check("a.yaml", &[
        ("", "a: [1]", "a:\n- 1\n"),
        ("---\r\n# a: 1", "a: {b: 1.10}", "---\r\n# a: 1\r\na:\r\n  b: 1.10\r\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn properties_are_escaped_as_java_reads_them() {
    check("a.properties", &[
        ("a=one,\\\n  two\nb : 1\n", "{a: 'C:\\d', \"k k\": \" é\\n\"}", "a=C:\\\\d\nb : 1\nk\\ k : \\ é\\n\n"),
        ("a=\\u00e9\n", "b: è", "a=\\u00e9\nb=\\u00e8\n"),
        ("a=1\n\n#---\nb=1\n", "{a: 2, b: 2, c: 2}", "a=2\nc=2\n\n#---\nb=2\n"),
        ("a=1\n!---\na=2\n", "{a: 1, c: 3}", "a=1\nc=3\n!---\na=2\n"),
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
        ("a.env", "export A=x\n", "A: it's $5", "A", "no quotes"),
        ("a.env", "export A=1 B=2\n", "A: 3", "A", "another variable"),
        ("a.env", "export A=1; B=2\n", "A: null", "A", "another variable"),
        ("a.env", "A=x\\\nB=y\n", "A: z", "A", "ends in a backslash"),
        ("a.conf", "# none\n", "a: 1", "", "does not show its format"),
        ("a.properties", "a=1\n#---\na=2\n", "a: 2", "a", "several of the documents"),
        ("a.properties", "spring.config.activate.on-profile=x\n#---\n", "a: 2", "a", "does not always hold"),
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
    assert_eq!((refusal.rule, &refusal.message.helps[0]), (Rule::EmbeddedText, &"add the closing quote".into()));
    let refusal = patched("a", &["[".repeat(NESTING + 9), "]".repeat(NESTING + 9)].concat(), "a: 1").unwrap_err();
    assert_eq!((refusal.rule, refusal.message.helps), (Rule::Limit, vec!["flatten them".into()]));
}

#[test]
fn only_the_noncharacter_itself_is_refused() {
    let is_read = |text: &str| crate::formats::EmbeddedText::read(text.to_owned(), "a.yaml", None).is_ok();
    assert!(["a: \u{fdd0}", r#"a: "\uFDD0""#, r#"a: "\U0000fdd0""#].iter().all(|text| !is_read(text)));
    assert!(is_read(r#"a: "\u0000fdd0""#));
}
