//! A change as a JSON Patch, with a guard before each operation that is right only for today's base.

use serde_json::{Map, Value, json};

use super::flags;
use super::guards::{add, exists, has_no_misfits, has_no_rivals, has_only_keys, is_absent, join, remove, rivals, test};
use super::intent::{Intent, Reliance, ResourceChange};
use super::lists::{ElementEdit, NamedList};
use super::program::{Addressing, KeyPath, Program};
use super::stated::{PatchPlace, Stated};
use crate::schema::Schema;

type Fields = Map<String, Value>;

/// A new name or kind owes nothing to the old one.
const IDENTITY: [&str; 4] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"];

pub(super) fn between(change: &ResourceChange, intent: &Intent, schema: Schema<'_>, addressing: Addressing) -> Program {
    program_for(change, Stated::of(intent, &change.relies_on), schema, addressing)
}

/// The change for a resource that is just as it is today. It serves where nothing tells which fields matter.
pub(super) fn snapshot(change: &ResourceChange, schema: Schema<'_>) -> Program {
    let present = [&change.before, &change.after].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
    let keys =
        present.map(String::as_str).chain(schema.field_names().into_iter().flatten().map(|name| -> &str { name }));
    let bodies = keys.filter(|key| !["apiVersion", "kind", "metadata"].contains(key)).map(|key| vec![key]);
    let read = |steps: Vec<&str>| Reliance { steps: steps.into_iter().map(str::to_owned).collect(), flags: None };
    let relies_on: Vec<_> = bodies.chain([vec!["metadata", "labels"]]).map(read).collect();
    program_for(change, Stated::of(&Intent::default(), &relies_on), schema, Addressing::ByIndex)
}

fn program_for(change: &ResourceChange, stated: Stated<'_>, schema: Schema<'_>, addressing: Addressing) -> Program {
    let mut program = Program::default();
    let key_path = (addressing == Addressing::ByKey).then(KeyPath::default);
    let root = PatchPlace { path: String::new(), name: String::new(), key_path, stated, schema };
    value(&mut program, &root, [&change.before, &change.after], None);
    program
}

/// Writes the operations for a place that is there before and after. An element was found by its `key`.
fn value(program: &mut Program, place: &PatchPlace<'_>, [old, new]: [&Value; 2], key: Option<&str>) {
    match (old, new) {
        _ if old == new && place.stated.is_silent() => {}
        _ if place.is_set_to(new) => program.operations.push(replace(&place.path, new)),
        (Value::Array(old), Value::Array(new)) if flags::edit_by_name(program, place, old, new).is_some() => {}
        _ if place.stated.is_read() => replace_tested(program, &place.path, old, new),
        (Value::Object(old), Value::Object(new)) => map(program, place, old, new, key),
        (Value::Array(old_list), Value::Array(new_list)) => match NamedList::of(place, old_list, new_list) {
            Some(list) => list.write(program, ELEMENT_EDIT),
            None => replace_tested(program, &place.path, old, new),
        },
        _ if IDENTITY.contains(&place.path.as_str()) => program.operations.push(replace(&place.path, new)),
        _ => replace_tested(program, &place.path, old, new),
    }
}

const ELEMENT_EDIT: ElementEdit = |program, place, values, key| value(program, place, values, Some(key));

fn replace(path: &str, new: &Value) -> Value {
    json!({"op": "replace", "path": path, "value": new})
}

fn replace_tested(program: &mut Program, path: &str, old: &Value, new: &Value) {
    program.operations.push(test(path, old));
    let appended = old.as_array().zip(new.as_array()).and_then(|(old, new)| new.strip_prefix(old.as_slice()));
    match appended {
        Some(elements) => program.operations.extend(elements.iter().map(|element| add(&join(path, "-"), element))),
        None if old == new => {}
        None => program.operations.push(replace(path, new)),
    }
}

fn map(program: &mut Program, place: &PatchPlace<'_>, old: &Fields, new: &Fields, key: Option<&str>) {
    let place = &PatchPlace { schema: place.schema.recognising(old).recognising(new), ..place.clone() };
    let is_switch = old.keys().any(|key| !new.contains_key(key) && !rivals(place.schema, key).is_empty());
    if is_switch && let Some(member) = only_member(place.schema, old, new, key) {
        let element = new.clone().into();
        return program.operations.extend([is_absent(&join(&place.path, member)), replace(&place.path, &element)]);
    }

    let mut stated = place.stated.keys();
    stated.retain(|stated| Some(*stated) != key);
    if place.stated.retains_keys() {
        program.operations.extend(has_only_keys(&place.path, old));
    } else if stated.is_empty() && key.is_none() && !["", "/metadata", "/metadata/annotations"].contains(&&*place.path)
    {
        // `{}` would make the map if it were gone.
        program.operations.push(exists(&place.path));
    }
    for (name, old_value) in old.iter().filter(|(name, _)| !new.contains_key(*name)) {
        removal(program, &place.field(name), old_value);
    }
    for name in stated.iter().filter(|name| !old.contains_key(**name) && !new.contains_key(**name)) {
        program.operations.push(is_absent(&join(&place.path, name)));
    }
    for (name, new_value) in new.iter().filter(|(name, _)| Some(name.as_str()) != key) {
        match old.get(name) {
            Some(old_value) => value(program, &place.field(name), [old_value, new_value], None),
            None => addition(program, &place.field(name), new_value),
        }
    }

    // An operation on a member that is a map, or the removal of another, already fails once the base has switched.
    let is_unguarded = |name: &&str| {
        let is_edited_inside = old.get(*name).is_some_and(Value::is_object) && !place.field(name).is_set_to(&json!({}));
        new.contains_key(*name) && !is_switch && !is_edited_inside
    };
    let chosen: Vec<_> = stated.iter().copied().filter(is_unguarded).collect();
    program.operations.extend(has_no_rivals(&place.path, new, &chosen, &[], place.schema));
    program.operations.extend(has_no_misfits(&place.path, new, &stated, place.schema));
}

/// The new member of an element that holds nothing but its key and one member of a group, as a volume does. Such an
/// element can be replaced whole, whichever member the base comes to have.
fn only_member<'a>(schema: Schema<'_>, old: &Fields, new: &'a Fields, key: Option<&str>) -> Option<&'a str> {
    let member = new.keys().find(|name| !old.contains_key(*name))?;
    let rivals = rivals(schema, member);
    let is_choice = |field: &str| field == member || Some(field) == key || rivals.contains(&field);
    (new.len() == 2 && schema.field_names()?.all(is_choice)).then_some(member)
}

fn removal(program: &mut Program, field: &PatchPlace<'_>, old: &Value) {
    // A list or a text that an edit emptied goes only as long as it holds nothing else.
    if !field.stated.removes() && !field.stated.is_silent() {
        program.operations.push(test(&field.path, old));
    }
    program.operations.push(remove(&field.path));
}

fn addition(program: &mut Program, field: &PatchPlace<'_>, new: &Value) {
    if field.is_set_to(new) {
        return program.operations.push(add(&field.path, new));
    }
    let list = new.as_array().filter(|_| !field.stated.is_read()).and_then(|new| NamedList::of(field, &[], new));
    match list.filter(NamedList::can_be_made) {
        Some(list) => list.make(program, ELEMENT_EDIT),
        None => program.operations.extend([is_absent(&field.path), add(&field.path, new)]),
    }
}
