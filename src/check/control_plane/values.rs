//! `flag-value`: what Go's parsers refuse. A value may be a password, so no message quotes one.

use std::sync::LazyLock;

use regex::Regex;

use super::{Fault, is_open};
use crate::diagnostics::Rule;
use crate::flags::{Flag, Program, ValueKind};

pub(super) fn check(program: Program, flag: &Flag) -> Option<Fault> {
    let kind = program.value_kind(&flag.name)?;
    let value = match flag.value.as_deref() {
        None if kind == ValueKind::Boolean => return None,
        Some(value) if is_open(value) => return None,
        value => value.unwrap_or_default(),
    };
    let name = program.name();
    if kind == ValueKind::Boolean && !flag.has_equals() {
        let text = format!("{name} does not take the word after the switch {flag} as its value");
        let hint = format!("write {flag}=true or {flag}=false as one word");
        return (!value.is_empty()).then(|| Fault::error(Rule::FlagValue, text, hint));
    }
    let (fits, wanted, hint) = match kind {
        ValueKind::Boolean => (boolean(value).is_some(), "a boolean", "write true or false"),
        ValueKind::Integer => (is_integer(value), "a whole number", "write digits alone, without a unit"),
        ValueKind::Number => (is_number(value), "a number", "write one such as 20 or 0.5, without a unit"),
        ValueKind::Duration => (is_duration(value), "a duration", DURATION_HINT),
        ValueKind::Gates => (are_gates(value), "a boolean for each gate", "write Name=true or Name=false"),
        ValueKind::File => return None,
    };
    (!fits).then(|| Fault::error(Rule::FlagValue, format!("{name} needs {wanted} as the value of {flag}"), hint))
}

pub(super) const DURATION_HINT: &str = "write a number and a unit no larger than hours, such as 30s, 5m or 24h";

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

type Pattern = LazyLock<Result<Regex, regex::Error>>;

fn matches(pattern: &Pattern, text: &str) -> bool {
    pattern.as_ref().is_ok_and(|pattern| pattern.is_match(text))
}

fn is_integer(text: &str) -> bool {
    static INTEGER: Pattern =
        LazyLock::new(|| Regex::new(r"^[+-]?([0-9][0-9_]*|0[xX][0-9a-fA-F_]+|0[oO][0-7_]+|0[bB][01_]+)$"));
    matches(&INTEGER, text)
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok()
}

pub(crate) fn is_duration(text: &str) -> bool {
    static DURATION: Pattern =
        LazyLock::new(|| Regex::new(r"^[+-]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$"));
    matches(&DURATION, text)
}

fn are_gates(text: &str) -> bool {
    let is_gate = |item: &str| item.split_once('=').is_some_and(|(_, value)| boolean(value.trim()).is_some());
    text.split(',').filter(|item| !item.is_empty()).all(is_gate)
}
