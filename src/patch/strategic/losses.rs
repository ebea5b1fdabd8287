//! What a list loses when another takes its place, by name.
//!
//! ```text
//! base                                  new                         lost
//! - {alert: Slow, expr: a, for: 5m}     - {alert: Slow, for: 30m}   expr of Slow
//! - {alert: Down, expr: b}                                          Down
//! ```

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::directives::{self, PATCH_DIRECTIVE, PatchDirective, deletes_itself};
use super::exclusive;
use crate::flags::Flag;
use crate::schema::{COMMAND_LINE, Schema};
use crate::value::identity::{ListIdentity, plain_text};
use crate::value::scalar_text;

type Fields = Map<String, Value>;

/// How many new entries are searched for one that holds a base's entry. It bounds the time for a huge list.
const MOST_CANDIDATES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Lost {
    /// The position in the base's list of the entry that is lost, or loses this.
    pub(super) position: usize,
    pub(super) part: LostPart,
    pub(super) name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LostPart {
    Entry,
    Flag,
    /// A field or a nested entry, of an entry that stays.
    Field,
}

/// What the list `name` loses if the map that holds it becomes `holder`. A word that moves between `command` and `args`
/// is not lost.
pub(super) fn in_field(name: &str, old: &[Value], holder: &Fields, schema: Schema<'_>) -> Vec<Lost> {
    let list = |name: &str| holder.get(name).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    if COMMAND_LINE.contains(&name) && old.iter().all(is_scalar) {
        return lost_words(old, &COMMAND_LINE.map(list).concat());
    }
    in_list(name, old, list(name), schema)
}

/// `new` may be a patch's list, in which `null`, `[]`, `{}` and `$patch` say that a loss is meant.
pub(super) fn in_list(name: &str, old: &[Value], new: &[Value], schema: Schema<'_>) -> Vec<Lost> {
    if old.iter().all(is_scalar) {
        return lost_words(old, new);
    }
    let (identity, entry_schema) = (ListIdentity::of(name, old, new), schema.entry(name));
    let mut successors = vec![None; old.len()];
    for (entry, counterpart) in new.iter().zip(identity.pair(old, new)) {
        if let Some(counterpart) = counterpart {
            successors[counterpart.index] = Some(entry);
        }
    }
    let mut lost = Vec::new();
    for (position, (entry, successor)) in old.iter().zip(successors).enumerate() {
        let parts = successor.map(|successor| in_value(entry, successor, "", entry_schema));
        let is_held = || new.iter().take(MOST_CANDIDATES).any(|other| holds(other, entry));
        if parts.as_ref().is_some_and(Vec::is_empty) || is_held() {
            continue;
        }
        let label = identity.label(entry);
        let field = |part| Lost { position, part: LostPart::Field, name: format!("{part} of {label}") };
        match parts {
            Some(parts) => lost.extend(parts.into_iter().map(field)),
            None => lost.push(Lost { position, part: LostPart::Entry, name: label }),
        }
    }
    lost
}

/// The names of what `old` has and `new` lacks. `path` leads to both from their entry.
fn in_value(old: &Value, new: &Value, path: &str, schema: Schema<'_>) -> Vec<String> {
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return Vec::new() };
    if old == new || new.is_empty() || new.get(PATCH_DIRECTIVE).is_some_and(|directive| directive != "merge") {
        return Vec::new();
    }
    let schema = schema.recognising(old).recognising(new);
    let ruled_out = exclusive::ruled_out(old, new, schema);
    let mut lost = Vec::new();
    for (key, value) in old.iter().filter(|(key, _)| !ruled_out.contains(&key.as_str())) {
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        match (value, new.get(key)) {
            (Value::Null, _) => {}
            (Value::Array(list), None) if list.is_empty() => {}
            (_, None) => lost.push(path),
            (Value::Array(old), Some(Value::Array(list))) if replaces_unasked(list) => {
                let nested = in_field(key, old, new, schema.field(key));
                lost.extend(nested.into_iter().map(|nested| format!("{} in {path}", nested.name)));
            }
            (_, Some(new)) => lost.extend(in_value(value, new, &path, schema.field(key))),
        }
    }
    lost
}

fn replaces_unasked(patch: &[Value]) -> bool {
    !patch.is_empty() && PatchDirective::of_list(patch) != Some(PatchDirective::Replace)
}

