//! What the text of a plain scalar means to Kubernetes' tools.

use serde_json::{Number, Value};

use crate::value::spelled;

/// Whose reading to follow where kubectl and kustomize differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Plain `yes`, `no`, `on`, `off`, `y` and `n` are booleans, and keys are resolved: `0x10` is `"16"`.
    Kubectl,
    /// Those words are strings, and keys stay as they are spelled.
    Kustomize,
    /// For an application's YAML: what its parser might read otherwise than we do is kept as `spelled` values.
    Spelled,
    /// As `Spelled`, and only JSON is written. A placeholder stands in it as a marked string.
    Json,
    /// As `Spelled`, for a format without types: each scalar but null is its text.
    Text,
}

impl Dialect {
    pub(crate) fn keeps_spelling(self) -> bool {
        !matches!(self, Self::Kubectl | Self::Kustomize)
    }

    /// The name that a key such as `on` has without quotes, if it reads as a boolean.
    pub(crate) fn boolean_key(self, text: &str) -> Option<&'static str> {
        let Meaning::Bool(value) = resolve(text, self) else { return None };
        Some(if value { "true" } else { "false" })
    }

    /// The value of a scalar without quotes. JSON has none for an infinite or undefined number.
    pub(crate) fn read_plain(self, text: &str) -> Option<Value> {
        match resolve(text, self) {
            Meaning::Null => Some(Value::Null),
            Meaning::Bool(value) => Some(value.into()),
            Meaning::Integer(value) => Number::from_i128(value).map(Value::Number),
            Meaning::Float(value) => float_to_number(value).map(Value::Number),
            Meaning::String => Some(text.into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    String,
}

/// A quick test that settles most keys.
pub(super) fn is_surely_a_string(text: &str) -> bool {
    match text.as_bytes() {
        b"name" | b"type" => true,
        [b'n' | b'y' | b'o' | b't' | b'f', ..] => text.len() > "false".len(),
        [first, ..] => first.is_ascii_lowercase(),
        [] => false,
    }
}

pub(super) fn resolve(text: &str, dialect: Dialect) -> Meaning {
    let old_booleans = dialect == Dialect::Kubectl;
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Meaning::Null,
        "true" | "True" | "TRUE" => Meaning::Bool(true),
        "false" | "False" | "FALSE" => Meaning::Bool(false),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" if old_booleans => Meaning::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" if old_booleans => Meaning::Bool(false),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Meaning::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Meaning::Float(f64::NEG_INFINITY),
        ".nan" | ".NaN" | ".NAN" => Meaning::Float(f64::NAN),
        _ => number(text).unwrap_or(Meaning::String),
    }
}

/// Whether some reader, now or once its placeholder is filled in, takes the text for no string unless it has quotes.
pub(super) fn depends_on_quotes(text: &str) -> bool {
    let is_time = || text.contains(':') && text.bytes().all(|byte| byte.is_ascii_digit() || b":._".contains(&byte));
    let is_date = || {
        matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, _, ..])
            && text.bytes().all(|byte| byte.is_ascii_digit() || b"-:.+TtZ ".contains(&byte))
    };
    let starts_with_digit = text.trim_start_matches(['+', '-']).starts_with(|first: char| first.is_ascii_digit());
    resolve(text, Dialect::Kubectl) != Meaning::String
        || spelled::starts_with_placeholder(text)
        || (starts_with_digit && (is_time() || is_date() || text.contains('$') || text.parse::<f64>().is_ok()))
}

fn number(text: &str) -> Option<Meaning> {
    match text.as_bytes() {
        [b'-', b'-', ..] => None,
        [b'0'..=b'9' | b'+' | b'-', ..] | [b'.', b'0'..=b'9', ..] if text.contains('_') => {
            number(&text.replace('_', ""))
        }
        [b'0'..=b'9' | b'+' | b'-', ..] => integer(text).or_else(|| float(text)),
        [b'.', ..] => float(text),
        _ => None,
    }
}

/// An integer as Go spells it, if it fits in 64 bits.
fn integer(text: &str) -> Option<Meaning> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, prefix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'o' | b'O', ..] => (8, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', _, ..] => (8, 1),
        _ => (10, 0),
    };
    let digits = unsigned.get(prefix..).filter(|digits| !digits.starts_with('+'))?;
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    (value >= i128::from(i64::MIN)).then_some(Meaning::Integer(value))
}

/// Words such as `-inf`, and numbers too large for a float, are strings.
fn float(text: &str) -> Option<Meaning> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).map(Meaning::Float)
}

/// A whole float becomes an integer, as `1e2` is a valid int32. JSON has no infinity and no NaN.
pub(super) fn float_to_number(value: f64) -> Option<Number> {
    let whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
    if whole { Some(Number::from(value as i64)) } else { Number::from_f64(value) }
}

/// The string that kubectl makes of a key that is not one.
pub(super) fn kubectl_key(meaning: Meaning) -> Option<String> {
    match meaning {
        Meaning::Bool(value) => Some(value.to_string()),
        Meaning::Integer(value) => Some(value.to_string()),
        Meaning::Float(value) => {
            // Go's `%g`, at single precision.
            let scientific = format!("{:e}", value as f32);
            let (digits, exponent) = scientific.split_once('e')?;
            Some(match exponent.parse().ok()? {
                -4..6 => (value as f32).to_string(),
                exponent => format!("{digits}e{exponent:+03}"),
            })
        }
        Meaning::Null | Meaning::String => None,
    }
}
