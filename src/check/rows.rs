//! The rows of which the tables in `kinds` are made. Each says one thing about one field of a built-in type.

use std::collections::HashSet;

use serde_json::Value;

use super::cursor::Cursor;
use super::forms::Form;
use super::violations::Violations;
use super::wording::either_of;
use crate::diagnostics::{Rule, Severity};
use crate::schema::placeholders::is_unresolved;
use crate::schema::{SchemaTrust, is_set};
use crate::value::scalar_text;

/// Rows, under the name of the type that has their fields.
pub(super) type Table = &'static [(&'static str, &'static [Row])];

/// Takes the value that has the row's field. It must not hold just because that has a placeholder.
type Condition = fn(&Cursor<'_>) -> bool;

/// Takes the value that has the row's field, and the field's value, which is neither null nor a placeholder.
type Clash = fn(&Cursor<'_>, &Value) -> bool;

type Inspection = fn(&Cursor<'_>, &mut Violations<'_>);

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// Keys with dots between them, or nothing for the value itself. A table may name several fields, with spaces
    /// between them.
    pub(super) field: &'static str,
    test: Test,
    condition: Condition,
    certainty: Certainty,
    /// Whether the server tells `""` from nothing here, as it does where Go has a pointer.
    counts_empty: bool,
    /// Whether the row also holds for a value that may be incomplete, such as a pod spec in a custom resource.
    holds_for_parts: bool,
}

#[derive(Clone, Copy)]
enum Test {
    Required(Form),
    Optional(Form),
    AnyOf(&'static [&'static str]),
    Forbidden { fault: &'static str, advice: &'static str },
    Conflict { clashes: Clash, fault: &'static str, advice: &'static str },
    Unique(&'static [&'static str]),
    AtMost(usize),
    Inspect(Inspection),
}

#[derive(Clone, Copy)]
enum Certainty {
    Refused,
    AtMost(Severity),
    /// Kubernetes accepts it from this minor version on, and earlier behind a feature gate.
    Until(u8),
}

const fn row(field: &'static str, test: Test) -> Row {
    Row { field, test, condition: |_| true, certainty: Certainty::Refused, counts_empty: false, holds_for_parts: false }
}

pub(super) const fn required(field: &'static str, form: Form) -> Row {
    row(field, Test::Required(form))
}

/// A field that may be absent, or that the server fills in.
pub(super) const fn optional(field: &'static str, form: Form) -> Row {
    row(field, Test::Optional(form))
}

pub(super) const fn any_of(fields: &'static [&'static str]) -> Row {
    row("", Test::AnyOf(fields))
}

/// A field that must not be set. In the message, `fault` follows the field's name.
pub(super) const fn forbidden(field: &'static str, fault: &'static str, advice: &'static str) -> Row {
    row(field, Test::Forbidden { fault, advice })
}

/// A field whose value may contradict another. In the message, `fault` follows the field's name.
pub(super) const fn conflict(field: &'static str, clashes: Clash, fault: &'static str, advice: &'static str) -> Row {
    row(field, Test::Conflict { clashes, fault, advice }).even_in_parts()
}

