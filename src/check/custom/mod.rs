//! `crd-schema` and `unknown-field` by a CRD or a cluster's own OpenAPI document, in the API server's order: it drops
//! the fields that it does not know, fills in defaults, and validates what is left.

mod cel;
mod formats;
mod junctors;
mod keywords;
mod lists;
mod memo;
mod node;
mod patterns;
mod unknown;

use std::collections::HashSet;

use self::node::CrdNode;
use super::cursor::Cursor;
use super::types;
use super::violations::Violations;
use crate::diagnostics::{Message, Rule, Severity};
use crate::schema::placeholders::is_unresolved;
use crate::schema::{Origin, SchemaTrust};
use crate::value::FieldPath;
use serde_json::Value;

pub(super) fn check(resource: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(definition) = resource.schema.defined().definition() else { return };
    let root = CrdNode::root(definition);
    if definition.origin == Origin::Crd {
        unknown::check_metadata(&resource.field("metadata"), violations);
    }
    walk(resource, root, &mut |place, node| unknown::check_keys(place, node, violations));
    // The server validates a built-in kind by its code, and not by what its OpenAPI says.
    if resource.schema.trust() != SchemaTrust::Custom {
        return;
    }
    let mut stored = root.stored(resource.value);
    if let Some(fields) = stored.as_object_mut().filter(|_| definition.drops_status) {
        fields.shift_remove("status");
    }
    let stored = Cursor::root(&stored, resource.schema);
    let with_rivals = violations.errors_of(Rule::OneOf).cloned().collect();
    let mut validator =
        ResourceValidator { violations, with_rivals, budget: cel::Budget::default(), has_refused: false };
    walk(&stored, root, &mut |place, node| validator.check_keywords(place, node));
    // A cluster's document leaves out the defaults, on which list keys and rules may depend.
    if definition.origin == Origin::Crd {
        walk(&stored, root, &mut |place, node| validator.check_repeats(place, node));
        walk(&stored, root, &mut |place, node| validator.check_rules(place, node));
    }
}

/// What to mend in the default of one field of a CRD. The fields of a default are not looked into.
pub(super) fn default_fault(schema: &Value) -> Option<String> {
    let default = schema.get("default").filter(|default| !default.is_null() && !is_unresolved(default))?;
    let node = CrdNode::of_field(schema);
    match types::unmet_expectation(node.value_type(), default) {
        Some(expected) => Some(format!("write {expected}")),
        None if default.is_object() => None,
        None => keywords::faults(default, node).into_iter().next()?.helps.first().map(ToString::to_string),
    }
}

/// Visits each place that has a schema, unless its value is a placeholder or has the wrong type.
fn walk(place: &Cursor<'_>, node: CrdNode<'_>, visit: &mut dyn FnMut(&Cursor<'_>, CrdNode<'_>)) {
    if is_unresolved(place.value) || types::unmet_expectation(node.value_type(), place.value).is_some() {
        return;
    }
    visit(place, node);
    for key in place.keys() {
        if let Some(field) = node.field(key) {
            walk(&place.field(key), field, visit);
        }
    }
    if let Some(element) = node.element() {
        place.elements().for_each(|place| walk(&place, element, visit));
    }
}

struct ResourceValidator<'a, 'v> {
    violations: &'a mut Violations<'v>,
    /// Where `one-of` has named rival fields, which says it better than we can.
    with_rivals: HashSet<FieldPath>,
    budget: cel::Budget,
    has_refused: bool,
}

impl ResourceValidator<'_, '_> {
    fn check_keywords(&mut self, place: &Cursor<'_>, node: CrdNode<'_>) {
        if node.is_behind_reference {
            return;
        }
        for name in keywords::missing(place.value, node) {
            self.refuse(&place.field(name), Message::new("the CRD requires this field", "add it"));
        }
        for fault in keywords::faults(place.value, node).into_iter().chain(junctors::faults(place.value, node)) {
            self.refuse(place, fault);
        }
        // Each of these is one more schema for the same value, whose faults can be named as exactly.
        for part in node.parts("allOf") {
            walk(place, part, &mut |place, node| self.check_keywords(place, node));
        }
    }

    fn check_repeats(&mut self, list: &Cursor<'_>, node: CrdNode<'_>) {
        lists::for_each_repeat(list, node, |element, fault| self.refuse(element, fault));
    }

    fn check_rules(&mut self, place: &Cursor<'_>, node: CrdNode<'_>) {
        let mut rules = cel::rules_of(node).peekable();
        let Some(subject) = rules.peek().and_then(|_| cel::RuleInput::new(place.value, node)) else { return };
        for rule in rules {
            match rule.judge(&subject, &mut self.budget) {
                cel::RuleResult::Passed => {}
                cel::RuleResult::Broken(fault) => self.refuse_below(place, &rule.field_path(), fault),
                // A rule may well count on a field that is reported as missing.
                cel::RuleResult::Unevaluated(_) if self.has_refused => {}
                cel::RuleResult::Unevaluated(why) => {
                    let advice = "`kubectl apply --dry-run=server` evaluates it";
                    self.violations.add_as(Severity::Info, Rule::CrdSchema, place, why, advice);
                }
            }
        }
    }

    fn refuse_below(&mut self, place: &Cursor<'_>, keys: &[&str], fault: Message) {
        match keys.split_first() {
            Some((key, rest)) => self.refuse_below(&place.field(key), rest, fault),
            None => self.refuse(place, fault),
        }
    }

    fn refuse(&mut self, place: &Cursor<'_>, fault: Message) {
        self.has_refused = true;
        if !self.with_rivals.contains(&place.path()) {
            self.violations.add_message(Severity::Error, Rule::CrdSchema, place, fault);
        }
    }
}
