//! The flags in a field of any resource, such as a chart's `extraArgs`. The field keeps its form.
//!
//! ```yaml
//! words: [--level=info, --port, "80"]
//! entries: [{name: level, value: info}]
//! map: {level: info}
//! ```

use serde_json::{Map, Value, json};

use super::apply::EditedFlags;
use super::argv::WordSource;
use super::container::{edit_words, words_of};
use super::edit::FlagEdit;
use super::flag::{Flag, names};
use super::word::{Word, WordList};
use crate::diagnostics::{Help, Message, Remarks, Rule, type_name};
use crate::value::scalar_text;

const FORMS: &str = "lead `path` to a list of words, a list of {name, value}, or a map of name to value";

/// Null becomes a list of words. An emptied list or map stays, since a chart's default would take its place.
pub(crate) fn edit_field(field: &mut Value, edit: &FlagEdit, remarks: &mut Remarks) {
    let mut own = Remarks::default();
    let edited = match &*field {
        Value::Null => edit_list_of_words(&[], edit, &mut own).filter(|words| *words != json!([])),
        Value::Array(entries) if entries.iter().any(Value::is_object) => edit_entries(entries, edit, &mut own),
        Value::Array(words) => edit_list_of_words(words, edit, &mut own),
        Value::Object(map) => edit_map(map, edit, &mut own),
        other => {
            own.error(Rule::WrongType, format!("found {} where flags belong", type_name(other))).help(FORMS);
            None
        }
    };
    if let Some(edited) = edited.filter(|_| !own.has_errors()) {
        *field = edited;
    }
    remarks.0.append(&mut own.0);
}

fn edit_list_of_words(values: &[Value], edit: &FlagEdit, remarks: &mut Remarks) -> Option<Value> {
    let before = words_of(values, WordList::Args, remarks);
    refuse_names_without_dashes(&before, edit, remarks);
    let after = edit_words(&before, WordSource::Container { image: None }, None, edit, remarks);
    // The words are the field itself, and no `args` inside it.
    remarks.0.iter_mut().for_each(|remark| remark.path.0.clear());
    Some(after.into_iter().map(|word| word.value).collect())
}

/// Some charts put the dashes before each word themselves, and take `[v=2]`.
fn refuse_names_without_dashes(words: &[Word], edit: &FlagEdit, remarks: &mut Remarks) {
    if words.iter().any(|word| word.text.starts_with('-')) {
        return;
    }
    let edited = names(edit.entries());
    if let Some((name, _)) = words.iter().find_map(|word| word.text.split_once('=').filter(|it| edited.contains(it.0)))
    {
        remarks
            .wrong_result(Rule::FlagSpelling, format!("the list has {name} without dashes, which is no flag to Args"))
            .help("if it is the same flag, change the list with a Patch")
            .help(Help::skip("if it is another", Rule::FlagSpelling));
    }
}

fn edit_entries(entries: &[Value], edit: &FlagEdit, remarks: &mut Remarks) -> Option<Value> {
    let read = |(index, entry): (usize, &Value)| {
        let is_switch = entry.as_object().is_some_and(|fields| fields.len() == 1);
        let value = if is_switch { Some("true".to_owned()) } else { entry.get("value").and_then(text_of) };
        let flag = entry["name"].as_str().zip(value).map(|(name, value)| flag_named(name, &value));
        flag.ok_or_else(|| Message::new(format!("element {index} is no {{name, value}}"), FORMS))
    };
    let before: Vec<Flag> = remarks.ok(Rule::WrongType, entries.iter().enumerate().map(read).collect())?;
    let edited = apply_by_name(edit, &before, remarks);

    let dashes = entries.last().and_then(|entry| entry["name"].as_str()).map_or("", dashes_of);
    let mut result = Vec::new();
    for ((entry, old), flags) in entries.iter().zip(&before).zip(&edited.slots) {
        for flag in flags {
            let entry = result.push_mut(entry.clone());
            if flag.value != old.value {
                entry["value"] = json!(flag.value);
            }
        }
    }
    result.extend(edited.new.iter().map(|flag| json!({"name": format!("{dashes}{}", flag.name), "value": flag.value})));
    Some(result.into())
}

/// A key whose value is a list holds a repeated flag, as some charts allow. No other key can.
fn edit_map(map: &Map<String, Value>, edit: &FlagEdit, remarks: &mut Remarks) -> Option<Value> {
    let mut before = Vec::new();
    for (key, value) in map {
        for value in values_in(value) {
            let Some(text) = text_of(value) else {
                let message = format!("found {} where a flag's value belongs", type_name(value));
                remarks.error(Rule::WrongType, message).help(FORMS).at(key);
                return None;
            };
            before.push(flag_named(key, &text));
        }
    }
    let edited = apply_by_name(edit, &before, remarks);

    let (mut pending, mut result) = (names(edit.entries()), map.clone());
    let dashes = map.keys().next_back().map_or("", |key| dashes_of(key));
    for name in edit.entries().map(|flag| flag.name.as_str()).filter(|name| pending.remove(name)) {
        let of_name = |flag: &&Flag| flag.name == name;
        let values: Vec<_> = edited.flags().filter(of_name).map(|flag| &flag.value).collect();
        if before.iter().filter(of_name).map(|flag| &flag.value).eq(values.iter().copied()) {
            continue;
        }
        let has_name = |key: &str| key.trim_start_matches('-') == name;
        let key = map.keys().find(|key| has_name(key)).cloned().unwrap_or_else(|| format!("{dashes}{name}"));
        result.retain(|other, _| !has_name(other) || (*other == key && !values.is_empty()));
        match values[..] {
            [] => {}
            _ if map.get(&key).is_some_and(Value::is_array) => drop(result.insert(key, json!(values))),
            [value] => drop(result.insert(key, json!(value))),
            _ => {
                remarks
                    .error(Rule::RepeatedFlag, format!("--{name} would have several values, but a map holds one"))
                    .help("to replace the value, use `set` with one value")
                    .help("if the program takes a comma list, use `addItems`")
                    .at(&key);
                return None;
            }
        }
    }
    Some(result.into())
}

fn apply_by_name(edit: &FlagEdit, before: &[Flag], remarks: &mut Remarks) -> EditedFlags {
    for (key, is_given) in [("before", edit.before.is_some()), ("spelling", edit.spelling.is_some())] {
        if is_given {
            let message = format!("{key} is for a list of words, but these flags are names and values");
            remarks.error(Rule::InvalidConfig, message).help("leave it out");
        }
    }
    edit.with_true_for_switches().apply(before, &[], None, remarks)
}

fn values_in(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn text_of(value: &Value) -> Option<String> {
    if value.is_null() { Some(String::new()) } else { scalar_text(value) }
}

fn flag_named(name: &str, value: &str) -> Flag {
    Flag::new(name.trim_start_matches('-'), value)
}

/// Some charts want the dashes in the name, so a new name gets those of its neighbour.
fn dashes_of(name: &str) -> &str {
    name.strip_suffix(name.trim_start_matches('-')).unwrap_or_default()
}
