//! JSON Pointers, with `[name=app]`, `*` and negative indexes in lists.

use serde_json::Value;

use super::MissingPath;
use crate::diagnostics::{Help, Message, Remark, Rule, Severity, counted, listed, nearest, type_name};
use crate::function::parse_pointer;
use crate::value::{FieldPath, Segment, is_misspelling, scalar_text, spelled};

pub(crate) const EVERY_ELEMENT: &str = "*";
pub(super) const END_OF_LIST: &str = "-";

#[derive(Clone, Debug)]
pub(crate) struct Pointer {
    pub(crate) written: String,
    pub(crate) steps: Vec<String>,
}

/// What the last step of a pointer must name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Existing,
    /// An element, or a key that need not be there.
    Replacement,
    /// A key, or a place between elements.
    Insertion,
}

impl Pointer {
    pub(crate) fn parse(written: &str) -> Result<Self, Message> {
        Ok(Self { written: written.to_owned(), steps: parse_pointer(written)? })
    }

    /// The values that the pointer names, all of which exist. An error is at the place that it got to.
    pub(crate) fn existing(&self, root: &Value) -> Result<Vec<FieldPath>, Refusal> {
        self.resolve(root, Goal::Existing, MissingPath::Refuse)
    }

    /// The places that the pointer names, by plain keys and indexes, in document order.
    pub(super) fn resolve(&self, root: &Value, goal: Goal, missing: MissingPath) -> Result<Vec<FieldPath>, Refusal> {
        let mut places = vec![(FieldPath::default(), Some(root))];
        for (position, step) in self.steps.iter().enumerate() {
            let step_goal = if position + 1 == self.steps.len() { goal } else { Goal::Existing };
            let mut next = Vec::new();
            for (path, value) in places {
                let parent = value.unwrap_or(&Value::Null);
                match children(parent, step, step_goal) {
                    Ok(found) => next.extend(found.into_iter().map(|(segment, child)| (path.join(segment), child))),
                    Err(_) if missing == MissingPath::Skip && is_absent(parent, step, step_goal) => {}
                    Err(message) => {
                        // `createParents` makes no parent for what may be an index.
                        let index_follows = self.steps[position + 1..].iter().any(|step| step.parse::<isize>().is_ok());
                        let goal = if index_follows { Goal::Existing } else { goal };
                        return Err(refusal(Rule::MissingPath, path, with_remedy(message, parent, step, goal)));
                    }
                }
            }
            places = next;
        }
        Ok(places.into_iter().map(|(path, _)| path).collect())
    }
}

/// Why an operation cannot be applied. It is boxed, since every step of a patch returns a `Result` with it.
pub(super) type Refusal = Box<Remark>;

pub(super) fn refusal(rule: Rule, place: FieldPath, message: impl Into<Message>) -> Refusal {
    Box::new(Remark::new(Severity::Error, rule, place, message))
}

/// Adds to the message for a step that leads nowhere the key that was likely meant, or else how to create the step.
fn with_remedy(message: Message, parent: &Value, step: &str, goal: Goal) -> Message {
    let keys = parent.as_object().into_iter().flat_map(|map| map.keys());
    let near = nearest(step, keys.map(String::as_str));
    let is_typo = near.is_some_and(|near| is_misspelling(step, near));
    let can_create = goal == Goal::Insertion && !parent.is_array() && !is_typo;
    let message =
        message.with_helps(can_create.then(|| Help::option("to create the missing parents", "createParents", "true")));
    match near {
        Some(near) if is_typo => message.label(format!("did you mean {near}?")),
        Some(near) => message.label(format!("the nearest is {near}")),
        None => message,
    }
}

type Children<'a> = Vec<(Segment, Option<&'a Value>)>;

fn children<'a>(parent: &'a Value, step: &str, goal: Goal) -> Result<Children<'a>, Message> {
    match parent {
        Value::Object(map) => match map.get(step) {
            None if goal == Goal::Existing => Err(format!("there is no field {step:?}").into()),
            child => Ok(vec![(Segment::key(step), child)]),
        },
        Value::Array(list) => {
            let indexes = indexes(list, step, goal)?;
            Ok(indexes.into_iter().map(|index| (Segment::Index(index), list.get(index))).collect())
        }
        scalar => Err(format!("the parent of {step:?} is {}, not a map or a list", type_name(scalar)).into()),
    }
}

/// Whether a step that leads nowhere does so for lack of what it names, and not because it is malformed or ambiguous.
fn is_absent(parent: &Value, step: &str, goal: Goal) -> bool {
    match (parent, selector(step)) {
        (Value::Null, _) => true,
        _ if goal == Goal::Insertion => false,
        (Value::Array(list), Some((key, wanted))) => !list.iter().any(|element| has_text(element, key, wanted)),
        (Value::Array(_), None) => step.parse::<isize>().is_ok(),
        _ => true,
    }
}

pub(crate) fn selector(step: &str) -> Option<(&str, &str)> {
    step.strip_prefix('[')?.strip_suffix(']')?.split_once('=')
}

pub(super) fn indexes(list: &[Value], step: &str, goal: Goal) -> Result<Vec<usize>, Message> {
    let places = list.len() + usize::from(goal == Goal::Insertion);
    if let Some((key, wanted)) = selector(step) {
        return select(list, key, wanted).map(|index| vec![index]);
    }
    match (step, goal) {
        (EVERY_ELEMENT, Goal::Insertion) => {
            Err(Message::new("* cannot be the place of a new element", "use - or an index"))
        }
        (EVERY_ELEMENT, _) => Ok((0..list.len()).collect()),
        (END_OF_LIST, Goal::Insertion) => Ok(vec![list.len()]),
        (END_OF_LIST, _) => Err(Message::new("- is the place after the last element", "use -1 for the last")),
        _ => {
            let written: isize = step.parse().map_err(|_| {
                Message::new(format!("this is a list, and {step:?} is no index"), "use a number, -, * or [name=...]")
            })?;
            let index = usize::try_from(written).ok().or_else(|| places.checked_add_signed(written));
            let index = index.filter(|index| *index < places);
            index.map(|index| vec![index]).ok_or_else(|| {
                let text = format!("index {step} is outside the list, which has {}", counted(list.len(), "element"));
                Message::new(text, "pick one by [name=...]")
            })
        }
    }
}

fn has_text(element: &Value, key: &str, wanted: &str) -> bool {
    match element.get(key) {
        Some(Value::String(text)) => spelled::unmarked(text) == wanted,
        other => other.and_then(scalar_text).is_some_and(|text| text == wanted),
    }
}

fn select(list: &[Value], key: &str, wanted: &str) -> Result<usize, Message> {
    let mut matches =
        list.iter().enumerate().filter(|(_, element)| has_text(element, key, wanted)).map(|(index, _)| index);
    match (matches.next(), matches.count()) {
        (Some(index), 0) => Ok(index),
        (Some(_), more) => {
            let text = format!("{} elements have {key}={wanted}", more + 1);
            Err(Message::new(text, "pick one by another key, or by its index"))
        }
        (None, _) => {
            let present: Vec<String> = list.iter().filter_map(|element| scalar_text(element.get(key)?)).collect();
            let message = Message::from(format!("no element has {key}={wanted}"));
            Err(match present.iter().find(|present| is_misspelling(wanted, present)) {
                Some(meant) => message.label(format!("did you mean {meant}?")),
                None if present.is_empty() => message.note(format!("none has a {key} at all")),
                None => message.label(format!("the list has {}", listed(present))),
            })
        }
    }
}
