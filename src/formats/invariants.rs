//! What holds for any embedded text and any change to it, for the property tests and the fuzzer to check.

use serde_json::{Value, json};

use super::{EmbeddedText, Format, TextSyntax, judges};
use crate::value::spelled;
use crate::yaml::Source;
use crate::yaml::invariants::{AWKWARD_STRINGS, Choices};

/// Each format, and a name under which it is used.
pub(super) const FORMATS: [(Format, &str); 6] = [
    (Format::Yaml, "a"),
    (Format::Json, "a"),
    (Format::Toml, "a"),
    (Format::Ini, "a"),
    (Format::Properties, "a"),
    (Format::Properties, "a.env"),
];

/// The values that patches bring, in YAML.
#[rustfmt::skip]
const SPELLINGS: &[&str] = &[
    "new", "7", "-1.5", "true", "1.10", "2.0", "1e3", "0640", "0x1f", "100000000000000000001", "on", "'on'", "2024-01-02",
    "${A}", "\"${A}\"", "!env A", "!env 'A'", "!in [a, 1.0]", "!in {a: 1}", "''", "[]", "{}", "[1, two]", "{k: v}",
    "{t: {k: v}}", "[{name: p, k: v}, {name: q}]",
];

/// The first byte picks the format, the next ones choose the changes, and the rest is the text.
pub(crate) fn embedded(data: &[u8]) {
    let (choices, text) = data.split_at(data.len().min(25));
    let mut choices = Choices(choices);
    let format = FORMATS[choices.below(FORMATS.len())];
    let _ = change_at_random(&String::from_utf8_lossy(text), format, &mut choices);
}

/// Changes a text, and checks the result. `Err` is the message of a refusal.
pub(super) fn change_at_random(
    before: &str,
    (format, name): (Format, &str),
    choices: &mut Choices<'_>,
) -> Result<String, String> {
    let read =
        |text: &str| EmbeddedText::read(text.to_owned(), name, Some(format)).map_err(|error| error.0.message.text);
    let mut text = read(before)?;
    let old = text.documents.clone();
    if let Ok(unchanged) = text.write() {
        assert_eq!(unchanged.text, before, "no change was wanted");
    }
    for _ in 0..=choices.below(3) {
        let new = new_value(&mut text, choices);
        if let Some(document) = text.documents.first_mut() {
            change(document, new, choices);
        }
    }
    let after = text.write().map_err(|error| error.0.message.text)?.text;
    let mut again = read(&after).unwrap_or_else(|error| unreachable!("{error}: {before:?} became {after:?}"));
    let found = std::mem::replace(&mut again.documents, text.documents.clone());
    if text.syntax == TextSyntax::Yaml {
        assert_eq!(found, text.documents, "{before:?} became {after:?}");
    }
    assert_eq!(again.write().map(|written| written.text), Ok(after.clone()), "a second run, after {before:?}");

    // Where another parser reads the old text as we do, it must read the new one as wanted.
    let judged = |text: &str| judges::read(text, again.syntax);
    if let ([old], [wanted]) = (old.as_slice(), text.documents.as_slice())
        && judged(before).is_some_and(|theirs| judges::agree(&theirs, old))
        && judges::can_follow(before, again.syntax)
        && judges::can_judge(old, again.syntax)
        && judges::can_judge(wanted, again.syntax)
    {
        let theirs = judged(&after);
        let agrees = theirs.as_ref().is_some_and(|theirs| judges::agree(theirs, wanted));
        assert!(agrees, "{before:?} became {after:?}, read as {theirs:?} in place of {wanted}");
    }
    Ok(after)
}

fn new_value(text: &mut EmbeddedText, choices: &mut Choices<'_>) -> Value {
    if choices.below(3) == 2 {
        return json!(choices.pick(AWKWARD_STRINGS));
    }
    let patch = Source::parse(format!("value: {}\n", choices.pick(SPELLINGS)));
    let value = patch.ok().and_then(|patch| text.read_patch(patch.documents().next()?).ok());
    value.map_or(Value::Null, |mut patch| patch["value"].take())
}

/// Adds, removes, moves or replaces something at some depth.
fn change(value: &mut Value, new: Value, choices: &mut Choices<'_>) {
    let action = choices.below(8);
    let children: Vec<&mut Value> = match value {
        Value::Array(list) if action < 3 || list.is_empty() => {
            let removed = (action > 0 && !list.is_empty()).then(|| list.remove(choices.below(list.len())));
            if action != 1 {
                list.insert(choices.below(list.len() + 1), removed.unwrap_or(new));
            }
            return;
        }
        Value::Object(map) if action < 3 || map.is_empty() => {
            let key =
                map.keys().nth(choices.below(map.len())).filter(|key| action > 0 && *key != spelled::MARK).cloned();
            let removed = key.and_then(|key| map.shift_remove(&key));
            let name = if choices.below(4) == 3 { choices.pick(AWKWARD_STRINGS) } else { choices.pick(&["x", "z.z"]) };
            if action != 1 {
                map.insert(name.to_owned(), removed.unwrap_or(new));
            }
            return;
        }
        Value::Array(list) => list.iter_mut().collect(),
        Value::Object(map) => map.iter_mut().filter(|(key, _)| *key != spelled::MARK).map(|(_, field)| field).collect(),
        _ => return,
    };
    let place = choices.below(children.len());
    match children.into_iter().nth(place) {
        Some(child) if action > 3 && (child.is_array() || child.is_object()) => change(child, new, choices),
        Some(child) => *child = new,
        None => {}
    }
}
