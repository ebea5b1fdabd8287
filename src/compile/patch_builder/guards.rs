//! JSON Patch operations that change nothing, and fail the build unless something holds.

use serde_json::{Map, Value, json};

use crate::schema::{Schema, dependents, is_set, one_of_groups};
use crate::value::pointer_step;

/// kustomize's error quotes the path of the failing operation and nothing else, so a guard's path has these words.
pub(crate) const REMEDY: &str = "run-krm-patch-compile";

/// With more rivals than this, it is shorter to say which fields a map may have.
const MOST_RIVALS_NAMED: usize = 4;

/// The first item, if all are equal.
pub(crate) fn the_same<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

pub(super) fn join(path: &str, key: &str) -> String {
    format!("{path}{}", pointer_step(key))
}

/// For kustomize, a field that is absent has the value null.
pub(crate) fn test(path: &str, value: &Value) -> Value {
    json!({"op": "test", "path": path, "value": value})
}

pub(super) fn is_absent(path: &str) -> Value {
    test(path, &Value::Null)
}

pub(super) fn exists(path: &str) -> Value {
    json!({"op": "move", "from": path, "path": path})
}

pub(super) fn add(path: &str, value: &Value) -> Value {
    json!({"op": "add", "path": path, "value": value})
}

pub(super) fn remove(path: &str) -> Value {
    json!({"op": "remove", "path": path})
}

pub(super) fn copy(from: &str, path: &str) -> Value {
    json!({"op": "copy", "from": from, "path": path})
}

/// Appends a marker and looks where it has landed, so no element is quoted.
pub(super) fn has_length(list: &str, length: usize) -> [Value; 3] {
    let (marker, end) = (json!(true), format!("{list}/{length}"));
    [add(&join(list, "-"), &marker), test(&end, &marker), remove(&end)]
}

pub(super) fn has_only_keys(path: &str, map: &Map<String, Value>) -> Vec<Value> {
    let rest = format!("/others-{REMEDY}");
    let mut operations = vec![copy(path, &rest)];
    operations.extend(map.keys().map(|key| remove(&join(&rest, key))));
    operations.extend([test(&rest, &json!({})), remove(&rest)]);
    operations
}

