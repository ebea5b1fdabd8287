//! INI and `.env` files. INI is a map of sections, plus the keys above the first section. `.env` has no sections.
//!
//! Their readers agree on no escape, so a value is written as it is or in quotes, and refused if it would not read back so.

mod parse;
mod shell;

use std::collections::HashMap;

use serde_json::{Map, Value};

pub(super) use self::parse::IniFlavor;
use self::parse::{Assignment, IniSection, parse, unquoted};
use super::error::USE_TEXT;
use super::lines::{LineText, Splice};
use super::{Error, WrittenText, scalars};
use crate::diagnostics::{Message, Remark, Rule, Severity};
use crate::value::{FieldPath, spelled};

pub(super) fn read(text: &str, flavor: IniFlavor) -> Result<Value, Error> {
    let lines = LineText::new(text);
    let mut root = Map::new();
    for section in parse(&lines, flavor)? {
        let fields = match section.name {
            None => Some(&mut root),
            Some(name) => root.entry(name).or_insert_with(|| Map::new().into()).as_object_mut(),
        };
        let clash =
            || Error::unreadable(lines.number(section.lines.start), "INI", "a key above has this section's name");
        let entries = section.entries.iter().map(|entry| (entry.key.to_owned(), entry.value(&lines).into()));
        fields.ok_or_else(clash)?.extend(entries);
    }
    Ok(root.into())
}

pub(super) fn write(text: &str, wanted: &Value, flavor: IniFlavor) -> Result<WrittenText, Error> {
    let lines = LineText::new(text);
    let sections = parse(&lines, flavor)?;
    let mut writer = Writer { lines: &lines, flavor, sections: &sections, splices: Vec::new(), warning: None };
    writer.root(scalars::root(wanted, flavor.name())?)?;
    let written = lines.spliced(writer.splices);
    let holds = read(&written, flavor).is_ok_and(|found| reads_as(&found, wanted));
    if holds { Ok(WrittenText { text: written, warning: writer.warning }) } else { Err(Error::reads_back_otherwise()) }
}

/// A value that brings quotes of its own is written with them, and reads back without.
fn reads_as(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Object(found), Value::Object(wanted)) => {
            found.len() == wanted.len()
                && wanted.iter().all(|(key, wanted)| found.get(key).is_some_and(|found| reads_as(found, wanted)))
        }
        _ => found == wanted || wanted.as_str().is_some_and(|wanted| found == unquoted(wanted)),
    }
}

struct Writer<'a> {
    lines: &'a LineText,
    flavor: IniFlavor,
    sections: &'a [IniSection<'a>],
    splices: Vec<Splice>,
    warning: Option<Remark>,
}

impl<'a> Writer<'a> {
    fn root(&mut self, wanted: &Map<String, Value>) -> Result<(), Error> {
        // A section may come in several parts.
        let mut parts: HashMap<_, Vec<_>> = HashMap::new();
        self.sections.iter().for_each(|section| parts.entry(section.name).or_default().push(section));
        let has_sections = self.flavor == IniFlavor::Ini;
        let as_section = |value: &'_ Value| has_sections && value.is_object() && spelled::tag(value).is_none();

        let top = wanted.iter().filter(|(_, value)| !as_section(value));
        let top: Map<_, _> = top.map(|(key, value)| (key.clone(), value.clone())).collect();
        self.keys(&parts.remove(&None).unwrap_or_default(), &top)?;
        let mut added = String::new();
        for (name, value) in wanted {
            let Some(fields) = value.as_object().filter(|_| as_section(value)) else { continue };
            let outcome = match parts.remove(&Some(name.as_str())) {
                Some(parts) => self.keys(&parts, fields),
                None => self.new_section(name, fields).map(|section| added.push_str(&section)),
            };
            outcome.map_err(|error| error.under_key(name))?;
        }
        for IniSection { lines, .. } in parts.into_values().flatten() {
            self.splices.push(Splice::remove(self.lines.above(lines.start, str::is_empty)..lines.end));
        }
        self.splices.push(Splice::insert(self.lines.text.len(), added));
        Ok(())
    }

