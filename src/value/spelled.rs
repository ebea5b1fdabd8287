//! Values that keep what JSON's would lose: a tag, the digits of `1.10`, the lack of quotes around `on` or `${PORT}`.
//!
//! An application reads embedded text with a parser of its own, for which these may matter. Such a value travels through
//! the engines as a string that starts with [`MARK`], so it moves, is copied and is compared as a whole. A map with a tag
//! stays a map, and has the tag under the key [`MARK`].

use std::borrow::Cow;

use serde_json::{Number, Value};

/// A noncharacter, which Unicode sets aside for a program's own use. Embedded text that holds it is refused.
pub(crate) const MARK: &str = "\u{fdd0}";

/// A scalar that is written without quotes, exactly so.
pub(crate) fn bare(text: &str) -> Value {
    Value::String(format!("{MARK}{text}"))
}

pub(crate) fn bare_text(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix(MARK).filter(|text| !text.starts_with('!'))
}

/// A number is an ordinary value only if that prints with the same digits.
pub(crate) fn number(text: &str) -> Value {
    let is_ordinary = |number: &Number| number.to_string() == text && !text.contains('e') && !text.ends_with(".0");
    text.parse().ok().filter(is_ordinary).map_or_else(|| bare(text), Value::Number)
}

pub(crate) fn tagged(tag: &str, mut value: Value) -> Value {
    match &mut value {
        Value::Object(map) => _ = map.insert(MARK.to_owned(), tag.into()),
        other => *other = Value::String(format!("{MARK}{tag} {other}")),
    }
    value
}

pub(crate) fn tag(value: &Value) -> Option<&str> {
    match value {
        Value::Object(map) => map.get(MARK)?.as_str(),
        _ => tag_and_json(value).map(|(tag, _)| tag),
    }
}

fn tag_and_json(value: &Value) -> Option<(&str, &str)> {
    value.as_str()?.strip_prefix(MARK).filter(|text| text.starts_with('!'))?.split_once(' ')
}

/// The value without its own tag.
pub(crate) fn untagged(value: &Value) -> Cow<'_, Value> {
    if let Some(map) = value.as_object().filter(|map| map.contains_key(MARK)) {
        let mut map = map.clone();
        map.shift_remove(MARK);
        return Cow::Owned(Value::Object(map));
    }
    let inner = tag_and_json(value).and_then(|(_, json)| serde_json::from_str(json).ok());
    inner.map_or(Cow::Borrowed(value), Cow::Owned)
}

/// Whether there is a list with a tag here or anywhere beneath.
pub(crate) fn has_tagged_list(value: &Value) -> bool {
    match value {
        Value::Array(list) => list.iter().any(has_tagged_list),
        Value::Object(map) => map.values().any(has_tagged_list),
        _ => tag_and_json(value).is_some_and(|(_, json)| json.starts_with('[')),
    }
}

/// A string's text, be it bare or not.
pub(crate) fn unmarked(text: &str) -> &str {
    text.strip_prefix(MARK).unwrap_or(text)
}

/// Equality for a `test`, to which tags and digits matter, but not the quotes around a word, date or placeholder.
pub(crate) fn alike(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::String(one), Value::String(other)) => {
            one == other || (unmarked(one) == unmarked(other) && unmarked(one).parse::<f64>().is_err())
        }
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| alike(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len()
                && one.iter().all(|(key, one)| other.get(key).is_some_and(|other| alike(one, other)))
        }
        _ => one == other,
    }
}

/// Whether the text starts as a placeholder does: `${PORT}`, `$(PORT)`, `$PORT`, `__PORT__`, `{{ port }}`, `%PORT%`,
/// `@PORT@` or `<PORT>`.
pub(crate) fn starts_with_placeholder(text: &str) -> bool {
    let opens_one = matches!(text.as_bytes(), [b'$', b'{' | b'(' | b'A'..=b'Z' | b'_', ..] | [b'{', b'{', ..]);
    let is_enclosed = matches!(
        text.as_bytes(),
        [b'_', b'_', _, .., b'_', b'_'] | [b'%', _, .., b'%'] | [b'@', _, .., b'@'] | [b'<', _, .., b'>']
    );
    opens_one || is_enclosed
}

/// Text that holds JSON, with each marked string in it as its author spelled it.
pub(crate) fn revealed(text: &str) -> String {
    let opening = format!("\"{MARK}");
    let (mut revealed, mut rest) = (String::new(), text);
    while let Some((before, from_quote)) = rest.find(&opening).map(|at| rest.split_at(at)) {
        let mut strings = serde_json::Deserializer::from_str(from_quote).into_iter::<String>();
        let Some(Ok(marked)) = strings.next() else { break };
        revealed.extend([before, &self::revealed(unmarked(&marked))]);
        rest = from_quote.get(strings.byte_offset()..).unwrap_or_default();
    }
    revealed + &rest.replace(MARK, "")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_number_is_ordinary_only_if_it_keeps_its_digits() {
        assert_eq!(["0", "-7", "1.5"].map(number), [json!(0), json!(-7), json!(1.5)]);
        for text in ["1.10", "2.0", "-0", "0640", "1e3", "1e+21", "+1", "100000000000000000001"] {
            assert_eq!(bare_text(&number(text)), Some(text));
        }
    }

    #[test]
    fn a_tag_comes_off_as_it_went_on() {
        for value in [json!("a b"), bare("1.10"), json!([1, tagged("!in", json!("x"))]), json!({"a": 1})] {
            let with_tag = tagged("!out", value.clone());
            assert_eq!((tag(&with_tag), untagged(&with_tag).as_ref()), (Some("!out"), &value));
            assert_eq!(bare_text(&with_tag), None);
        }
    }

    #[test]
    fn quotes_matter_to_a_test_only_around_a_number() {
        assert!(alike(&json!({"a": [bare("${A}")]}), &json!({"a": ["${A}"]})));
        assert!(!alike(&bare("1.10"), &json!("1.10")));
        assert!(!alike(&tagged("!env", bare("A")), &json!("A")));
    }

    #[test]
    fn a_message_shows_spellings() {
        let shown = json!([bare("1.10"), "1.10", tagged("!env", bare("A"))]).to_string();
        assert_eq!(revealed(&shown), "[1.10,\"1.10\",!env A]");
    }
}
