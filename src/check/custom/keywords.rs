//! The keywords of JSON Schema that a CRD may use, as the API server reads them.
//!
//! The server's dialect is small, as a structural schema has no references, and is not the standard's: patterns and
//! formats are Go's, and null passes everything. A placeholder, too, neither passes nor fails.

use serde_json::Value;

use super::node::CrdNode;
use super::{formats, patterns};
use crate::diagnostics::{Message, counted, nearest};
use crate::schema::placeholders::is_unresolved;
use crate::schema::{Origin, ValueType};
use crate::value::scalar_text;

/// The required fields that a map lacks.
pub(super) fn missing<'a>(value: &Value, node: CrdNode<'a>) -> Vec<&'a str> {
    // A cluster's document calls a field required even if it has a default, which it leaves out.
    let Some(fields) = value.as_object().filter(|_| node.origin == Origin::Crd) else { return Vec::new() };
    let implied = if node.is_embedded_resource() { ["apiVersion", "kind"].as_slice() } else { &[] };
    let stated = node.list("required").iter().filter_map(Value::as_str).filter(|name| !implied.contains(name));
    stated.chain(implied.iter().copied()).filter(|name| !fields.contains_key(*name)).collect()
}

/// What is surely wrong with the value itself. Its fields and elements have schemas of their own.
pub(super) fn faults(value: &Value, node: CrdNode<'_>) -> Vec<Message> {
    let by_type = match value {
        Value::Null => return stray_null(node).into_iter().collect(),
        Value::Bool(_) => [None, None, None],
        Value::Number(_) => [bound(value, node, &LEAST), bound(value, node, &MOST), multiple(value, node)],
        Value::String(text) => [count(text.chars().count(), node, &LENGTH), pattern(text, node), format(text, node)],
        Value::Array(elements) => [count(elements.len(), node, &ELEMENTS), None, None],
        // A cluster's document leaves out the defaults, which count.
        Value::Object(_) if node.origin == Origin::Cluster => [None, None, None],
        Value::Object(fields) => [count(fields.len(), node, &FIELDS), None, None],
    };
    by_type.into_iter().flatten().chain(choice(value, node)).collect()
}

/// Only a list can still hold one, as a map's are dropped.
fn stray_null(node: CrdNode<'_>) -> Option<Message> {
    let is_refused = node.origin == Origin::Crd && node.value_type() != ValueType::Any && !node.is_set("nullable");
    is_refused.then(|| Message::new("the CRD does not allow null here", "remove the empty element"))
}

fn choice(value: &Value, node: CrdNode<'_>) -> Option<Message> {
    const MOST_NAMED: usize = 12;
    /// In bytes. A text this long is no misspelt choice, and is slow to compare.
    const TOO_LONG: usize = 100;
    let choices = node.list("enum");
    if choices.is_empty() || choices.contains(value) || holds_placeholder(value) {
        return None;
    }
    // The server converts a number to the type of each choice, which may round it.
    if value.is_f64() || choices.iter().any(Value::is_f64) {
        let is_near =
            |choice: &Value| choice.as_f64().zip(value.as_f64()).is_some_and(|(a, b)| a == b || a == b.trunc());
        if choices.iter().any(is_near) {
            return None;
        }
    }
    let names: Vec<String> =
        choices.iter().map(|choice| scalar_text(choice).unwrap_or_else(|| choice.to_string())).collect();
    let word = value.as_str().filter(|text| text.len() < TOO_LONG);
    let near = word.and_then(|text| nearest(text, names.iter().map(String::as_str)));
    let advice = match near {
        Some(near) => format!("did you mean {near}?"),
        None if names.len() > MOST_NAMED => format!("use one of the {} that it lists", names.len()),
        None => format!("use one of {}", names.join(", ")),
    };
    Some(Message::new("the CRD does not allow this value", advice))
}

struct Bound {
    limit: &'static str,
    exclusive: &'static str,
    /// 1 for an upper bound, and -1 for a lower.
    direction: f64,
    /// The words for an inclusive bound, and for an exclusive one.
    words: [&'static str; 2],
}

const LEAST: Bound =
    Bound { limit: "minimum", exclusive: "exclusiveMinimum", direction: -1.0, words: ["at least", "above"] };
const MOST: Bound =
    Bound { limit: "maximum", exclusive: "exclusiveMaximum", direction: 1.0, words: ["at most", "below"] };

fn bound(value: &Value, node: CrdNode<'_>, bound: &Bound) -> Option<Message> {
    let limit = node.keyword(bound.limit)?;
    let is_exclusive = node.is_set(bound.exclusive);
    let excess = (value.as_f64()? - limit.as_f64()?) * bound.direction;
    // The server cuts the fraction off a bound before it compares a whole number with it.
    let is_within_whole_bound = value.is_i64() && limit.as_f64()?.trunc() == value.as_f64()? && !is_exclusive;
    let is_beyond = excess > 0.0 || (excess == 0.0 && is_exclusive);
    let words = bound.words[usize::from(is_exclusive)];
    (is_beyond && !is_within_whole_bound)
        .then(|| Message::new("the number is outside the CRD's range", format!("write one that is {words} {limit}")))
}

/// Fractions are left alone, as the server forgives their rounding.
fn multiple(value: &Value, node: CrdNode<'_>) -> Option<Message> {
    let factor = node.keyword("multipleOf")?.as_i64()?;
    let is_broken = value.as_i64()?.checked_rem(factor)? != 0;
    is_broken.then(|| Message::new(format!("the CRD asks for a multiple of {factor}"), "round the number"))
}

struct Count {
    least: &'static str,
    most: &'static str,
    unit: &'static str,
}

const LENGTH: Count = Count { least: "minLength", most: "maxLength", unit: "character" };
const ELEMENTS: Count = Count { least: "minItems", most: "maxItems", unit: "element" };
const FIELDS: Count = Count { least: "minProperties", most: "maxProperties", unit: "field" };

fn count(found: usize, node: CrdNode<'_>, count: &Count) -> Option<Message> {
    let limit = |keyword| usize::try_from(node.keyword(keyword)?.as_u64()?).ok();
    let amount = |limit| counted(limit, count.unit);
    if let Some(least) = limit(count.least).filter(|least| found < *least) {
        return Some(Message::new(format!("the CRD asks for at least {}", amount(least)), "add what is missing"));
    }
    let most = limit(count.most).filter(|most| found > *most)?;
    Some(Message::new(format!("the CRD allows at most {}", amount(most)), "shorten it"))
}

fn pattern(text: &str, node: CrdNode<'_>) -> Option<Message> {
    let pattern = node.text("pattern")?;
    let fault = || Message::new("the text does not match the CRD's pattern", format!("make it match {pattern}"));
    (!patterns::is_match(pattern, text)?).then(fault)
}

fn format(text: &str, node: CrdNode<'_>) -> Option<Message> {
    let name = node.text("format")?;
    let format = formats::named(name)?;
    let fault = format!("the text does not have the CRD's format {name}");
    (!format.may_accept(text)).then(|| Message::new(fault, format!("write it as {}", format.example)))
}

pub(super) fn holds_placeholder(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(holds_placeholder),
        Value::Array(elements) => elements.iter().any(holds_placeholder),
        _ => is_unresolved(value),
    }
}
