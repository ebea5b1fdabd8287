//! `list-replaced`: what a list without a key loses to the patch's, and what would keep it.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::directives::PatchDirective;
use super::pairing::Pairing;
use crate::diagnostics::{Help, Remark, Remarks, Rule, listed};
use crate::flags;
use crate::flags::Flag;
use crate::schema::{COMMAND_LINE, Schema};
use crate::value::{Replacement, Segment, pointer_step};

type Fields = Map<String, Value>;

/// `[]` and `- $patch: replace` say that the loss is meant.
fn replaces_unasked(patch: &[Value]) -> bool {
    !patch.is_empty() && PatchDirective::of_list(patch).is_none()
}

const BY_MERGE_DIRECTIVE: &str = "to keep what is lost, put `- $patch: merge` in the list";
const BY_RESTATING: &str = "to keep what is lost, restate it";
const BY_REPLACE_DIRECTIVE: &str = "to drop it, put `- $patch: replace` in the list";

fn by_merging_flags() -> Help {
    Help::option("to keep what is lost", "args", "merge")
}

fn advise<'r>(lost: &[String], remarks: &'r mut Remarks) -> &'r mut Remark {
    remarks
        .advise(Rule::ListReplaced, "this list has no merge key, so the patch replaces all of it")
        .label(format!("lost: {}", listed(lost)))
}

/// For a list of maps, before `patch` replaces it.
pub(super) fn advise_on_elements(base: &[Value], patch: &[Value], schema: Schema<'_>, remarks: &mut Remarks) {
    if !replaces_unasked(patch) {
        return;
    }
    let mut losses = Losses::default();
    losses.in_list(base, patch, "", "");
    if losses.lost.is_empty() {
        return;
    }
    let remark = advise(&losses.lost, remarks);
    if schema.is_argument_list() {
        remark.help(by_merging_flags()).help(BY_REPLACE_DIRECTIVE);
    } else {
        remark.replaced = Some(Arc::new(Replacement { old: base.into(), new: patch.into() }));
    }
}

