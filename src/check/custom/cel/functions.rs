//! The functions that Kubernetes adds to CEL, as far as we have them, and those of CEL whose cost we must bound.

use std::cmp::Ordering;
use std::net::IpAddr;
use std::sync::Arc;

use cel::Value::{self, Bool, Int, List};
use cel::common::types::{CelInt, DYN_TYPE};
use cel::common::value::CowVal;
use cel::objects::Opaque;
use cel::{Env, ExecutionError, extensions};
use regex::Regex;

use super::budget::{spend, spend_on, spend_on_text};
use crate::check::custom::patterns;
use crate::check::quantity;

/// No rule can spell these names.
pub(super) const PAY: &str = "@pay";
pub(super) const PAY_FOR_LOOP: &str = "@pay_for_loop";
/// Takes the name of one of our functions, then its target and its arguments.
pub(super) const CALL: &str = "@call";

type Arguments<'b, 'v> = Vec<CowVal<'b, 'v>>;
type RuleResult<T> = Result<T, ExecutionError>;

pub(super) fn environment() -> Env {
    let mut env = Env::stdlib();
    // A function that could not be added is one that we lack, which a rule that needs it says.
    let _ = env.add_extension(extensions::strings);
    let _ = env.add_overload(PAY, PAY, vec![DYN_TYPE], pay);
    let _ = env.add_overload(PAY_FOR_LOOP, PAY_FOR_LOOP, vec![DYN_TYPE, DYN_TYPE], pay_for_loop);
    for count in 2..=5 {
        let _ = env.add_overload(CALL, &format!("{CALL}{count}"), (0..count).map(|_| DYN_TYPE).collect(), call);
    }
    env
}

pub(super) fn is_ours(name: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "_==_", "_!=_", "_+_", "matches", "find", "findAll", "replace", "join", "format",
        "isSorted", "sum", "min", "max", "sets.contains", "sets.equivalent", "sets.intersects",
        "isIP", "isCIDR", "isQuantity", "quantity", "compareTo", "isGreaterThan", "isLessThan",
    ];
    NAMES.contains(&name)
}

fn no_result() -> ExecutionError {
    ExecutionError::InternalError("no result".to_owned())
}

fn pay<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> RuleResult<CowVal<'b, 'v>> {
    let value = arguments.pop().ok_or_else(no_result)?;
    spend_on(value.as_ref())?;
    Ok(value)
}

/// Takes the range, and the cost of each turn.
fn pay_for_loop<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> RuleResult<CowVal<'b, 'v>> {
    let each_turn = arguments.pop().and_then(|cost| Some(*cost.downcast_ref::<CelInt>()?.inner()));
    let turns = arguments.first().and_then(|range| Some(*range.as_sizer()?.size().inner()));
    let cost = each_turn.zip(turns).and_then(|(each, turns)| usize::try_from(each.checked_mul(turns)?).ok());
    spend(cost.ok_or_else(no_result)?)?;
    pay(arguments)
}

fn call<'b, 'v>(arguments: Arguments<'b, 'v>) -> RuleResult<CowVal<'b, 'v>> {
    let values: Vec<Value> =
        arguments.iter().map(|value| Value::try_from(value.as_ref())).collect::<RuleResult<_>>()?;
    let Some((Value::String(name), values)) = values.split_first() else { return Err(no_result()) };
    let result = match (name.as_str(), values) {
        ("_==_", [one, other]) => Bool(are_equal(one, other)?),
        ("_!=_", [one, other]) => Bool(!are_equal(one, other)?),
        ("_+_", [List(one), List(other)]) if may_merge(one, other)? => return Err(no_result()),
        ("_+_", [_, _]) => {
            let sum = arguments[1].as_adder().ok_or_else(no_result)?.add(arguments[2].as_ref())?;
            return Ok(CowVal::Owned(sum.into_owned()));
        }
        (name, [Value::Opaque(one), Value::Opaque(other)]) => {
            compare_amounts(name, one.downcast_ref().zip(other.downcast_ref())).ok_or_else(no_result)?
        }
        (name, [Value::String(text), rest @ ..]) => of_text(name, text, rest)?,
        (name, [List(list), rest @ ..]) => of_list(name, list, rest)?,
        _ => return Err(no_result()),
    };
    Ok(CowVal::Owned(result.try_into()?))
}

/// The server ignores the order of a list that the CRD makes a set or a map, and here we cannot see which those are.
fn are_equal(one: &Value, other: &Value) -> RuleResult<bool> {
    if one == other {
        return Ok(true);
    }
    if is_same_but_for_order(one, other)? { Err(no_result()) } else { Ok(false) }
}