    fn keys(&mut self, parts: &[&'a IniSection<'a>], wanted: &Map<String, Value>) -> Result<(), Error> {
        let entries = || parts.iter().flat_map(|part| &part.entries);
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        entries().for_each(|entry| by_key.entry(entry.key).or_default().push(entry));
        let (model, mut added) = (self.model(entries()), String::new());
        let is_top = parts.iter().all(|part| part.name.is_none());
        let lead = entries().last().or(model.filter(|_| !is_top)).map_or("", |entry| entry.lead);
        for (key, value) in wanted {
            let outcome = self.text_of(value).and_then(|value| match by_key.remove(key.as_str()) {
                Some(entries) => self.change(&entries, value),
                None => {
                    let written = self.quoted(key, "", value)?;
                    self.new_entry(lead, key, &written, model).map(|line| added.push_str(&line))
                }
            });
            outcome.map_err(|error| error.under_key(key))?;
        }
        for entry in entries().filter(|entry| by_key.contains_key(entry.key)) {
            self.check_is_alone(entry).map_err(|error| error.under_key(entry.key))?;
            self.splices.push(Splice::remove(entry.lines.clone()));
        }
        if let Some(last) = parts.last().filter(|_| !added.is_empty()) {
            self.splices.push(if last.lines.is_empty() {
                self.first_keys(added)
            } else {
                Splice::insert(last.lines.end, added)
            });
        }
        Ok(())
    }

    /// Keys at the top of a text that has none there go above the first section and its comment.
    fn first_keys(&self, added: String) -> Splice {
        let Some(first) = self.sections.get(1) else { return Splice::insert(self.lines.text.len(), added) };
        let start = self.lines.above(first.lines.start, |line| line.starts_with(self.flavor.comment_signs()));
        Splice::insert(start, added + self.lines.line_break)
    }

    /// The entry whose spacing a new one copies: the last of `near`, or else the last of the whole text.
    fn model(&self, near: impl DoubleEndedIterator<Item = &'a Assignment<'a>>) -> Option<&'a Assignment<'a>> {
        let all = self.sections.iter().flat_map(|section| &section.entries);
        all.chain(near).rfind(|entry| entry.starts_beside_key(self.lines))
    }