/// The other members of each built-in one-of group that has `key`, and the fields that go with those.
pub(super) fn rivals(map: Schema<'_>, key: &str) -> Vec<&'static str> {
    let groups = map.type_name().into_iter().flat_map(one_of_groups).filter(|group| group.members.contains(&key));
    let mut rivals = Vec::new();
    for group in groups {
        rivals.extend(group.members.iter().filter(|member| **member != key));
        rivals.extend(group.companions.iter().filter(|(member, _)| *member != key).map(|(_, field)| field));
    }
    rivals
}

/// Guards the patched map at `path` against a base that gains a rival of one of the `chosen` fields. We would drop that
/// rival, and kustomize would keep it. The `nulled` fields are gone whatever the base has.
pub(super) fn has_no_rivals(
    path: &str,
    patched: &Map<String, Value>,
    chosen: &[&str],
    nulled: &[&str],
    schema: Schema<'_>,
) -> Vec<Value> {
    let mut all: Vec<&str> = chosen.iter().flat_map(|key| rivals(schema, key)).collect();
    all.retain(|rival| !patched.contains_key(*rival) && !nulled.contains(rival));
    all.sort_unstable();
    all.dedup();
    if all.len() > MOST_RIVALS_NAMED {
        return has_only_keys(path, patched);
    }
    all.into_iter().map(|rival| is_absent(&join(path, rival))).collect()
}

/// As `has_no_rivals`, for the fields that a `type` rules out and for the one-of groups of a custom resource.
pub(super) fn has_no_misfits(
    path: &str,
    patched: &Map<String, Value>,
    stated: &[&str],
    schema: Schema<'_>,
) -> Vec<Value> {
    let mut fixed: Vec<&str> = Vec::new();
    for row in schema.type_name().into_iter().flat_map(dependents) {
        if stated.contains(&row.discriminator) && row.is_ruled_out(patched) {
            fixed.push(row.list.unwrap_or(row.field));
        } else if row.list.is_none() && stated.contains(&row.field) && row.is_set_in(patched) {
            fixed.push(row.discriminator);
        }
    }
    let groups = schema.groups();
    let is_chosen = |key: &&str| stated.contains(key) && patched.get(*key).is_some_and(is_set);
    for group in &groups {
        match group.members() {
            Some(members) if members.iter().any(is_chosen) => {
                fixed.extend(members.into_iter().filter(|member| !patched.contains_key(*member)));
            }
            None if stated.iter().any(is_chosen) => return has_only_keys(path, patched),
            _ => {}
        }
    }
    fixed.retain(|key| !stated.contains(key));
    fixed.sort_unstable();
    fixed.dedup();
    fixed.into_iter().map(|key| test(&join(path, key), patched.get(key).unwrap_or(&Value::Null))).collect()
}

/// The same operations, with [`REMEDY`] in each path that can fail. For that, the map that they all work in stands under
/// that name while they run.
pub(crate) fn with_remedy(operations: &[Value]) -> Vec<Value> {
    let (remedy, operations) = (format!("/{REMEDY}"), operations.iter().flat_map(quoting_its_path).collect::<Vec<_>>());
    let pointers = operations.iter().flat_map(|operation| [&operation["from"], &operation["path"]]);
    let shared = shared_map(pointers.filter_map(Value::as_str).filter(|pointer| !has_remedy(pointer)));
    if shared.is_empty() {
        return operations.iter().flat_map(|operation| testing_a_copy(operation, &remedy)).collect();
    }
    let mut moved = vec![json!({"op": "move", "from": shared, "path": remedy})];
    for mut operation in operations {
        for key in ["from", "path"] {
            if let Some(rest) = operation[key].as_str().and_then(|pointer| pointer.strip_prefix(&shared)) {
                operation[key] = format!("{remedy}{rest}").into();
            }
        }
        moved.push(operation);
    }
    moved.push(json!({"op": "move", "from": remedy, "path": shared}));
    moved
}

/// A `move` that fails quotes only its last key. So an [`exists`] becomes a `remove` from a copy of the field's holder.
fn quoting_its_path(operation: &Value) -> Vec<Value> {
    let path = operation["path"].as_str().filter(|path| *operation == exists(path));
    let Some((holder, key)) = path.and_then(|path| path.rsplit_once('/')).filter(|(holder, _)| !holder.is_empty())
    else {
        return vec![operation.clone()];
    };
    let spare = format!("/copy-{REMEDY}");
    vec![copy(holder, &spare), remove(&format!("{spare}/{key}")), remove(&spare)]
}

fn has_remedy(pointer: &str) -> bool {
    pointer.contains(REMEDY)
}

/// The pointer to the deepest map, outside any list, that holds all of the places.
fn shared_map<'a>(pointers: impl Iterator<Item = &'a str>) -> String {
    let is_index = |step: &&str| *step == "-" || step.parse::<isize>().is_ok();
    let holders = pointers.map(|pointer| {
        let mut steps: Vec<&str> = pointer.split('/').take_while(|step| !is_index(step)).collect();
        steps.pop();
        steps
    });
    let shared = holders.reduce(|one, other| {
        one.into_iter().zip(other).take_while(|(one, other)| one == other).map(|(step, _)| step).collect()
    });
    shared.unwrap_or_default().join("/")
}

fn testing_a_copy(operation: &Value, remedy: &str) -> Vec<Value> {
    match operation["path"].as_str() {
        Some(path) if operation["op"] == "test" && !has_remedy(path) => {
            vec![copy(path, remedy), test(remedy, &operation["value"]), remove(remedy)]
        }
        _ => vec![operation.clone()],
    }
}