/// No two elements of the list may agree in all of `keys`. Without keys, they are compared whole.
pub(super) const fn unique(list: &'static str, keys: &'static [&'static str]) -> Row {
    row(list, Test::Unique(keys))
}

pub(super) const fn at_most(list: &'static str, elements: usize) -> Row {
    row(list, Test::AtMost(elements))
}

/// A rule that no other row can state. `inspection` gets the field, if it is there.
pub(super) const fn inspect(field: &'static str, inspection: Inspection) -> Row {
    row(field, Test::Inspect(inspection))
}

impl Row {
    pub(super) const fn when(self, condition: Condition) -> Self {
        Self { condition, ..self }
    }

    pub(super) const fn even_if_empty(self) -> Self {
        Self { counts_empty: true, ..self }
    }

    pub(super) const fn even_in_parts(self) -> Self {
        Self { holds_for_parts: true, ..self }
    }

    /// A copy of the row for each field that it names.
    pub(super) fn per_field(self) -> impl Iterator<Item = Self> {
        self.field.split(' ').map(move |field| Self { field, ..self })
    }

    /// Caps the severity, for a value that a feature gate or a flag may make the server accept.
    pub(super) const fn only(self, severity: Severity) -> Self {
        Self { certainty: Certainty::AtMost(severity), ..self }
    }

    pub(super) const fn until(self, minor: u8) -> Self {
        Self { certainty: Certainty::Until(minor), ..self }
    }

    pub(super) fn check(&self, owner: &Cursor<'_>, violations: &mut Violations<'_>) {
        let Some(value) = owner.value_at(self.field) else { return };
        if self.may_find_fault(owner, value) && (self.condition)(owner) {
            let judge = |violations: &mut Violations<'_>| {
                owner.visit(self.field, &mut |place| self.judge(place, violations));
            };
            match self.certainty {
                Certainty::Refused => judge(violations),
                Certainty::AtMost(severity) => violations.at_most(severity, judge),
                Certainty::Until(minor) => violations.until(minor, owner.schema.releases(), judge),
            }
        }
    }

    /// A cheap test that lets most rows stop early.
    fn may_find_fault(&self, owner: &Cursor<'_>, value: &Value) -> bool {
        // Anywhere else, this may be a part to which an operator adds the rest.
        let is_whole =
            || self.holds_for_parts || (owner.schema.trust() == SchemaTrust::Builtin && owner["$patch"].is_null());
        let is_there = !self.is_absent(value);
        match self.test {
            Test::Required(_) if !is_there => is_whole(),
            Test::Required(form) | Test::Optional(form) => is_there && !matches!(form, Form::Any),
            Test::AnyOf(fields) => fields.iter().all(|field| self.is_absent(&owner[*field])) && is_whole(),
            Test::Forbidden { .. } => is_set(value) && !is_unresolved(value) && is_whole(),
            Test::Conflict { clashes, .. } => !value.is_null() && !is_unresolved(value) && clashes(owner, value),
            Test::Unique(_) => value.as_array().is_some_and(|list| list.len() > 1) && is_whole(),
            Test::AtMost(most) => value.as_array().is_some_and(|list| list.len() > most) && is_whole(),
            Test::Inspect(_) => is_there && is_whole(),
        }
    }

    fn is_absent(&self, value: &Value) -> bool {
        match value {
            Value::Null => true,
            Value::String(text) => text.is_empty() && !self.counts_empty,
            Value::Array(list) => list.is_empty(),
            Value::Bool(_) | Value::Number(_) | Value::Object(_) => false,
        }
    }

    fn judge(&self, place: &Cursor<'_>, violations: &mut Violations<'_>) {
        let name = place.key().unwrap_or_default();
        match self.test {
            Test::Required(form) if self.is_absent(place.value) => report_missing(place, form, violations),
            Test::Required(form) | Test::Optional(form) => form.check(place, violations),
            Test::AnyOf(fields) => {
                let fault = format!("one of {} is required", either_of(fields));
                violations.add(Rule::Required, place, fault, "set one, or check its spelling and indentation");
            }
            Test::Forbidden { fault, advice } | Test::Conflict { fault, advice, .. } => {
                violations.add(Rule::Conflict, place, format!("{name} {fault}"), advice)
            }
            Test::Unique(keys) => check_unique(place, keys, violations),
            Test::AtMost(most) => {
                violations.add(
                    Rule::InvalidValue,
                    place,
                    format!("{name} may list no more than {most}"),
                    "remove some",
                );
            }
            Test::Inspect(inspection) => inspection(place, violations),
        }
    }
}

pub(super) fn report_missing(place: &Cursor<'_>, form: Form, violations: &mut Violations<'_>) {
    let name = place.key().unwrap_or_default();
    let advice = match (form.choices(place), place.value) {
        (Some(choices), _) => format!("set it to {}", either_of(choices)),
        (None, Value::Null) => "set it, or check its spelling and indentation".to_owned(),
        (None, _) => "fill it in".to_owned(),
    };
    let state = if place.value.is_null() { "missing" } else { "empty" };
    violations.add(Rule::Required, place, format!("{name} is required, but {state}"), &advice);
}

fn check_unique(list: &Cursor<'_>, keys: &[&str], violations: &mut Violations<'_>) {
    let mut seen = HashSet::new();
    for element in list.elements() {
        if let Some(identity) = identity(element.value, keys).filter(|identity| !seen.insert(identity.clone())) {
            let fault = format!("{identity} is used more than once");
            violations.add(Rule::DuplicateKey, &element, fault, "remove or change one of them");
        }
    }
}

/// `port "80" with protocol "TCP"`, or nothing if a key is missing.
fn identity(element: &Value, keys: &[&str]) -> Option<String> {
    if keys.is_empty() {
        return scalar_text(element).map(|text| format!("{text:?}"));
    }
    let part = |key: &&str| {
        let written = scalar_text(&element[*key]).filter(|text| !text.is_empty() && text != "0");
        let text = written.or_else(|| (*key == "protocol").then(|| "TCP".to_owned()))?;
        Some(format!("{key} {text:?}"))
    };
    Some(keys.iter().map(part).collect::<Option<Vec<_>>>()?.join(" with "))
}
