//! What a list loses when another takes its place, by name.
//!
//! ```text
//! base                                  new                         lost
//! - {alert: Slow, expr: a, for: 5m}     - {alert: Slow, for: 30m}   expr of Slow
//! - {alert: Down, expr: b}                                          Down
//! ```

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::directives::{self, PATCH_DIRECTIVE, PatchDirective, deletes_itself};
use super::exclusive;
use crate::flags::Flag;
use crate::schema::placeholders::is_unresolved_text;
use crate::schema::{COMMAND_LINE, Schema};
use crate::value::identity::{ListIdentity, plain_text};
use crate::value::{Segment, scalar_text};

type Fields = Map<String, Value>;

/// How many new entries are searched for one that holds a base's entry. It bounds the time for a huge list.
pub(super) const MOST_CANDIDATES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Lost {
    /// The way to it from the base's list.
    pub(super) place: Vec<Segment>,
    pub(super) part: LostPart,
    pub(super) name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LostPart {
    Flag,
    Entry,
    Field,
}

impl Lost {
    fn at(position: usize, part: LostPart, name: String) -> Self {
        Self { place: vec![Segment::Index(position)], part, name }
    }

    fn under(mut self, step: Segment) -> Self {
        self.place.insert(0, step);
        self
    }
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
    let (identity, entry_schema) = (ListIdentity::of(name, old, new), schema.entry(name));
    if old.iter().all(is_scalar) && !identity.holds_assignments() {
        return lost_words(old, new);
    }
    let mut successors = vec![None; old.len()];
    for (entry, counterpart) in new.iter().zip(identity.pair(old, new)) {
        if let Some(counterpart) = counterpart {
            successors[counterpart.index] = Some(entry);
        }
    }
    let uses = LazyCell::new(|| [old, new].map(|list| uses_of_short_labels(identity, list)));
    let mut lost = Vec::new();
    for (position, (entry, successor)) in old.iter().zip(successors).enumerate() {
        let parts = successor.map(|successor| in_value(entry, successor, "", entry_schema));
        let keeps = |other: &Value| holds(other, entry) && !identity.is_wider(entry, other);
        if parts.as_ref().is_some_and(Vec::is_empty) || new.iter().take(MOST_CANDIDATES).any(keeps) {
            continue;
        }
        // The short label is enough if it fits no other entry of the base or the patch.
        let is_own = |short: &String| {
            uses[0][short] == 1 && uses[1].get(short).is_none_or(|count| *count == 1 && successor.is_some())
        };
        let label = identity.short_label(entry).filter(is_own).unwrap_or_else(|| identity.label(entry));
        let Some(parts) = parts else {
            lost.push(Lost::at(position, LostPart::Entry, label));
            continue;
        };
        for mut part in parts {
            // An entry of a nested list has a name of its own, and needs its holder's only among several.
            let is_nested = part.place.iter().any(|step| matches!(step, Segment::Index(_)));
            if !is_nested || (old.len() > 1 && identity.short_label(entry).is_some()) {
                part.name = format!("{} of {label}", part.name);
            }
            lost.push(part.under(Segment::Index(position)));
        }
    }
    lost
}

fn uses_of_short_labels(identity: ListIdentity, list: &[Value]) -> HashMap<String, usize> {
    let mut uses = HashMap::new();
    for label in list.iter().filter_map(|entry| identity.short_label(entry)) {
        *uses.entry(label).or_default() += 1;
    }
    uses
}

/// What `old` has and `new` lacks. `path` leads to both from their entry.
fn in_value(old: &Value, new: &Value, path: &str, schema: Schema<'_>) -> Vec<Lost> {
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return Vec::new() };
    if old == new || new.is_empty() || new.get(PATCH_DIRECTIVE).is_some_and(|directive| directive != "merge") {
        return Vec::new();
    }
    let schema = schema.recognising(old).recognising(new);
    let ruled_out = exclusive::ruled_out(old, new, schema);
    let mut lost = Vec::new();
    for (key, value) in old.iter().filter(|(key, _)| !ruled_out.contains(&key.as_str())) {
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        let field = |name| vec![Lost { place: Vec::new(), part: LostPart::Field, name }];
        let parts = match (value, new.get(key)) {
            (Value::Null, _) => continue,
            (Value::Array(list), None) if list.is_empty() => continue,
            (_, None) => field(path),
            (_, Some(new)) if drops_collection(value, new) => field(path),
            (Value::Array(old), Some(Value::Array(list))) if replaces_unasked(list) => {
                let mut nested = in_field(key, old, new, schema.field(key));
                for entry in nested.iter_mut().filter(|lost| lost.place.len() == 1) {
                    entry.name = format!("{} in {path}", entry.name);
                }
                nested
            }
            (_, Some(new)) => in_value(value, new, &path, schema.field(key)),
        };
        lost.extend(parts.into_iter().map(|part| part.under(Segment::key(key))));
    }
    lost
}

/// Whether `new` is of another type than the filled map or list `old`, and does not say that this is meant. `null`, `""`
/// and a boolean switch a thing off, and a placeholder or a block of text may stand for a map or a list.
pub(super) fn drops_collection(old: &Value, new: &Value) -> bool {
    let is_filled = old.as_object().is_some_and(|it| !it.is_empty()) || old.as_array().is_some_and(|it| !it.is_empty());
    is_filled
        && match new {
            Value::Null | Value::Bool(_) => false,
            Value::Number(_) => true,
            Value::String(text) => {
                !(text.is_empty() || text.contains('\n') || text.contains("{{") || is_unresolved_text(text))
            }
            Value::Array(list) => old.is_object() && PatchDirective::of_list(list) != Some(PatchDirective::Replace),
            Value::Object(fields) => old.is_array() && !fields.contains_key(PATCH_DIRECTIVE),
        }
}

/// The keys of a map, or the labels of a list's entries. `name` is the field that holds it.
pub(super) fn names_in(name: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(map) => map.keys().cloned().collect(),
        Value::Array(list) => {
            let identity = ListIdentity::of(name, list, &[]);
            list.iter().map(|entry| identity.label(entry)).collect()
        }
        _ => Vec::new(),
    }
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
pub(super) fn lost_words(old: &[Value], new: &[Value]) -> Vec<Lost> {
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
        Some(flag) => Some(Lost::at(position, LostPart::Flag, lost_flag(position, flag)?)),
        None if new_texts.contains(word.text.as_str()) || goes_with_flag(position) => None,
        None => Some(Lost::at(position, LostPart::Entry, plain_text(&word.text.as_str().into()))),
    });
    lost.collect()
}

/// `a` of `a=1`, or all of a value without `=`.
fn key_of(value: &str) -> &str {
    value.split_once('=').map_or(value, |(key, _)| key)
}