    fn text_of<'v>(&self, value: &'v Value) -> Result<&'v str, Error> {
        let hint = match self.flavor {
            IniFlavor::Ini => "it has only sections and their keys, so write the whole name, as in `auth.proxy:`",
            IniFlavor::Env => "give each variable a key of its own",
        };
        scalars::flat_text(value, self.flavor.name(), hint)
    }

    fn change(&mut self, entries: &[&Assignment<'_>], value: &str) -> Result<(), Error> {
        let Some(entry) = entries.last() else { return Ok(()) };
        let old = self.lines.slice(entry.written.clone());
        if old == value || entry.value(self.lines) == value {
            return Ok(());
        }
        if entries.len() > 1 && self.flavor == IniFlavor::Ini {
            let text = format!("the key is there {} times, and readers differ on which counts", entries.len());
            return Err(Error::new(Message::new(text, USE_TEXT)));
        }
        if self.flavor == IniFlavor::Env && old.ends_with('\\') {
            let text = "the old value ends in a backslash, and readers differ on whether the next line belongs to it";
            return Err(Error::new(Message::new(text, USE_TEXT)));
        }
        self.check_is_alone(entry)?;
        let written = self.quoted(entry.key, old, value)?;
        let usual = self.usual_separator(self.model(std::iter::empty()));
        let is_like_usual =
            entry.separator.is_empty() || (!entry.starts_beside_key(self.lines) && usual.trim_end() == entry.separator);
        let separator = if is_like_usual { usual } else { entry.separator };
        self.check_reads_back(entry.key, separator, &written)?;
        let range = entry.written.start - entry.separator.len()..entry.written.end;
        self.splices.push(Splice { range, text: format!("{separator}{written}") });
        Ok(())
    }

    /// In `export A=1 B=2`, what we take for the value of `A` also sets `B`.
    fn check_is_alone(&self, entry: &Assignment<'_>) -> Result<(), Error> {
        if entry.lead.contains("export") && shell::sets_another_variable(self.lines.slice(entry.written.clone())) {
            return Err(Error::new(Message::new("its line sets another variable too, which would be lost", USE_TEXT)));
        }
        Ok(())
    }

    /// The value as it is to be written. `old` is the text of the value that it replaces, whose quotes it keeps.
    fn quoted(&mut self, key: &str, old: &str, value: &str) -> Result<String, Error> {
        let old_quotes = old.get(..(old.len() - unquoted(old).len()) / 2).unwrap_or_default();
        let within = |quotes: &str| [quotes, value, quotes].concat();
        if unquoted(value) != value {
            return Ok(value.to_owned());
        }
        if self.flavor == IniFlavor::Ini || !shell::needs_quotes(value) {
            return Ok(within(if value.contains(old_quotes) { "" } else { old_quotes }));
        }
        // `docker run --env-file` and kustomize take quotes for a part of the value, so the text must show its reader.
        let entries = || self.sections.iter().flat_map(|section| &section.entries);
        let written = || entries().map(|entry| self.lines.slice(entry.written.clone()));
        let has_export = entries().any(|entry| entry.lead.contains("export"));
        if has_export || written().any(|other| unquoted(other) != other) {
            let quote = shell::quote_for(value, old_quotes.chars().next()).ok_or_else(|| {
                Error::new(Message::new(
                    "no quotes make every reader of a .env file take this value as it is",
                    USE_TEXT,
                ))
            })?;
            return Ok(within(&quote.to_string()));
        }
        if self.warning.is_none() && !written().any(shell::needs_quotes) {
            let message = Message::new(
                "the value is written without quotes, as Docker reads it, but a shell would misread it",
                "if a shell reads this file, make quotes a part of the value, as in `\"'a b'\"`",
            );
            self.warning =
                Some(Remark::new(Severity::Warning, Rule::EmbeddedText, FieldPath::of_keys(&[key]), message));
        }
        Ok(value.to_owned())
    }

    fn usual_separator(&self, model: Option<&'a Assignment<'a>>) -> &'a str {
        model.map_or(if self.flavor == IniFlavor::Ini { " = " } else { "=" }, |model| model.separator)
    }

    fn new_entry(
        &self,
        lead: &str,
        key: &str,
        value: &str,
        model: Option<&'a Assignment<'a>>,
    ) -> Result<String, Error> {
        let separator = self.usual_separator(model);
        self.check_reads_back(key, separator, value)?;
        let line = [lead, key, separator, value].concat();
        Ok([line.trim_end(), self.lines.line_break].concat())
    }

    fn new_section(&self, name: &str, fields: &Map<String, Value>) -> Result<String, Error> {
        if name.is_empty() || name.contains(['[', ']', '\n', '\r']) || name.trim() != name {
            return Err(Error::new(Message::new("INI cannot hold a section of this name", "choose another")));
        }
        let (line_break, model) = (self.lines.line_break, self.model(std::iter::empty()));
        let lead = model.map_or("", |model| model.lead);
        let mut section = format!("{line_break}[{name}]{line_break}");
        for (key, value) in fields {
            let line = self.text_of(value).and_then(|value| self.new_entry(lead, key, value, model));
            section.push_str(&line.map_err(|error| error.under_key(key))?);
        }
        Ok(section)
    }

    /// Refuses a key or value that would not read back as it is.
    fn check_reads_back(&self, key: &str, separator: &str, written: &str) -> Result<(), Error> {
        let holds = |value: &str| {
            let found = read(&format!("{key}{separator}{value}\nnext=\n"), self.flavor);
            found.is_ok_and(|found| found[key] == unquoted(value) || key == "next")
        };
        let is_unclosed =
            self.flavor == IniFlavor::Env && written.starts_with(['"', '\'']) && unquoted(written) == written;
        let (what, hint) = match written {
            _ if key.contains(['\n', '\r']) || !holds("x") => ("this key", "choose another"),
            _ if written.contains(['\n', '\r']) => {
                ("a value with a line break", "write the line break as the application's escape")
            }
            _ if !holds(written) || written.trim() != written || is_unclosed => (
                "this value as it is, for its blanks, quotes, comment sign or last backslash",
                "if the application reads quotes, make them part of the value, as in '\"a #1\"'",
            ),
            _ => return Ok(()),
        };
        Err(Error::new(Message::new(format!("{} cannot hold {what}", self.flavor.name()), hint)))
    }
}
