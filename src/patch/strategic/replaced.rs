//! `list-replaced`: refuses a list that would drop what the patch does not name, and says how to keep or drop it.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::directives::deletes_itself;
use super::lists::rule_of;
use super::losses::{self, Lost, LostPart};
use super::slips::contains;
use super::{ListMode, Merge};
use crate::diagnostics::{Help, Remark, Remarks, Rule, Severity, counted, listed};
use crate::schema::{COMMAND_LINE, ListRule, Schema};
use crate::value::identity::{ListIdentity, likely_key};
use crate::value::{FieldPath, Replacement, Segment, pointer_step};

type Fields = Map<String, Value>;

impl Merge {
    /// For the lists in one map, before `patch` merges into it.
    pub(super) fn refuse_lossy_lists(self, base: &Fields, patch: &Fields, owner: Schema<'_>, remarks: &mut Remarks) {
        if self.lists != ListMode::Refuse {
            return;
        }
        for (key, value) in patch {
            let Value::Array(new) = value else { continue };
            let Some(whole @ Value::Array(old)) = base.get(key) else { continue };
            let schema = owner.field(key);
            let mode = self.mode_of(key, old, new, schema);
            if mode != ListMode::Refuse || old == new || rule_of(old, new, mode, schema) != ListRule::Atomic {
                continue;
            }
            let lost = losses::in_field(key, old, patch, schema);
            // A `$patch: delete` in such a list is refused by itself, with the one remedy that fits.
            if lost.is_empty() || contains(value, |it| it.as_array().is_some_and(|it| it.iter().any(deletes_itself))) {
                continue;
            }
            let Some(remark) = refuse(&lost, whole, value, remarks) else { continue };
            let them = if lost.len() == 1 { "it" } else { "them" };
            let keep = if self.would_merge(key, base, patch, owner) {
                Help::option(format!("to keep {them}"), "lists", "merge")
            } else {
                format!("to keep {them}, list {them} in the patch too").into()
            };
            remark.help(keep).help(Help::option(format!("to drop {them}"), "lists", "replace")).at(key);
        }
    }

    /// Whether `lists: merge` would take the list `key`, so that it may be offered.
    fn would_merge(self, key: &str, base: &Fields, patch: &Fields, owner: Schema<'_>) -> bool {
        // How a command line merges depends on both of its lists, and on the image.
        let matters = |name: &str| {
            name == key || (COMMAND_LINE.contains(&key) && (COMMAND_LINE.contains(&name) || name == "image"))
        };
        let part = |map: &Fields| -> Fields {
            map.iter().filter(|(name, _)| matters(name)).map(|(name, value)| (name.clone(), value.clone())).collect()
        };
        let mut trial = Remarks::default();
        Self { lists: ListMode::Merge, ..self }.fields(&mut part(base), &part(patch), owner, &mut trial);
        !trial.0.iter().any(|remark| matches!(remark.severity, Severity::Error | Severity::WrongResult))
    }
}

/// Refuses to put the list `new` in place of the list `old` if that loses anything. `name` is the field that holds it.
/// The caller adds the remedies.
pub(crate) fn refuse_losses<'r>(
    name: &str,
    old: &Value,
    new: &Value,
    schema: Schema<'_>,
    remarks: &'r mut Remarks,
) -> Option<&'r mut Remark> {
    refuse(&losses::in_list(name, old.as_array()?, new.as_array()?, schema), old, new, remarks)
}

fn refuse<'r>(lost: &[Lost], old: &Value, new: &Value, remarks: &'r mut Remarks) -> Option<&'r mut Remark> {
    if lost.is_empty() {
        return None;
    }
    let nouns = [(LostPart::Flag, "flag"), (LostPart::Entry, "entry"), (LostPart::Field, "field")];
    let counts = nouns.into_iter().filter_map(|(part, noun)| {
        let count = lost.iter().filter(|lost| lost.part == part).count();
        (count > 0).then(|| counted(count, noun))
    });
    let message = format!("the patch would drop {}", counts.collect::<Vec<_>>().join(" and "));
    let remark = remarks.wrong_result(Rule::ListReplaced, message);
    remark.replaced = Some(Arc::new(Replacement { old: old.clone(), new: new.clone() }));
    // The list of names is cut short, so whole entries come before fields.
    let (fields, entries): (Vec<&Lost>, Vec<&Lost>) = lost.iter().partition(|lost| lost.part == LostPart::Field);
    Some(remark.label(format!("drops {}", listed(entries.iter().chain(&fields).map(|lost| &lost.name)))))
}

/// Offers a `mergeKeys` line where an entry of the patch seems to change one that it cannot be matched with. The line
/// needs the list's whole path, which a remark has only once the merge is done.
pub(super) fn offer_merge_keys(remark: &mut Remark, root: Schema<'_>) {
    let Some(Replacement { old: Value::Array(old), new: Value::Array(new) }) = remark.replaced.as_deref() else {
        return;
    };
    let key = likely_key(old, new).filter(|_| ListIdentity::of(remark.path.last_key(), old, new).is_unknown());
    let Some((key, (kind, prefix))) = key.zip(root.config_address()) else { return };
    let step = |segment: &Segment| if let Segment::Key(key) = segment { pointer_step(key) } else { "/*".to_owned() };
    let path: String = remark.path.0.iter().map(step).collect();
    let line = format!("mergeKeys: [{{kind: {kind}, path: {prefix}{path}, keys: [{key}]}}]");
    remark.message.helps.insert(0, format!("to merge the entries by {key}, add `{line}` to the config").into());
}

/// Whether something that a `list-replaced` remark names is still missing from `root`, the final value of its document.
/// A later edit may have brought it back, or removed or emptied the list on purpose.
pub(crate) fn is_still_lost(remark: &Remark, root: &Value, schema: Schema<'_>) -> bool {
    let Some(Replacement { old: Value::Array(old), new: Value::Array(new) }) = remark.replaced.as_deref() else {
        return true;
    };
    let (mut holder, mut value, mut schema) = (root, root, schema);
    for segment in &remark.path.0 {
        holder = value;
        let found = FieldPath(vec![segment.clone()]).find(holder);
        (value, schema) = match (segment, found, holder.as_object()) {
            (Segment::Key(key), Some(field), Some(map)) => (field, schema.recognising(map).field(key)),
            (Segment::Key(_), None, Some(_)) => return false,
            (_, Some(entry), _) => (entry, schema.element()),
            // An entry on the way may only have been renamed.
            (_, None, _) => return true,
        };
    }
    let name = remark.path.last_key();
    let finally = match (holder.as_object(), value.as_array()) {
        (_, None) => return false,
        (_, Some(list)) if list.is_empty() && !new.is_empty() => return false,
        (Some(holder), Some(_)) => losses::in_field(name, old, holder, schema),
        (None, Some(list)) => losses::in_list(name, old, list, schema),
    };
    // A part of a lost entry may have come back, and an entry that lost a part may have gone since.
    let places: HashSet<&[Segment]> = finally.iter().map(|lost| lost.place.as_slice()).collect();
    let holders: HashSet<&[Segment]> = finally.iter().flat_map(|lost| prefixes(&lost.place)).collect();
    losses::in_list(name, old, new, schema).iter().any(|first| {
        holders.contains(first.place.as_slice()) || prefixes(&first.place).any(|holder| places.contains(holder))
    })
}

fn prefixes(place: &[Segment]) -> impl Iterator<Item = &[Segment]> {
    (1..=place.len()).map(|length| &place[..length])
}