fn is_same_but_for_order(one: &Value, other: &Value) -> RuleResult<bool> {
    spend(1)?;
    match (one, other) {
        (List(one), List(other)) if one.len() == other.len() => {
            for element in one.iter() {
                let mut verdicts = other.iter().map(|candidate| is_same_but_for_order(element, candidate));
                if !verdicts.find(|verdict| *verdict != Ok(false)).unwrap_or(Ok(false))? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        (Value::Map(one), Value::Map(other)) if one.map.len() == other.map.len() => {
            for (key, value) in one.map.iter() {
                if !other.map.get(key).map_or(Ok(false), |other| is_same_but_for_order(value, other))? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        _ => Ok(one == other),
    }
}

/// Likewise, the server merges such lists when it adds them.
fn may_merge(one: &[Value], other: &[Value]) -> RuleResult<bool> {
    let holds_maps = |list: &[Value]| matches!(list.first(), Some(Value::Map(_)));
    Ok((holds_maps(one) && holds_maps(other)) || count_shared(one, other)? > 0)
}

/// How many of `elements` are in `list`.
fn count_shared(list: &[Value], elements: &[Value]) -> RuleResult<usize> {
    spend(list.len().saturating_mul(elements.len()))?;
    Ok(elements.iter().filter(|element| list.contains(element)).count())
}

fn of_text(name: &str, text: &str, arguments: &[Value]) -> RuleResult<Value> {
    Ok(match (name, arguments) {
        ("matches", [Value::String(pattern)]) => search(pattern, |regex| Bool(regex.is_match(text)))?,
        ("find", [Value::String(pattern)]) => {
            search(pattern, |regex| regex.find(text).map_or("", |found| found.as_str()).into())?
        }
        ("findAll", [Value::String(pattern)]) => {
            search(pattern, |regex| regex.find_iter(text).map(|found| found.as_str()).collect::<Vec<_>>().into())?
        }
        ("replace", [Value::String(old), Value::String(new)]) => {
            spend_on_text(text.matches(old.as_str()).count().saturating_mul(new.len()))?;
            text.replace(old.as_str(), new).into()
        }
        ("isQuantity", []) if text.trim() == text => Bool(quantity::fault(text).is_none()),
        ("quantity", []) => Value::Opaque(Arc::new(Amount::parse(text).ok_or_else(no_result)?)),
        ("isIP", []) => Bool(strict_address(text).is_some()),
        ("isCIDR", []) => Bool(is_strict_network(text)),
        _ => return Err(ExecutionError::undeclared_reference(name)),
    })
}

fn search(pattern: &str, search: impl FnOnce(&Regex) -> Value) -> RuleResult<Value> {
    patterns::with(pattern, search).ok_or_else(no_result)
}

/// A quantity, in thousandths.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Amount(i128);

impl Amount {
    /// Gives nothing for one that would be rounded.
    fn parse(text: &str) -> Option<Self> {
        let decimals =
            text.split_once('.').map_or(0, |(_, rest)| rest.chars().take_while(char::is_ascii_digit).count());
        let most_decimals = if text.ends_with('m') { 0 } else { 3 };
        let is_exact = decimals <= most_decimals && !text.contains(['n', 'u', 'e', 'E']);
        quantity::thousandths(text).filter(|_| is_exact).map(Self)
    }
}

impl Opaque for Amount {
    fn runtime_type_name(&self) -> &str {
        "kubernetes.Quantity"
    }
}

fn compare_amounts(name: &str, amounts: Option<(&Amount, &Amount)>) -> Option<Value> {
    let order = amounts.map(|(one, other)| one.cmp(other))?;
    match name {
        "compareTo" => Some(Int(order as i64)),
        "isGreaterThan" => Some(Bool(order.is_gt())),
        "isLessThan" => Some(Bool(order.is_lt())),
        _ => None,
    }
}

/// Unlike a format, these refuse leading zeros and IPv4 inside IPv6.
fn strict_address(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address)
}

fn is_strict_network(text: &str) -> bool {
    let Some((address, prefix)) = text.split_once('/') else { return false };
    let bits = prefix.parse::<u8>().ok().filter(|bits| bits.to_string() == prefix);
    strict_address(address).zip(bits).is_some_and(|(address, bits)| bits <= if address.is_ipv4() { 32 } else { 128 })
}

fn of_list(name: &str, list: &[Value], arguments: &[Value]) -> RuleResult<Value> {
    let is_within = |list, elements: &[Value]| Ok::<_, ExecutionError>(count_shared(list, elements)? == elements.len());
    Ok(match (name, arguments) {
        ("sets.contains", [List(other)]) => Bool(is_within(list, other)?),
        ("sets.equivalent", [List(other)]) => Bool(is_within(list, other)? && is_within(other, list)?),
        ("sets.intersects", [List(other)]) => Bool(count_shared(list, other)? > 0),
        ("isSorted", []) => {
            let orders = list.windows(2).map(|pair| pair[0].partial_cmp(&pair[1])).collect::<Option<Vec<_>>>();
            Bool(!orders.ok_or_else(no_result)?.contains(&Ordering::Greater))
        }
        ("min", []) => extreme(list, Ordering::Less).ok_or_else(no_result)?.clone(),
        ("max", []) => extreme(list, Ordering::Greater).ok_or_else(no_result)?.clone(),
        ("sum", []) => match list.split_first() {
            Some((first, rest)) => rest.iter().try_fold(first.clone(), |sum, element| sum + element.clone())?,
            None => Int(0),
        },
        ("join", []) => join(list, "")?,
        ("join", [Value::String(separator)]) => join(list, separator)?,
        _ => return Err(ExecutionError::undeclared_reference(name)),
    })
}

fn extreme(list: &[Value], direction: Ordering) -> Option<&Value> {
    let (first, rest) = list.split_first()?;
    rest.iter().try_fold(first, |best, next| Some(if next.partial_cmp(best)? == direction { next } else { best }))
}

fn join(list: &[Value], separator: &str) -> RuleResult<Value> {
    spend_on_text(list.len().saturating_mul(separator.len()))?;
    let texts = list.iter().map(|element| match element {
        Value::String(text) => Ok(text.as_str()),
        _ => Err(no_result()),
    });
    Ok(texts.collect::<RuleResult<Vec<_>>>()?.join(separator).into())
}