/// Adds the remedies for a replaced list of maps. A `mergeKeys` line needs the list's whole path, which a remark has
/// only once the merge is done.
pub(super) fn add_remedies(remark: &mut Remark, root: Schema<'_>) {
    let Some(Replacement { old: Value::Array(old), new: Value::Array(new) }) = remark.replaced.as_deref() else {
        return;
    };
    let mut losses = Losses::default();
    let remedy = match (losses.in_list(old, new, "", ""), root.config_address()) {
        (Remedy::Append, _) => BY_MERGE_DIRECTIVE.to_owned(),
        (Remedy::MergeKeys, Some((kind, prefix))) => {
            let step =
                |segment: &Segment| if let Segment::Key(key) = segment { pointer_step(key) } else { "/*".to_owned() };
            let list: String = remark.path.0.iter().map(step).collect();
            let line = |(below, key): &(String, String)| {
                format!("{{kind: {kind}, path: {prefix}{list}{below}, keys: [{key}]}}")
            };
            let lines: Vec<String> = losses.merge_keys.iter().map(line).collect();
            format!("to keep what is lost, add `mergeKeys: [{}]` to the config", lines.join(", "))
        }
        (Remedy::MergeKeys | Remedy::Restate, _) => BY_RESTATING.to_owned(),
    };
    remark.help(remedy).help(BY_REPLACE_DIRECTIVE);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Remedy {
    /// The patch changes no element that is there.
    Append,
    MergeKeys,
    Restate,
}

#[derive(Default)]
struct Losses {
    lost: Vec<String>,
    /// A pointer from the outermost list to each list that needs a key, and that key.
    merge_keys: Vec<(String, String)>,
    /// Some list on the way loses something, and no merge key would help.
    lacks_key: bool,
}

impl Losses {
    /// `shown` is the way from the outermost list as a message has it, and `pointer` as `mergeKeys` has it.
    fn in_list(&mut self, base: &[Value], patch: &[Value], shown: &str, pointer: &str) -> Remedy {
        let (lost_before, keys_before) = (self.lost.len(), self.merge_keys.len());
        let pairing = Pairing::of(base, patch);
        let mut changes_element = false;
        for (index, (old, new)) in
            base.iter().zip(&pairing.successors).enumerate().filter(|(_, (old, _))| old.is_object())
        {
            let shown = format!("{shown}[{}]", pairing.label(old).unwrap_or_else(|| index.to_string()));
            match new {
                Some(new) => self.in_value(old, new, &shown, &format!("{pointer}/*")),
                None => self.lost.push(shown),
            }
            changes_element |= new.is_some_and(|new| new != old);
        }
        if self.lost.len() > lost_before {
            match pairing.merge_key(base, patch).map(|key| (pointer.to_owned(), key.to_owned())) {
                Some(line) if self.merge_keys.contains(&line) => {}
                Some(line) => self.merge_keys.insert(keys_before, line),
                None => self.lacks_key = true,
            }
        }
        match (changes_element, self.lacks_key) {
            (false, _) => Remedy::Append,
            (true, false) => Remedy::MergeKeys,
            (true, true) => Remedy::Restate,
        }
    }

    fn in_value(&mut self, old: &Value, new: &Value, shown: &str, pointer: &str) {
        match (old, new) {
            (Value::Object(old), Value::Object(new)) => {
                for (key, old) in old.iter().filter(|(_, old)| !old.is_null()) {
                    let shown = format!("{shown}.{key}");
                    match new.get(key) {
                        Some(new) => self.in_value(old, new, &shown, &format!("{pointer}{}", pointer_step(key))),
                        None => self.lost.push(shown),
                    }
                }
            }
            (Value::Array(old), Value::Array(new)) if replaces_unasked(new) => {
                self.in_list(old, new, shown, pointer);
            }
            _ => {}
        }
    }
}

/// For the command lines in one map, before `patch` merges into it. `merges` says which of `COMMAND_LINE` merge by name.
pub(super) fn advise_on_flags(
    base: &Fields,
    patch: &Fields,
    merges: [bool; 2],
    schema: Schema<'_>,
    remarks: &mut Remarks,
) {
    for (key, words) in patch {
        let (Some(Value::Array(old)), Value::Array(new)) = (base.get(key), words) else { continue };
        let is_merged = COMMAND_LINE.iter().zip(merges).any(|(name, merges)| merges && name == key);
        if is_merged || !replaces_unasked(new) || !schema.field(key).is_replaced_list() {
            continue;
        }
        let is_command_line = COMMAND_LINE.contains(&key.as_str());
        // A flag that the patch moves between `command` and `args` is not lost.
        let partner = COMMAND_LINE.iter().filter(|other| is_command_line && **other != key);
        let moved = partner.filter_map(|other| patch.get(*other)?.as_array()).flatten();
        let lost = lost_flags(old, new.iter().chain(moved));
        if lost.is_empty() {
            continue;
        }
        let remedy = match (is_command_line && flags_would_merge(base, patch), schema.is_container()) {
            (true, true) => by_merging_flags(),
            (true, false) => BY_MERGE_DIRECTIVE.into(),
            (false, _) => BY_RESTATING.into(),
        };
        advise(&lost, remarks).help(remedy).help(BY_REPLACE_DIRECTIVE).at(key);
    }
}

/// The flags that `new` has less often than `old`.
fn lost_flags<'a>(old: &[Value], new: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let flag = |word: &Value| Flag::parse(word.as_str()?);
    let mut remaining: HashMap<String, usize> = HashMap::new();
    new.filter_map(flag).for_each(|flag| *remaining.entry(flag.name).or_default() += 1);
    let mut lost = Vec::new();
    for flag in old.iter().filter_map(flag) {
        match remaining.get_mut(&flag.name) {
            Some(count @ 1..) => *count -= 1,
            _ => lost.push(flag.to_string()),
        }
    }
    lost
}

fn flags_would_merge(base: &Fields, patch: &Fields) -> bool {
    let [command, args] = COMMAND_LINE.map(|key| Some(patch.get(key)?.as_array()?.as_slice()));
    let mut trial = Remarks::default();
    flags::merge_into_container(&mut base.clone(), command, args, &mut trial);
    !trial.has_errors()
}
