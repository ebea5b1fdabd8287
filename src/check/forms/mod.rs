//! `invalid-value`: the forms that the API server holds values to. None needs a regular expression, as compiling
//! those would cost more than checking a small input.

pub(super) mod addresses;
pub(super) mod names;
pub(super) mod paths;
pub(super) mod schedule;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use serde_json::Value;

use super::cursor::Cursor;
use super::quantity;
use super::violations::Violations;
use super::wording::{either_of, quoted};
use crate::diagnostics::Message;
use crate::schema::placeholders::is_unresolved_text;
use crate::value::directives::is_known_directive;
use crate::value::scalar_text;

/// A form of a list is that of each element. A value of another type than the form's is left to `wrong-type`.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Any,
    /// One of the values that Kubernetes' OpenAPI lists for the field.
    Listed,
    /// One of these values, where OpenAPI lists none, or more than the server takes.
    Choice(&'static [&'static str]),
    /// A number from the first to the second, both included.
    Range(i64, i64),
    /// A number of this form, or 0, which the server takes as unset.
    UnlessZero(&'static Form),
    /// Permission bits.
    Mode,
    Text(&'static Syntax),
    /// The form as a number, and the form as a string.
    Either(&'static Form, &'static Form),
    /// A quantity of 0 or more.
    Amount,
    PositiveAmount,
    /// The form of the keys, and that of the values.
    Map(&'static Form, &'static Form),
}

pub(super) struct Syntax {
    /// With its article.
    noun: &'static str,
    /// In bytes.
    longest: usize,
    fits: fn(&str) -> bool,
    advice: &'static str,
}

impl Syntax {
    pub(super) const fn new(noun: &'static str, fits: fn(&str) -> bool, advice: &'static str) -> Self {
        Self { noun, longest: usize::MAX, fits, advice }
    }

    pub(super) const fn up_to(self, longest: usize) -> Self {
        Self { longest, ..self }
    }

    fn fault(&self, text: &str) -> Option<Message> {
        let Self { noun, longest, fits, advice } = self;
        if text.len() > *longest {
            let fault = format!("{} has {} characters, and {noun} may have {longest}", quoted(text), text.len());
            return Some(Message::new(fault, "shorten it"));
        }
        (!fits(text)).then(|| Message::new(format!("{} is not {noun}", quoted(text)), *advice))
    }
}

pub(super) const NOT_NEGATIVE: Form = Form::Range(0, i64::MAX);
pub(super) const POSITIVE: Form = Form::Range(1, i64::MAX);
pub(super) const COUNT_OR_PERCENT: Form = Form::Either(&NOT_NEGATIVE, &PERCENT);
/// No more than all.
pub(super) const COUNT_OR_SHARE: Form = Form::Either(&NOT_NEGATIVE, &SHARE);

const PERCENT_ADVICE: &str = "write it as 25%, or write a number without quotes";
const PERCENT: Form = Form::Text(&Syntax::new("a percentage", |text| percent(text).is_some(), PERCENT_ADVICE));
const SHARE: Form = Form::Text(&Syntax::new(
    "a percentage from 0% to 100%",
    |text| percent(text).is_some_and(|share| share <= 100.0),
    PERCENT_ADVICE,
));

fn percent(text: &str) -> Option<f64> {
    text.strip_suffix('%').filter(|digits| is_digits(digits))?.parse().ok()
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Form {
    pub(super) fn check(self, place: &Cursor<'_>, violations: &mut Violations<'_>) {
        match (self, place.value) {
            (_, Value::Array(_)) => place.elements().for_each(|element| self.check(&element, violations)),
            (Self::Map(keys, values), Value::Object(map)) => {
                for (key, value) in map.iter().filter(|(key, _)| !is_known_directive(key)) {
                    if let Some(fault) = keys.fault_of_text(key).or_else(|| values.fault(value)) {
                        violations.invalid(&place.field(key), fault);
                    }
                }
            }
            (_, value) => {
                let form = self.choices(place).map_or(self, Self::Choice);
                if let Some(fault) = form.fault(value) {
                    violations.invalid(place, fault);
                }
            }
        }
    }

    pub(super) fn choices(self, place: &Cursor<'_>) -> Option<&'static [&'static str]> {
        match self {
            Self::Listed => place.schema.choices().or_else(|| place.schema.element().choices()),
            Self::Choice(choices) => Some(choices),
            _ => None,
        }
    }

    fn fault(self, value: &Value) -> Option<Message> {
        match (self, value) {
            (_, Value::String(text)) => self.fault_of_text(text),
            (Self::Amount | Self::PositiveAmount, Value::Number(_)) => self.fault_of_text(&scalar_text(value)?),
            (_, Value::Number(number)) => self.fault_of_number(number.as_f64()?),
            _ => None,
        }
    }

    pub(super) fn fault_of_text(self, text: &str) -> Option<Message> {
        let fault = match self {
            Self::Choice(choices) if !choices.contains(&text) => Some(not_among(text, choices)),
            Self::Text(syntax) => syntax.fault(text),
            Self::Either(_, form) => form.fault_of_text(text),
            Self::Amount if quantity::sign(text)? == Ordering::Less => {
                Some(Message::new(format!("{} is below 0", quoted(text)), "write an amount of 0 or more"))
            }
            Self::PositiveAmount if quantity::sign(text)? != Ordering::Greater => {
                Some(Message::new(format!("{} is not above 0", quoted(text)), "write an amount above 0"))
            }
            _ => None,
        };
        fault.filter(|_| !is_unresolved_text(text))
    }

    fn fault_of_number(self, number: f64) -> Option<Message> {
        match self {
            Self::Range(least, most) if number < least as f64 || number > most as f64 => {
                let advice = match most {
                    i64::MAX => format!("write {least} or more"),
                    _ if least == most => format!("write {least}"),
                    _ => format!("write a number from {least} to {most}"),
                };
                Some(Message::new(format!("{number} is out of range"), advice))
            }
            Self::Mode if !(0.0..=f64::from(0o777)).contains(&number) => {
                let advice = "write it in octal with a leading 0, as in 0644, which is 420 in JSON";
                Some(Message::new(format!("{number} is not a file mode"), advice))
            }
            Self::Either(form, _) => form.fault_of_number(number),
            Self::UnlessZero(form) if number != 0.0 => form.fault_of_number(number),
            _ => None,
        }
    }
}

fn not_among(text: &str, choices: &[&'static str]) -> Message {
    let advice = match choices.iter().find(|choice| choice.eq_ignore_ascii_case(text)) {
        Some(meant) => format!("did you mean {meant}?"),
        None => format!("write {}", either_of(choices)),
    };
    Message::new(format!("{} is not a value that this field takes", quoted(text)), advice)
}
