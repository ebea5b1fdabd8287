//! Merging one map into another.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::directives::{DELETE_FROM_LIST, ListPatch, PatchDirective, RETAIN_KEYS, SET_ELEMENT_ORDER};
use super::losses::{drops_collection, names_in};
use super::{Merge, MergeOutcome, directives, exclusive, near_miss, unkeyed};
use crate::diagnostics::{Help, Remarks, Rule, listed, type_name};
use crate::schema::{COMMAND_LINE, Schema, ValueType};

type Fields = Map<String, Value>;

impl Merge {
    pub(super) fn map(
        self,
        base: &mut Value,
        patch: &Fields,
        schema: Schema<'_>,
        remarks: &mut Remarks,
    ) -> MergeOutcome {
        let schema = base.as_object().map_or(schema, |base| schema.recognising(base)).recognising(patch);
        match (PatchDirective::of(patch, remarks), &mut *base) {
            (PatchDirective::Delete, _) => return MergeOutcome::Remove,
            (PatchDirective::Merge, Value::Object(fields)) => self.fields(fields, patch, schema, remarks),
            (action, _) => {
                let mut fields = Fields::new();
                let merge = if action == PatchDirective::Replace { self.replacing() } else { self };
                merge.fields(&mut fields, patch, schema, remarks);
                let only_removes = action == PatchDirective::Merge && fields.is_empty() && !patch.is_empty();
                if !only_removes {
                    *base = Value::Object(fields);
                }
            }
        }
        MergeOutcome::Keep
    }

    pub(super) fn fields(self, base: &mut Fields, patch: &Fields, schema: Schema<'_>, remarks: &mut Remarks) {
        let before = exclusive::Discriminators::of(base, schema);
        let flag_lists = COMMAND_LINE.map(|key| self.words_to_merge(key, base, patch, schema));
        let is_new = base.is_empty();
        near_miss::refuse_misspelt_keys(base, patch, schema, remarks);
        clear_unwanted(base, patch, remarks);
        self.refuse_lossy_lists(base, patch, schema, remarks);

        let mut removed = HashSet::new();
        for (key, value) in patch {
            if let Some((_, Some(words))) = COMMAND_LINE.iter().zip(&flag_lists).find(|(name, _)| *name == key) {
                // A new container has no flags to keep, so its lists are taken as they stand.
                if is_new {
                    let words =
                        remarks.within_key(key, |remarks| unkeyed::literal_list(words, schema.field(key), remarks));
                    base.insert(key.clone(), words.into());
                }
                continue;
            }
            if directives::is_directive(key, schema, remarks) {
                continue;
            }
            let mut created = Value::Null;
            let field = base.get_mut(key).unwrap_or(&mut created);
            let schema = schema.field(key);
            let outcome = remarks.within_key(key, |remarks| {
                refuse_other_type(key, field, value, schema, remarks);
                let Value::Array(elements) = value else { return self.value(field, value, schema, remarks) };
                let wanted_order = patch.get(&format!("{SET_ELEMENT_ORDER}{key}")).and_then(Value::as_array);
                let list = ListPatch { name: key, elements, wanted_order: wanted_order.map(Vec::as_slice) };
                self.list(field, list, schema, remarks);
                MergeOutcome::Keep
            });
            if outcome == MergeOutcome::Remove {
                removed.insert(key.as_str());
            } else if !created.is_null() {
                base.insert(key.clone(), created);
            }
        }
        if !removed.is_empty() {
            base.retain(|key, _| !removed.contains(key.as_str()));
        }

        self.reorder_unpatched_lists(base, patch, schema, remarks);
        self.merge_command_line(base, patch, &flag_lists, remarks);
        exclusive::drop_ruled_out(base, patch, &before, schema, remarks);
    }

    fn reorder_unpatched_lists(self, base: &mut Fields, patch: &Fields, schema: Schema<'_>, remarks: &mut Remarks) {
        for (key, value) in patch {
            if let Some(name) = key.strip_prefix(SET_ELEMENT_ORDER)
                && let Some(wanted) = directives::argument(key, value, remarks)
                && !patch.contains_key(name)
                && let Some(list @ Value::Array(_)) = base.get_mut(name)
            {
                let unchanged =
                    [Value::Object(Fields::from_iter([(directives::PATCH_DIRECTIVE.into(), "merge".into())]))];
                let patch = ListPatch { name, elements: &unchanged, wanted_order: Some(wanted) };
                remarks.within_key(name, |remarks| self.list(list, patch, schema.field(name), remarks));
            }
        }
    }
}

/// Acts on `$retainKeys` and `$deleteFromPrimitiveList`.
fn clear_unwanted(base: &mut Fields, patch: &Fields, remarks: &mut Remarks) {
    for (key, value) in patch {
        if key == RETAIN_KEYS
            && let Some(names) = directives::argument(key, value, remarks)
        {
            retain_keys(base, patch, names, remarks);
        } else if let Some(name) = key.strip_prefix(DELETE_FROM_LIST)
            && let Some(unwanted) = directives::argument(key, value, remarks)
        {
            let mut absent = Vec::new();
            let list = base.get_mut(name).and_then(Value::as_array_mut).unwrap_or(&mut absent);
            let restated = patch.get(name).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            remarks.within_key(key, |remarks| unkeyed::delete_values(list, unwanted, restated, remarks));
        }
    }
}

fn retain_keys(base: &mut Fields, patch: &Fields, names: &[Value], remarks: &mut Remarks) {
    if !names.iter().all(Value::is_string) {
        remarks.error(Rule::InvalidDirective, "$retainKeys must list field names").at(RETAIN_KEYS);
    }
    let retained: HashSet<&str> = names.iter().filter_map(Value::as_str).collect();
    for (key, value) in patch {
        let sets = !(directives::looks_like_directive(key) || value.is_null() || directives::deletes_itself(value));
        if sets && !retained.contains(key.as_str()) {
            remarks
                .error(Rule::InvalidDirective, format!("the patch sets {key}, which its $retainKeys would clear"))
                .help("list it there")
                .at(key);
        }
    }
    base.retain(|key, _| retained.contains(key.as_str()));
}

/// Refuses another type over a filled map or list. Where a schema knows the field's type, Check judges the result.
fn refuse_other_type(name: &str, base: &Value, patch: &Value, schema: Schema<'_>, remarks: &mut Remarks) {
    if !drops_collection(base, patch) || schema.value_type() != ValueType::Any {
        return;
    }
    let remedy = match (base, patch) {
        (Value::Array(_), _) => "put `- ` before each entry",
        (_, Value::Array(_)) => "remove the `- ` before its fields",
        _ => "set one of the map's fields instead",
    };
    let (new, old) = (type_name(patch), type_name(base));
    remarks
        .wrong_result(Rule::WrongType, format!("the patch has {new} where the base has {old}, which it would drop"))
        .label(format!("drops {}", listed(names_in(name, base))))
        .help(remedy)
        .help(Help::skip("if the type is meant to change", Rule::WrongType));
}
