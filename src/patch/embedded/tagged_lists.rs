//! Lets a patch reach into a list that has a tag, such as `!Join [a, b]`.
//!
//! The patch engines see such a list as one marked string. So the tag is taken off each list that the patch goes
//! into (the list is "opened"), and put back afterwards.

use serde_json::Value;

use crate::diagnostics::Remarks;
use crate::krm::Document;
use crate::patch::json::Pointer;
use crate::patch::strategic::{DELETE_FROM_LIST, PATCH_DIRECTIVE, SET_ELEMENT_ORDER};
use crate::value::{FieldPath, Segment, spelled};

/// The place and tag of each list that is open, outermost first.
type Opened = Vec<(FieldPath, String)>;

pub(super) fn apply_within(
    document: &mut Value,
    written: &Document,
    patch: Value,
    remarks: &mut Remarks,
    mut apply: impl FnMut(&mut Value, Document, Value, &mut Remarks),
) {
    let Value::Array(operations) = patch else {
        let mut opened = Opened::new();
        open_merged(document, &patch, &mut FieldPath::default(), &mut opened);
        apply(document, written.clone(), patch.clone(), remarks);
        // A list that was replaced took its tag with it.
        opened.retain(|(place, _)| place.find(document) != place.find(&patch));
        return close(document, opened);
    };
    // One at a time, as each may move the lists that the next goes into.
    for (index, (operation, written)) in operations.into_iter().zip(written.elements()).enumerate() {
        let (mut opened, mut own) = (Opened::new(), Remarks::default());
        let pointers = ["from", "path"].into_iter().filter_map(|key| Pointer::parse(operation[key].as_str()?).ok());
        pointers.for_each(|pointer| open_along(document, pointer, &mut opened));
        apply(document, written, Value::Array(vec![operation]), &mut own);
        close(document, opened);
        let has_failed = own.has_errors();
        own.0.iter_mut().for_each(|remark| remark.operation = Some(index));
        remarks.0.append(&mut own.0);
        if has_failed {
            return;
        }
    }
}

/// Opens the lists that the patch might merge into.
fn open_merged(base: &mut Value, patch: &Value, place: &mut FieldPath, opened: &mut Opened) {
    match patch {
        Value::Array(list) if list.iter().all(|element| element[PATCH_DIRECTIVE] != "replace") => {
            open(base, place, opened)
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                let listed = key.strip_prefix(DELETE_FROM_LIST).or(key.strip_prefix(SET_ELEMENT_ORDER));
                let name = listed.unwrap_or(key);
                let Some(base) = base.get_mut(name) else { continue };
                place.0.push(Segment::key(name));
                if listed.is_some() {
                    open(base, place, opened)
                } else {
                    open_merged(base, field, place, opened)
                }
                place.0.pop();
            }
        }
        _ => {}
    }
}

fn open_along(document: &mut Value, mut parent: Pointer, opened: &mut Opened) {
    for step in std::mem::take(&mut parent.steps) {
        for place in parent.existing(document).unwrap_or_default() {
            place.find_mut(document).into_iter().for_each(|value| open(value, &place, opened));
        }
        parent.steps.push(step);
    }
}

fn open(value: &mut Value, place: &FieldPath, opened: &mut Opened) {
    let Some(tag) = spelled::tag(value).filter(|_| value.is_string()) else { return };
    let list = spelled::untagged(value).into_owned();
    if list.is_array() {
        opened.push((place.clone(), tag.to_owned()));
        *value = list;
    }
}

fn close(document: &mut Value, opened: Opened) {
    for (place, tag) in opened.into_iter().rev() {
        if let Some(list @ Value::Array(_)) = place.find_mut(document) {
            *list = spelled::tagged(&tag, list.take());
        }
    }
}
