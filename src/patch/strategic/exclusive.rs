//! After a map has merged: drops the base's fields that the patch's choices rule out.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::directives::{deletes_itself, looks_like_directive};
use crate::diagnostics::{Remarks, Rule};
use crate::schema::{CustomOneOf, DISJOINT_MAPS, Dependent, Loss, OneOf, Schema, all_dependents, all_one_of_groups};

type Fields = Map<String, Value>;

/// The values of a map's discriminators before the merge, in the order of their rows.
pub(super) struct Discriminators(Vec<String>);

impl Discriminators {
    pub(super) fn of(base: &Fields, schema: Schema<'_>) -> Self {
        Self(schema.type_name().into_iter().flat_map(dependents).map(|row| row.mode(base)).collect())
    }
}

fn dependents(owner: &str) -> impl Iterator<Item = &'static Dependent> {
    all_dependents().filter(move |row| row.owner == owner)
}

/// The fields of `base` that `new` lacks, and that a merge of the two would drop as well.
pub(super) fn ruled_out<'a>(base: &'a Fields, new: &Fields, schema: Schema<'_>) -> Vec<&'a str> {
    let mut omitted: Vec<&str> = base.keys().map(String::as_str).filter(|key| !new.contains_key(*key)).collect();
    if !omitted.is_empty() {
        let mut merged = base.clone();
        merged.extend(new.clone());
        drop_ruled_out(&mut merged, new, &Discriminators::of(base, schema), schema, &mut Remarks::default());
        omitted.retain(|key| !merged.contains_key(*key));
    }
    omitted
}

pub(super) fn drop_ruled_out(
    merged: &mut Fields,
    patch: &Fields,
    before: &Discriminators,
    schema: Schema<'_>,
    remarks: &mut Remarks,
) {
    for group in schema.groups() {
        if !keep_chosen_fields(merged, patch, &group, remarks) {
            break;
        }
    }
    let Some(owner) = schema.type_name() else { return };
    for group in all_one_of_groups().filter(|group| group.owner == owner) {
        keep_chosen_member(merged, patch, group, remarks);
    }
    for (row, earlier_mode) in dependents(owner).zip(&before.0) {
        if row.is_broken_in(merged) {
            drop_misfit(merged, patch, row, earlier_mode, remarks);
        }
    }
    for (_, [first, second]) in DISJOINT_MAPS.iter().filter(|(name, _)| *name == owner) {
        keep_keys_apart(merged, patch, [first, second], remarks);
    }
}

fn keep_chosen_member(merged: &mut Fields, patch: &Fields, group: &OneOf, remarks: &mut Remarks) {
    let mut chosen = group.set_members(patch);
    chosen.retain(|member| !deletes_itself(&patch[*member]));
    if chosen.is_empty() {
        chosen.extend(group.chosen_when_empty.filter(|member| patch.get(*member).is_some_and(|value| value == "")));
    }
    match chosen.as_slice() {
        [] => {}
        // The patch only deletes from a member that the base lacks.
        [chosen] if merged.get(*chosen).is_none_or(Value::is_null) => {}
        [chosen] => merged.retain(|key, _| {
            let companion_of = group.companions.iter().find(|(_, field)| field == key).map(|(member, _)| *member);
            let member = companion_of.unwrap_or(key);
            member == *chosen || patch.contains_key(key) || !group.members.contains(&member)
        }),
        // Whether the group applies here is for Check to say, which knows what holds this map.
        [..] if group.held_by.is_some() => {}
        [..] => refuse_rivals(&chosen, remarks),
    }
}

/// For a custom resource's group. Returns whether the patch is acceptable.
fn keep_chosen_fields(merged: &mut Fields, patch: &Fields, group: &CustomOneOf<'_>, remarks: &mut Remarks) -> bool {
    let (chosen, others): (Vec<&str>, _) =
        group.set_members(merged).into_iter().partition(|key| patch.contains_key(*key));
    let rivals = group.rivals(&chosen);
    if group.is_enforced() && !rivals.is_empty() {
        refuse_rivals(&rivals, remarks);
        return false;
    }
    let ruled_out: HashSet<String> = group.ruled_out(&chosen, &others).into_iter().map(str::to_owned).collect();
    merged.retain(|key, _| !ruled_out.contains(key));
    true
}

fn refuse_rivals(rivals: &[&str], remarks: &mut Remarks) {
    remarks
        .error(Rule::OneOf, format!("the patch sets {}, but only one of them may be set", rivals.join(" and ")))
        .help("keep one")
        .at(rivals.last().unwrap_or(&""));
}

fn drop_misfit(merged: &mut Fields, patch: &Fields, row: &Dependent, earlier_mode: &str, remarks: &mut Remarks) {
    let Dependent { field, discriminator, .. } = *row;
    let place = row.list.unwrap_or(field);
    let misfit = row.misfit(merged);

    let is_brought =
        |holder: &Fields| row.is_set_in(holder) && holder.get("$patch").is_none_or(|action| action != "delete");
    if row.holders(patch).into_iter().any(is_brought) {
        remarks
            .error(Rule::Discriminator, misfit)
            .help(format!("take {field} out of the patch"))
            .help(format!("set a {discriminator} that fits"))
            .at(place);
        return;
    }
    if !patch.contains_key(discriminator) && row.mode(merged) == earlier_mode {
        return;
    }
    match row.loss {
        Loss::Harmless => {}
        Loss::Notable(why) => {
            remarks
                .wrong_result(Rule::DroppedField, format!("{misfit}, so it would be dropped"))
                .note(why)
                .help(format!("write `{field}: null` to say so"))
                .at(place);
        }
        Loss::Dangerous(why) => {
            remarks
                .error(Rule::DroppedField, format!("{misfit}, and without it {why}"))
                .help(format!("write `{field}: null` to accept that"))
                .at(place);
        }
    }
    match row.list.and_then(|list| merged.get_mut(list)?.as_array_mut()) {
        Some(list) => {
            for holder in list.iter_mut().filter_map(Value::as_object_mut).filter(|holder| row.is_set_in(holder)) {
                holder.shift_remove(field);
            }
        }
        None => drop(merged.shift_remove(field)),
    }
}

fn sets_key(patch: &Fields, map: &str, key: &str) -> bool {
    let value = patch.get(map).and_then(|entries| entries.get(key));
    value.is_some_and(|value| !looks_like_directive(key) && !value.is_null() && !deletes_itself(value))
}

fn keys<'a>(fields: &'a Fields, map: &str) -> impl Iterator<Item = &'a String> + use<'a> {
    fields.get(map).and_then(Value::as_object).into_iter().flat_map(Map::keys)
}

fn keep_keys_apart(merged: &mut Fields, patch: &Fields, [first, second]: [&str; 2], remarks: &mut Remarks) {
    for key in keys(patch, first).filter(|key| sets_key(patch, first, key) && sets_key(patch, second, key)) {
        remarks
            .error(Rule::OneOf, format!("the patch sets {key} in both {first} and {second}"))
            .help("keep one")
            .at(second)
            .at(key);
    }
    for (chosen, other) in [(first, second), (second, first)] {
        if let Some(Value::Object(entries)) = merged.get_mut(other)
            && keys(patch, chosen).any(|key| entries.contains_key(key))
        {
            entries.retain(|key, _| !sets_key(patch, chosen, key));
        }
    }
}