/// Whether `whole` has every field and entry of `part`, with the same values.
pub(super) fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(fields), Value::Object(parts)) => {
            let has = |(key, part): (&String, &Value)| fields.get(key).is_some_and(|field| holds(field, part));
            !deletes_itself(whole) && parts.iter().filter(|(_, part)| !part.is_null()).all(has)
        }
        (Value::Array(list), Value::Array(parts)) => {
            list == parts || parts.iter().all(|part| directives::elements(list).any(|(_, entry)| holds(entry, part)))
        }
        _ => whole == part || scalar_text(whole).is_some_and(|text| Some(text) == scalar_text(part)),
    }
}

fn is_scalar(value: &Value) -> bool {
    !(value.is_object() || value.is_array())
}

/// One word of a list of scalars, which may be a command line.
struct Word {
    text: String,
    flag: Option<Flag>,
}

fn words_of(list: &[Value]) -> Vec<Word> {
    let word = |value: &Value| {
        let text = scalar_text(value).unwrap_or_default();
        Word { flag: Flag::parse(&text).map(Flag::parsed_by_java), text }
    };
    list.iter().map(word).collect()
}

/// The value of the flag at `position`: its own, or else the next word unless that is a flag.
fn value_at(words: &[Word], position: usize) -> Option<&str> {
    let next = || words.get(position + 1).filter(|next| next.flag.is_none() && next.text != "--");
    words[position].flag.as_ref()?.value.as_deref().or_else(|| Some(next()?.text.as_str()))
}

fn values_by_flag(words: &[Word]) -> HashMap<&str, Vec<Option<&str>>> {
    let mut values: HashMap<&str, Vec<Option<&str>>> = HashMap::new();
    for (position, word) in words.iter().enumerate() {
        if let Some(flag) = &word.flag {
            values.entry(&flag.name).or_default().push(value_at(words, position));
        }
    }
    values
}

/// A flag is known by its name, so a new value is no loss. Any other word is known by its text.
fn lost_words(old: &[Value], new: &[Value]) -> Vec<Lost> {
    let (old, new) = (words_of(old), words_of(new));
    let (old_values, new_values) = (values_by_flag(&old), values_by_flag(&new));
    let new_texts: HashSet<&str> = new.iter().map(|word| word.text.as_str()).collect();
    let new_keys: HashSet<(&str, Option<&str>)> =
        new_values.iter().flat_map(|(name, values)| values.iter().map(|value| (*name, value.map(key_of)))).collect();

    let lost_flag = |position: usize, flag: &Flag| {
        let (before, value) = (old_values[flag.name.as_str()].len(), value_at(&old, position));
        let after = new_values.get(flag.name.as_str()).map_or(0, Vec::len);
        if before == 1 {
            return (after == 0).then(|| flag.to_string());
        }
        // The values of a repeated flag count: each by its key if it is `key=value`, else by their number.
        let is_gone = !new_keys.contains(&(flag.name.as_str(), value.map(key_of)))
            && (after < before || value.is_some_and(|value| value.contains('=')));
        is_gone.then(|| value.map_or_else(|| flag.to_string(), |value| format!("{flag}={}", key_of(value))))
    };
    // A word after a bare flag shares that flag's fate, unless the flag stays and has no value any more.
    let goes_with_flag = |position: usize| {
        let before = position.checked_sub(1).and_then(|before| old[before].flag.as_ref());
        before.filter(|flag| flag.value.is_none()).is_some_and(|flag| {
            new_values.get(flag.name.as_str()).is_none_or(|values| values.iter().any(Option::is_some))
        })
    };
    let lost = old.iter().enumerate().filter_map(|(position, word)| match &word.flag {
        Some(flag) => Some(Lost { position, part: LostPart::Flag, name: lost_flag(position, flag)? }),
        None if new_texts.contains(word.text.as_str()) || goes_with_flag(position) => None,
        None => Some(Lost { position, part: LostPart::Entry, name: plain_text(&word.text.as_str().into()) }),
    });
    lost.collect()
}

/// `a` of `a=1`, or all of a value without `=`.
fn key_of(value: &str) -> &str {
    value.split_once('=').map_or(value, |(key, _)| key)
}
