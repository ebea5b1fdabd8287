//! What the programs of the control plane and the kubelet would exit at. The API server accepts all of it.

mod choices;
mod conflicts;
mod documents;
mod kubelet;
mod names;
mod paths;
mod probes;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashSet;

pub(super) use self::documents::check_documents;
pub(super) use self::values::is_duration;
use super::cursor::Cursor;
use super::violations::Violations;
use crate::diagnostics::{Message, Rule, Severity};
use crate::flags::{Flag, Program, Release, known_program_of};
use crate::schema::COMMAND_LINE;
use crate::schema::placeholders::is_unresolved_text;
use serde_json::Value;

/// A program, and the flags that it is started with.
struct Invocation {
    program: Program,
    /// None where no image or version tells.
    release: Option<Release>,
    flags: Vec<Flag>,
}

impl Invocation {
    /// Each value of the flag of this name.
    fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let named = self.flags.iter().filter(move |flag| self.program.canonical(&flag.name) == name);
        named.filter_map(|flag| flag.value.as_deref())
    }

    /// The value that counts, unless it is yet to be filled in.
    fn last_value<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.values(name).last().filter(|value| !is_open(value))
    }

    /// The faults that show in the flags alone.
    fn faults(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        for flag in &self.flags {
            let of_value = || values::check(self.program, flag).or_else(|| choices::check(self.program, flag));
            faults.extend(names::check(self, flag).or_else(of_value));
        }
        faults.extend(conflicts::check(self));
        faults
    }
}

/// Cluster API's configs pass through cloud-init, whose templates look like `{{ ds.meta_data.hostname }}`.
fn is_open(text: &str) -> bool {
    is_unresolved_text(text) || text.contains("{{")
}

/// A violation that has no place yet.
struct Fault {
    severity: Severity,
    rule: Rule,
    message: Message,
}

impl Fault {
    /// The program would exit, or never get ready.
    fn error(rule: Rule, text: String, help: impl Into<String>) -> Self {
        Self { severity: Severity::Error, rule, message: Message::new(text, help.into()) }
    }

    /// Another release, another image or a patch may make it right.
    fn warning(rule: Rule, text: String, help: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, text, help) }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { message: self.message.help(help.into()), ..self }
    }
}

/// A flag that is given twice has its fault once.
fn report(faults: Vec<Fault>, place: &Cursor<'_>, violations: &mut Violations<'_>) {
    let mut seen = HashSet::new();
    for Fault { severity, rule, message } in faults {
        if seen.insert(message.headline()) {
            violations.add_message(severity, rule, place, message);
        }
    }
}

pub(super) fn check_container(container: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some((program, flags)) = container.value.as_object().and_then(known_program_of) else { return };
    let invocation = Invocation { program, release: container.text("image").and_then(Release::of_image), flags };
    let mut faults = invocation.faults();
    let words = COMMAND_LINE.into_iter().flat_map(|list| elements(&container.value[list])).filter_map(Value::as_str);
    faults.extend(names::check_words(program, &words.collect::<Vec<_>>()));
    if Program::of_pod(container.resource().value) == Some(program) {
        faults.extend(paths::check_container(&invocation, container.value));
        faults.extend(probes::check(&invocation, container.value));
    }
    report(faults, container, violations);
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
