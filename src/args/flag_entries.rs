//! The entries of `set`, `add` and the like. They are read from the config's text, since a value such as `1.10`,
//! `0400` or `on` must reach the program as it was spelled.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use crate::diagnostics::{Finding, Message, Report, Rule, Severity, nearest};
use crate::flags::Flag;
use crate::krm::Document;

/// An entry's parsed value. It is used only for a config made from kpt's `key=value` pairs, which has no text.
#[derive(Deserialize)]
pub(super) struct FlagEntry(Value);

impl JsonSchema for FlagEntry {
    fn schema_name() -> Cow<'static, str> {
        "Flag".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let scalar = json_schema!({"type": ["string", "number", "boolean"]});
        json_schema!({"anyOf": [
            {"description": "A flag as typed: `--v=2`, `-v=2` or `--verbose`.", "type": "string", "pattern": "^-"},
            {
                "description": "`--name=value`. A list of values repeats the flag.",
                "type": "object",
                "properties": {
                    "name": {"type": "string"},
                    "value": {"anyOf": [scalar, {"type": "array", "items": scalar, "minItems": 1}]},
                },
                "required": ["name"],
                "additionalProperties": false,
            },
        ]})
    }
}

const QUOTE_COMMAS: &str = "inside [ ] a comma ends an entry, so put a flag that holds commas in quotes";

/// The flags of an edit's list `key`. Every entry that is no flag is reported.
pub(super) fn read_all(values: &[FlagEntry], edit: &Document, key: &str, report: &mut Report) -> Option<Vec<Flag>> {
    let mut entries = edit.elements_of(key).into_iter();
    let (mut flags, mut previous) = (Vec::new(), None);
    for FlagEntry(value) in values {
        let written = match entries.next() {
            Some(place) => WrittenEntry { text: place.text(&[]).map(str::to_owned), place },
            None => WrittenEntry { text: value.as_str().map(str::to_owned), place: edit.clone() },
        };
        report.extend(two_flags_in_one(&written));
        flags.push(report.ok(read(&written, previous.as_ref())));
        previous = Some(written);
    }
    Some(flags.into_iter().collect::<Option<Vec<_>>>()?.concat())
}

struct WrittenEntry {
    place: Document,
    /// `None` if the entry is not a scalar.
    text: Option<String>,
}

fn read(written: &WrittenEntry, previous: Option<&WrittenEntry>) -> Result<Vec<Flag>, Finding> {
    let entry = &written.place;
    let Some(text) = written.text.as_deref() else {
        if entry.node().is_map() {
            return read_name_and_value(entry);
        }
        let refusal = entry.error(Rule::InvalidFlag, "the entry is no flag");
        return Err(refusal.help("write --name=value, or {name: ..., value: ...}"));
    };
    let spaced = text.split_whitespace().next().and_then(Flag::parse);
    let after =
        previous.and_then(|previous| Flag::parse(previous.text.as_deref()?)).filter(|flag| flag.value.is_some());
    match (Flag::parse(text), spaced, after) {
        (Some(flag), _, Some(after))
            if !text.starts_with("--") && flag.value.is_none() && is_glued_to(previous, written) =>
        {
            Err(entry
                .error(Rule::InvalidFlag, format!("{flag} may be the tail of {after}"))
                .help(QUOTE_COMMAS)
                .help("if they are two flags, put a space after the comma"))
        }
        (Some(flag), ..) => Ok(vec![flag]),
        (None, Some(flag), _) => Err(entry
            .error(Rule::InvalidFlag, format!("{text:?} is no flag but several words"))
            .help(format!("write {flag}=VALUE"))),
        (None, _, Some(after)) => Err(entry
            .error(Rule::InvalidFlag, format!("{text:?} is no flag, and may be the tail of {after}"))
            .help(QUOTE_COMMAS)),
        (None, ..) => Err(entry
            .error(Rule::InvalidFlag, format!("{text:?} is no flag"))
            .help("write --name=value as one entry, with its dashes")),
    }
}

/// Refuses `--a=1 --b=2` in one entry, which is one flag with a long value. That may be meant: `--exec=ls --all`.
fn two_flags_in_one(entry: &WrittenEntry) -> Option<Finding> {
    let flag = Flag::parse(entry.text.as_deref()?)?;
    let value = flag.value.as_deref().filter(|value| !value.starts_with('-'))?;
    let second = value.split_whitespace().skip(1).filter(|word| word.starts_with("--")).find_map(Flag::parse)?;
    let message = format!("{second} would become part of the value of {flag}");
    let finding = Finding::new(Severity::WrongResult, Rule::InvalidFlag, message).at(entry.place.location());
    let long_form = format!("if that is meant, write {{name: {}, value: ...}}", flag.name);
    Some(finding.help(format!("give {second} an entry of its own")).help(long_form))
}

/// Whether only a comma parts the two entries, as in `[--a=b,-c]`, where `-c` is likely an item of `--a`.
fn is_glued_to(previous: Option<&WrittenEntry>, entry: &WrittenEntry) -> bool {
    let line = entry.place.node().line();
    previous.filter(|previous| previous.place.node().line() == line).is_some_and(|previous| {
        let glued = [previous, entry].map(|part| part.text.as_deref().unwrap_or_default()).join(",");
        let mut lines = entry.place.input().source().text().lines();
        lines.nth(line.saturating_sub(1)).is_some_and(|text| text.contains(&glued))
    })
}

fn read_name_and_value(entry: &Document) -> Result<Vec<Flag>, Finding> {
    const KEYS: [&str; 2] = ["name", "value"];
    if let Some((key, _)) = entry.node().entries().find(|(key, _)| !KEYS.contains(key)) {
        return Err(entry.error(
            Rule::InvalidFlag,
            match (Flag::parse(key), nearest(key, KEYS)) {
                (Some(flag), _) => Message::new(
                    format!("a colon makes YAML read {flag} as a map"),
                    format!("write {flag}=VALUE, in quotes"),
                ),
                (None, Some(near)) => Message::new(format!("unknown key {key}"), format!("did you mean {near}?")),
                (None, None) => {
                    Message::new(format!("unknown key {key}"), "write --name=value, or {name: ..., value: ...}")
                }
            },
        ));
    }
    let bare = entry.text(&["name"]).map(Flag::bare).filter(Flag::has_plain_name);
    let bare =
        bare.ok_or_else(|| entry.error(Rule::InvalidFlag, "the entry needs a name, without dashes, spaces or `=`"))?;
    let Some(value) = entry.get("value") else { return Ok(vec![bare]) };
    let values = if value.node().is_list() { value.elements().collect() } else { vec![value] };
    let flags: Option<Vec<Flag>> = values.iter().map(|value| Some(Flag::new(&bare.name, value.text(&[])?))).collect();
    flags.filter(|flags| !flags.is_empty()).ok_or_else(|| {
        entry
            .error(Rule::InvalidFlag, format!("the value of {bare} must be a string or a list of strings"))
            .help("leave it out for a switch")
    })
}
