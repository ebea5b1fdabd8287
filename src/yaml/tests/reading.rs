use serde_json::json;

use super::{parse, read, root};
use crate::diagnostics::Message;
use crate::limits;
use crate::value::{FieldPath, Segment};
use crate::yaml::Dialect::{Kubectl, Kustomize};
use crate::yaml::{Error, Node, Source};

fn refusal(text: &str) -> Error {
    Source::parse(text.to_owned()).and_then(|source| root(&source).to_value(Kubectl)).unwrap_err()
}

#[test]
fn scalars_mean_what_they_mean_to_kubernetes() {
    let cases = [
        ("0400, 0644, 0o400, 0x1F, 0b101, 1_000, 0O17, 08", json!([256, 420, 256, 31, 5, 1000, 15, 8])),
        ("-0b11, +1, 1_, -0x10, 0, -0", json!([-3, 1, 1, -16, 0, 0])),
        ("1e3, 1.10, .5, 1., -1.5e-3", json!([1000, 1.1, 0.5, 1, -0.0015])),
        ("9223372036854775808, 18446744073709551616", json!([1_u64 << 63, 18446744073709551616.0])),
        ("2024-01-02, 12:30, =, <<, 1e400", json!(["2024-01-02", "12:30", "=", "<<", "1e400"])),
        ("0x, 1.2.3, -inf, +, _1, yEs, 0x+1", json!(["0x", "1.2.3", "-inf", "+", "_1", "yEs", "0x+1"])),
        ("\"on\", 'yes', '1', \"\"", json!(["on", "yes", "1", ""])),
        ("a:, b: , c:", json!(["a:", {"b": null}, "c:"])),
        ("~, null, NULL, True, false", json!([null, null, null, true, false])),
        ("!!str 80, !!int '80', !!binary aGk=, !custom 3", json!(["80", 80, "hi", "3"])),
    ];
    for (written, meant) in cases {
        for dialect in [Kubectl, Kustomize] {
            assert_eq!(read(&format!("[{written}]"), dialect), meant, "{written}");
        }
    }
}

#[test]
fn dialects_differ_on_old_booleans_keys_and_late_merges() {
    let cases = [
        (
            "[y, yes, On, n, NO, off]",
            json!([true, true, true, false, false, false]),
            json!(["y", "yes", "On", "n", "NO", "off"]),
        ),
        (
            "{80: a, 1.10: b, on: c, 0x10: d, 1e6: e}",
            json!({"80": "a", "1.1": "b", "true": "c", "16": "d", "1e+06": "e"}),
            json!({"80": "a", "1.10": "b", "on": "c", "0x10": "d", "1e6": "e"}),
        ),
        ("{x: 2, <<: {x: 1}}", json!({"x": 1}), json!({"x": 2})),
        ("a: |\n  last", json!({"a": "last\n"}), json!({"a": "last"})),
    ];
    for (written, kubectl, kustomize) in cases {
        assert_eq!(read(written, Kubectl), kubectl);
        assert_eq!(read(written, Kustomize), kustomize);
    }
}

