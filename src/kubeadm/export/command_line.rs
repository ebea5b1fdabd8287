//! A change of flags as words to delete by value, to put first and to append, none of which has a position.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::diagnostics::{Remarks, Rule};
use crate::flags::{Flag, FlagIntent, FlagKind, Program, flags_of};
use crate::kubeadm::config::extra_args::ISSUER;
use crate::kubeadm::patches::PatchTarget;
use crate::kubeadm::patches::stock::elements;

pub(super) const COMMAND: &str = "command";
pub(super) const LISTS: [&str; 2] = [COMMAND, "args"];

/// Lists that are always given whole. The order of authorizers is one decision, and in the others a comma may be
/// part of a value.
const NEVER_SPLIT: [&str; 3] = ["authorization-mode", "allow-metric-labels", "oidc-required-claim"];

/// A container's `command` or `args`.
pub(super) struct CommandLine {
    pub(super) executable: Option<String>,
    /// Each flag's occurrences, in the order in which the flags first appear.
    pub(super) flags: Vec<(String, Vec<Flag>)>,
}

impl CommandLine {
    /// Returns None if a word is neither the executable, a flag nor a flag's value.
    pub(super) fn read(container: &Value, list: &str, target: PatchTarget) -> Option<Self> {
        let words: Vec<&str> = elements(&container[list]).iter().map(Value::as_str).collect::<Option<_>>()?;
        let (executable, words) = match words.split_first() {
            Some((executable, rest)) if list == COMMAND => (Some((*executable).to_owned()), rest),
            _ => (None, words.as_slice()),
        };
        let found = flags_of(&[&[target.program_name()], words].concat());
        if !found.iter().flat_map(Flag::words).eq(words.iter().copied()) {
            return None;
        }
        let (mut flags, mut positions) = (Vec::new(), HashMap::new());
        for flag in found {
            let name = flag.name.replace('_', "-");
            let position = *positions.entry(name.clone()).or_insert(flags.len());
            if position == flags.len() {
                flags.push((name, Vec::new()));
            }
            flags[position].1.push(flag);
        }
        Some(Self { executable, flags })
    }
}

/// Whether the program joins the comma lists of several occurrences. etcd heeds only the last.
pub(super) fn joins_items(target: PatchTarget, name: &str) -> bool {
    let kind = target.program().filter(|program| *program != Program::Etcd).and_then(|program| program.flag_kind(name));
    matches!(kind, Some(FlagKind::List | FlagKind::Map)) && !NEVER_SPLIT.contains(&name)
}

/// What a patch must do to one `command` or `args`.
#[derive(Default)]
pub(super) struct WordChanges {
    /// The old and the new path of the executable, if it moves.
    pub(super) executable: Option<(String, String)>,
    pub(super) deleted: Vec<String>,
    pub(super) first: Vec<String>,
    pub(super) last: Vec<String>,
}

impl WordChanges {
    /// Finds the changes from the generated container's list to the edited one's.
    pub(super) fn between(
        old: &Value,
        new: &Value,
        list: &str,
        target: PatchTarget,
        intent: &FlagIntent,
        remarks: &mut Remarks,
    ) -> Self {
        let mut changes = Self::default();
        let (Some(old), Some(new)) = (CommandLine::read(old, list, target), CommandLine::read(new, list, target))
        else {
            remarks
                .error(Rule::NotExportable, "a word here is not a flag, so only its position could say where it goes")
                .help("write each flag as --name=value, and run the program itself, not a shell or a wrapper");
            return changes;
        };
        if old.executable != new.executable {
            let program = |path: &str| path.rsplit('/').next().map(str::to_owned);
            changes.executable = old.executable.zip(new.executable).filter(|(old, new)| program(old) == program(new));
            if changes.executable.is_none() {
                remarks
                    .error(Rule::NotExportable, "another program would get the flags of later releases")
                    .help("keep the one that kubeadm runs");
            }
        }
        let mut unpaired: HashMap<&str, &[Flag]> = old.flags.iter().map(|(name, all)| (&**name, &**all)).collect();
        for (name, wanted) in &new.flags {
            let generated = unpaired.remove(name.as_str()).unwrap_or_default();
            let may_split = joins_items(target, name) && intent.extended.contains(name) && !intent.set.contains(name);
            match further_items(generated, wanted).filter(|_| may_split) {
                Some(items) => changes.last.extend(items.words()),
                None => changes.change(name, generated, wanted, remarks),
            }
        }
        for (_, generated) in old.flags.iter().filter(|(name, _)| unpaired.contains_key(name.as_str())) {
            changes.delete(generated.iter(), remarks);
        }
        changes
    }

    /// Changes one flag. Its generated occurrences that stay are left alone if the new ones all go before or after them.
    fn change(&mut self, name: &str, generated: &[Flag], wanted: &[Flag], remarks: &mut Remarks) {
        let is_wanted: HashSet<Vec<String>> = wanted.iter().map(Flag::words).collect();
        let (kept, gone): (Vec<&Flag>, Vec<&Flag>) = generated.iter().partition(|it| is_wanted.contains(&it.words()));
        let start = kept.first().and_then(|first| wanted.iter().position(|flag| flag == *first));
        let around_kept = start.and_then(|start| {
            let (before, rest) = wanted.split_at(start);
            let (middle, after) = rest.split_at_checked(kept.len())?;
            middle.iter().eq(kept.iter().copied()).then_some((before, after))
        });
        let (first, last) = around_kept.unwrap_or(if name == ISSUER { (wanted, &[]) } else { (&[], wanted) });
        self.delete(if around_kept.is_some() { gone } else { generated.iter().collect() }.into_iter(), remarks);
        self.first.extend(first.iter().flat_map(Flag::words));
        self.last.extend(last.iter().flat_map(Flag::words));
    }

    fn delete<'a>(&mut self, flags: impl Iterator<Item = &'a Flag>, remarks: &mut Remarks) {
        for flag in flags {
            let words = flag.words();
            if words.len() > 1 {
                remarks
                    .error(
                        Rule::NotExportable,
                        format!("{flag} and its value are two words, and deleting the value could take another flag's"),
                    )
                    .help(format!("keep it, and add {flag}=VALUE after it"));
            }
            self.deleted.extend(words);
        }
    }
}

/// The items that were added to the end of a comma list, as a flag of their own. The list's start then stays
/// kubeadm's to change.
fn further_items(generated: &[Flag], wanted: &[Flag]) -> Option<Flag> {
    let ((old, old_others), (new, new_others)) = (generated.split_last()?, wanted.split_last()?);
    let (old_items, new_items) = (old.value.as_deref()?, new.value.as_deref()?);
    let items = new_items.strip_prefix(old_items)?.strip_prefix(',')?;
    let is_plain = !old_items.is_empty() && !items.is_empty() && !new_items.contains('"');
    (old_others == new_others && is_plain).then(|| Flag::new(&new.name, items))
}
