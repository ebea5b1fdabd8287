//! A CRD's `x-kubernetes-validations`. Only a rule that comes out false is a fault: whatever goes wrong on the way may
//! be a difference between our CEL and the server's.

mod budget;
mod functions;
mod program;
mod values;

pub(super) use self::budget::Budget;
use self::program::{CompiledRule, Failure};
use super::keywords::holds_placeholder;
use super::memo::Memo;
use super::node::CrdNode;
use crate::diagnostics::Message;
use serde_json::Value;

static PROGRAMS: Memo<Option<CompiledRule>> = Memo::new(CompiledRule::compile);

pub(super) struct Validation<'a> {
    source: &'a str,
    entry: &'a Value,
}

pub(super) enum RuleResult {
    /// Or it does not apply.
    Passed,
    Broken(Message),
    Unevaluated(String),
}

pub(super) fn rules_of(node: CrdNode<'_>) -> impl Iterator<Item = Validation<'_>> {
    let entries = node.list("x-kubernetes-validations").iter();
    entries.filter_map(|entry| Some(Validation { source: entry["rule"].as_str()?, entry }))
}

impl<'a> Validation<'a> {
    /// The fields below the rule's own that it wants its fault reported at.
    pub(super) fn field_path(&self) -> Vec<&'a str> {
        let path = self.entry["fieldPath"].as_str().filter(|path| !path.contains('['));
        path.into_iter().flat_map(|path| path.split('.').skip(1)).collect()
    }

    pub(super) fn judge(&self, subject: &RuleInput<'_>, budget: &mut Budget) -> RuleResult {
        let compiled = PROGRAMS.get(self.source);
        let Some(program) = compiled.as_ref() else { return self.unevaluated("we cannot read it") };
        // A resource is judged as if it were being created, when there is no old one to compare it with.
        if program.reads_old_self && self.entry["optionalOldSelf"] != true {
            return RuleResult::Passed;
        }
        let result = program.run(&subject.scope, budget);
        let reads_placeholder = || program.values_read(subject.value).any(holds_placeholder);
        match result {
            Ok(::cel::Value::Bool(true)) => RuleResult::Passed,
            _ if reads_placeholder() => RuleResult::Passed,
            Ok(::cel::Value::Bool(false)) => RuleResult::Broken(self.fault(subject, budget)),
            Ok(_) | Err(Failure::Other) => self.unevaluated("it has no result for this value"),
            Err(Failure::Lacks(function)) => self.unevaluated(&format!("we do not have {function}")),
            Err(Failure::TooCostly) => self.unevaluated("the resource's rules are over the cost limit"),
        }
    }

    fn fault(&self, subject: &RuleInput<'_>, budget: &mut Budget) -> Message {
        let mut computed = || {
            let program = PROGRAMS.get(self.entry["messageExpression"].as_str()?);
            match program.as_ref().as_ref()?.run(&subject.scope, budget) {
                Ok(::cel::Value::String(text)) => Some(on_one_line(&text)),
                _ => None,
            }
        };
        let stated = computed().or_else(|| self.entry["message"].as_str().map(on_one_line));
        let rule = on_one_line(self.source);
        match stated.filter(|message| !message.is_empty()) {
            Some(message) => Message::new(format!("the CRD says: {message}"), format!("its rule is {rule}")),
            None => Message::new(format!("the CRD's rule {rule} does not hold"), "change the fields that it names"),
        }
    }

    fn unevaluated(&self, why: &str) -> RuleResult {
        RuleResult::Unevaluated(format!("the CRD's rule {} was not evaluated, as {why}", on_one_line(self.source)))
    }
}

/// What the rules of one place call `self`.
pub(super) struct RuleInput<'a> {
    value: &'a Value,
    scope: ::cel::Context<'static, 'static>,
}

impl<'a> RuleInput<'a> {
    /// The server runs no rule on null, or on what holds a value of the wrong type.
    pub(super) fn new(value: &'a Value, node: CrdNode<'_>) -> Option<Self> {
        let converted = values::convert(value, Some(node)).filter(|_| !value.is_null())?;
        Some(Self { value, scope: program::scope_with(converted) })
    }
}

/// Rules often fill many lines.
fn on_one_line(text: &str) -> String {
    const LONGEST: usize = 200;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}