#[test]
fn aliases_and_merges_are_looked_through() {
    let source =
        parse("a: &a {x: 1, w: 1}\nb: &b {x: 2, z: 2}\nc:\n  !!merge <<: [*a, *b]\n  w: 3\nd: *a\ne: {'<<': *a}\n");
    let node = |key| root(&source).get(key).unwrap();
    assert_eq!(node("c").to_value(Kubectl).unwrap().to_string(), r#"{"x":1,"w":3,"z":2}"#);
    assert_eq!(node("c").entries().map(|(key, _)| key).collect::<Vec<_>>(), ["x", "w", "z"]);
    assert_eq!(node("c").get("z").and_then(Node::scalar), Some("2"));
    assert_eq!(node("d").get("x").and_then(Node::scalar), Some("1"));
    assert_eq!(node("e").to_value(Kubectl).unwrap(), json!({"<<": {"x": 1, "w": 1}}));
}

#[test]
fn a_repeated_key_counts_last_and_can_be_refused() {
    let source = parse("a:\n- b: 1\n  c: 2\n  b: 3\n");
    assert_eq!(root(&source).to_value(Kubectl).unwrap(), json!({"a": [{"b": 3, "c": 2}]}));
    let refused = Error::new(4, Message::new("duplicate key \"b\", first given on line 2", "keep only one"));
    assert_eq!(root(&source).refuse_duplicate_keys(), Err(refused));
    assert_eq!(root(&parse("a: &a {b: 1}\nc: {<<: *a, b: 2}")).refuse_duplicate_keys(), Ok(()));
}

#[test]
fn empty_documents_are_skipped() {
    let source =
        parse("\u{feff}# header\r\n---\r\n---\r\n# only this\r\n---\r\na: 1\r\n...\r\n--- null\r\n---\r\n{\"b\":2}");
    let documents: Vec<_> = source.documents().map(|root| (root.line(), root.to_value(Kubectl).unwrap())).collect();
    assert_eq!(documents, [(6, json!({"a": 1})), (10, json!({"b": 2}))]);
    assert_eq!(parse("").documents().count(), 0);
}

#[test]
fn json_reads_as_it_does_to_a_json_parser() {
    let texts = [r#"{"a":"\/\ud83d\ude80\b","<<":{"b":-1.5E+300}}"#, "\t{\n\t\"a\"\n\t:\t[\r\n]}\t"];
    for text in texts {
        assert_eq!(read(text, Kubectl), serde_json::from_str::<serde_json::Value>(text).unwrap());
    }
}

#[test]
fn a_path_leads_to_the_deepest_line_that_exists() {
    let source = parse("spec:\n  volumes:\n  - name: a\n  - name: b\n    secret:\n      key: 1\n  - |\n    text\n");
    let volumes = FieldPath::of_keys(&["spec", "volumes"]);
    let named = volumes.join(Segment::Element { key: "name".into(), value: "b".into() });
    let line = |path: &FieldPath| root(&source).line_of(path);
    assert_eq!(line(&volumes), 2);
    assert_eq!(line(&volumes.join(Segment::Index(0))), 3);
    assert_eq!(line(&volumes.join(Segment::Index(2))), 7);
    assert_eq!(line(&named.join(Segment::key("secret"))), 5);
    assert_eq!(line(&named.join(Segment::key("absent"))), 4);
}

#[test]
fn a_refusal_names_the_line_and_the_cause_but_no_value() {
    let cases = [
        ("a: 1\nb: *hunter2\n", 2, "an alias has no anchor"),
        ("a: &hunter2 [*hunter2]\n", 1, "inside the node that it refers to"),
        ("a:\n\tb: hunter2\n", 2, "indent with spaces"),
        ("a: 1\nb: hunter2: c\n", 2, "quote a value that holds `: `"),
        ("a: 1\nb: \"hunter2\n", 2, "never closed"),
        ("a: 1\nb: @hunter2\n", 2, "a character that cannot stand here"),
        ("a: !hunter2!x b\n", 1, "invalid YAML"),
        ("a: {{ hunter2 }}\n", 1, "if it is a template"),
        ("a: 1\n: hunter2\n", 2, "without a key"),
        ("a: !!binary hunter2\n", 1, "not base64"),
        ("a: 1\n<<: hunter2\n", 2, "not a map"),
        ("a: 1\nb: .inf\n", 2, "JSON cannot hold"),
        ("a: .NaN\n", 1, "JSON cannot hold"),
    ];
    for (text, line, cause) in cases {
        let error = refusal(text);
        assert_eq!(error.line, line, "{text}");
        assert!(
            error.message.to_string().contains(cause) && !error.message.to_string().contains("hunter2"),
            "{text}: {error}"
        );
    }
}

#[test]
fn nesting_is_limited_for_each_resource() {
    let flow = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let shapes: [&dyn Fn(usize) -> String; 5] = [
        &flow,
        &|depth| format!("{}x", "- ".repeat(depth)),
        &|depth| format!("items:\n- {}", flow(depth)),
        &|depth| format!("functionConfig: {}", flow(depth)),
        &|depth| format!("a: &a {}\nb: [*a]", flow(depth - 2)),
    ];
    for shape in shapes {
        assert!(root(&parse(&shape(limits::NESTING))).to_value(Kubectl).is_ok());
        for depth in [limits::NESTING + 1, 100_000] {
            assert!(refusal(&shape(depth)).message.to_string().contains("nesting limit of 200"));
        }
    }
}

#[test]
fn alias_expansion_is_limited_in_nodes_and_bytes() {
    let thousand_nodes = format!("[{}]", "1,".repeat(999));
    let mebibyte = "x".repeat(1 << 20);
    let cases = [
        (thousand_nodes, limits::ALIAS_NODES / 1000, "alias expansion limit of 1000000 nodes"),
        (mebibyte, limits::ALIAS_BYTES >> 20, "alias expansion limit of 64 MiB"),
    ];
    for (anchored, most, limit) in cases {
        let text = format!("- &one 1\n- &a {anchored}\n{}", "- *a\n".repeat(most));
        assert_eq!(root(&parse(&text)).elements().count(), most + 2);
        assert!(refusal(&format!("{text}- *one\n")).message.to_string().contains(limit));
    }
}

#[test]
fn the_indentation_after_a_line_separator_is_no_part_of_a_string() {
    for (written, meant) in [
        ("a: |\n  one\u{2028}  two\n  three\n", "one\u{2028}two\nthree\n"),
        ("a: |\n  one\u{2029}    two\n", "one\u{2029}  two\n"),
        ("a: 'one\u{2028}    two'\n", "one\u{2028}two"),
        ("a: \"one\\L  two\"\n", "one\u{2028}  two"),
    ] {
        assert_eq!(read(written, Kustomize), json!({"a": meant}), "{written:?}");
    }
}
