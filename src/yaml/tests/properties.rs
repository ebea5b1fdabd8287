//! What holds for generated texts, strings and edits.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{generate, parse, read, root};
use crate::yaml::Dialect::{Kubectl, Kustomize};
use crate::yaml::Edit;
use crate::yaml::invariants::{self, AWKWARD_STRINGS, Choices, edit_at_random};

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn bytes() -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), 0..300)
}

fn check_stays_a_string(text: &str) {
    let wanted = json!({"a": text, "b": [text], "c": [1, text, {text: 1}], "d": {text: [text]}, "e": text, "f": text});
    for before in ["a: x\nc: [1]\ne: 'x'\nf: >\n  x\n", "{\"a\": 1}"] {
        let source = parse(before);
        let written = source.rewrite(&[(root(&source).id(), Edit::Replace(&wanted))], Kustomize).unwrap();
        assert_eq!(written.emitted_afresh, [], "{text:?}");
        assert_eq!(read(&written.text, Kubectl), wanted);
        assert_eq!(read(&written.text, Kustomize), wanted);
        assert_eq!(serde_yaml::from_str::<Value>(&written.text).unwrap(), wanted, "{}", written.text);
        assert!(!before.starts_with('{') || serde_json::from_str::<Value>(&written.text).unwrap() == wanted);
    }
}

#[test]
fn awkward_strings_stay_strings() {
    AWKWARD_STRINGS.iter().copied().for_each(check_stays_a_string);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_string_stays_a_string(text in "[-+0-9._:eExob #,\\[{'\"\\\\\n\tyn~é\u{85}\u{7f}]{0,6}|(?s:.{0,6})") {
        check_stays_a_string(&text);
    }

    #[test]
    fn edits_read_back_without_a_fallback(style in bytes(), edits in bytes()) {
        let text = generate::stream(&mut Choices(&style));
        invariants::load(text.as_bytes());
        let outcome = edit_at_random(&parse(&text), &mut Choices(&edits)).unwrap();
        prop_assert_eq!(outcome.written.emitted_afresh, [], "{:?} to {}", text, json!(outcome.wanted));
    }

    #[test]
    fn a_changed_scalar_leaves_all_other_bytes(style in bytes()) {
        let text = format!("{}\n---\nlast: 1\n", generate::stream(&mut Choices(&style)));
        let source = parse(&text);
        let values: Vec<_> = source.documents().map(|root| root.to_value(Kubectl).unwrap().to_string()).collect();
        let changed = |json: &String| serde_json::from_str(&json.replace("1.1", "2.5")).unwrap();
        let wanted: Vec<Value> = values.iter().map(changed).collect();
        let edits: Vec<_> = source.documents().map(|root| root.id()).zip(wanted.iter().map(Edit::Replace)).collect();
        let written = source.rewrite(&edits, Kubectl).unwrap().text;
        prop_assert!(text.contains('*') || written == text.replace("1.10", "2.5"), "{text:?} became {written:?}");
    }

    #[test]
    fn damaged_texts_are_refused_or_handled(style in bytes(), edits in [any::<u8>(); 24], damage in vec((any::<usize>(), "[-:?#&*!|>'\"\\[\\]{},. \t\r\na]?"), 1..4)) {
        let mut text = generate::stream(&mut Choices(&style)).into_bytes();
        for (place, replacement) in damage {
            let at = place % text.len().max(1);
            text.splice(at..text.len().min(at + place % 2), replacement.bytes());
        }
        invariants::load(&text);
        invariants::write(&[&edits, text.as_slice()].concat());
    }
}
