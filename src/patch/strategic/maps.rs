//! Merging one map into another.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::directives::{DELETE_FROM_LIST, PatchDirective, RETAIN_KEYS, SET_ELEMENT_ORDER};
use super::{ArgsMode, Merge, MergeOutcome, directives, exclusive, near_miss, replaced, unkeyed};
use crate::diagnostics::{Remarks, Rule};
use crate::flags;
use crate::schema::{COMMAND_LINE, Schema};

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

    fn fields(self, base: &mut Fields, patch: &Fields, schema: Schema<'_>, remarks: &mut Remarks) {
        let before = exclusive::Discriminators::of(base, schema);
        let flag_lists = COMMAND_LINE.map(|key| self.flags_to_merge(key, patch, schema));
        let is_new = base.is_empty();
        near_miss::advise_on_keys(base, patch, schema, remarks);
        clear_unwanted(base, patch, remarks);
        let merges_flags = flag_lists.each_ref().map(Option::is_some);
        replaced::advise_on_flags(base, patch, merges_flags, schema, remarks);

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
            let outcome = remarks.within_key(key, |remarks| match value {
                Value::Array(list) => {
                    let wanted_order = patch.get(&format!("{SET_ELEMENT_ORDER}{key}")).and_then(Value::as_array);
                    self.list(field, list, wanted_order.map(Vec::as_slice), schema.field(key), remarks);
                    MergeOutcome::Keep
                }
                _ => self.value(field, value, schema.field(key), remarks),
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
        merge_flags(base, &flag_lists, remarks);
        exclusive::drop_ruled_out(base, patch, &before, schema, remarks);
    }

    /// The patch's `command` or `args`, if it is to be merged by flag name.
    fn flags_to_merge(self, key: &str, patch: &Fields, schema: Schema<'_>) -> Option<Vec<Value>> {
        let list = patch.get(key)?.as_array()?;
        let merges = match PatchDirective::of_list(list) {
            Some(action) => action == PatchDirective::Merge,
            None => self.args == ArgsMode::Merge && schema.is_container(),
        };
        merges.then(|| directives::elements(list).map(|(_, word)| word.clone()).collect())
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
                remarks
                    .within_key(name, |remarks| self.list(list, &unchanged, Some(wanted), schema.field(name), remarks));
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

fn merge_flags(base: &mut Fields, lists: &[Option<Vec<Value>>; 2], remarks: &mut Remarks) {
    // A patch that restates the command line changes nothing, even if that is a script whose flags we cannot
    // edit. This is also the second run of a patch that added the container.
    let differs = |(key, list): (&&str, &Option<Vec<Value>>)| {
        list.as_ref().is_some_and(|words| base.get(*key).and_then(Value::as_array) != Some(words))
    };
    if COMMAND_LINE.iter().zip(lists).any(differs) {
        let [command, args] = lists;
        flags::merge_into_container(base, command.as_deref(), args.as_deref(), remarks);
    }
}
