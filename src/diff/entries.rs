//! Which entry of a list's old version is which entry of its new one.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use crate::flags::Flag;
use crate::value::identity::ListIdentity;

/// How many entries are tried as the former self of one that has no identity. It bounds the time for a huge list.
const MOST_CANDIDATES: usize = 50;

/// One element of a list, or in a command line a flag and the word after it.
pub(super) struct Entry {
    pub(super) elements: Range<usize>,
    /// A flag's dashes and name.
    pub(super) flag: Option<String>,
}

pub(super) struct Alignment {
    pub(super) old: Vec<Entry>,
    pub(super) new: Vec<Entry>,
    /// For each of `new`, the position of its counterpart in `old`.
    pub(super) counterparts: Vec<Option<usize>>,
}

impl Alignment {
    /// `list` is the name of the field that holds both.
    pub(super) fn of(list: &str, old: &[Value], new: &[Value]) -> Self {
        let is_of_words = old.iter().chain(new).all(Value::is_string);
        let switches: HashSet<_> = switches_in(old).chain(switches_in(new)).collect();
        let [old_entries, new_entries] = [old, new].map(|list| entries_of(list, is_of_words, &switches));
        let [old, new] = [values(old, &old_entries), values(new, &new_entries)];

        let identity = ListIdentity::of(list, &old, &new);
        let counterparts = identity.pair(&old, &new).into_iter().map(|found| Some(found?.index)).collect();
        let mut alignment = Self { old: old_entries, new: new_entries, counterparts };
        if is_of_words || identity.is_whole_value() {
            alignment.pair_flags();
            alignment.pair_in_gaps(&old, &new);
        }
        alignment
    }

    /// Whether neither list has this flag twice.
    pub(super) fn has_once(&self, flag: &str) -> bool {
        let count = |entries: &[Entry]| entries.iter().filter(|entry| entry.flag.as_deref() == Some(flag)).count();
        count(&self.old) <= 1 && count(&self.new) <= 1
    }

    fn pair_flags(&mut self) {
        for position in 0..self.new.len() {
            let flag = self.new[position].flag.as_deref().filter(|_| self.counterparts[position].is_none());
            if let Some(flag) = flag.filter(|flag| self.has_once(flag)) {
                self.counterparts[position] = self.old.iter().position(|entry| entry.flag.as_deref() == Some(flag));
            }
        }
    }

    /// An entry without an identity was edited if it stands where a similar one has gone.
    fn pair_in_gaps(&mut self, old: &[Value], new: &[Value]) {
        let mut taken: HashSet<usize> = self.counterparts.iter().flatten().copied().collect();
        let mut gap_start = 0;
        for (position, counterpart) in self.counterparts.iter_mut().enumerate() {
            if counterpart.is_none() {
                let mut gap = (gap_start..old.len()).take_while(|at| !taken.contains(at)).take(MOST_CANDIDATES);
                let fits = |at: &usize| {
                    self.old[*at].flag == self.new[position].flag && are_similar(&old[*at], &new[position])
                };
                *counterpart = gap.find(fits);
                taken.extend(*counterpart);
            }
            gap_start = counterpart.map_or(gap_start, |at| at + 1);
        }
    }
}

fn flag_in(word: &Value) -> Option<Flag> {
    Flag::parse(word.as_str()?)
}

fn may_be_value(word: &Value) -> bool {
    word != "--" && flag_in(word).is_none()
}

/// The flags that have no value, as no word that could be one follows them.
fn switches_in(words: &[Value]) -> impl Iterator<Item = String> {
    let last_ones = words.iter().enumerate().filter(|(index, _)| !words.get(index + 1).is_some_and(may_be_value));
    last_ones.filter_map(|(_, word)| flag_in(word)).filter(|flag| flag.value.is_none()).map(|flag| flag.to_string())
}

fn entries_of(list: &[Value], is_of_words: bool, switches: &HashSet<String>) -> Vec<Entry> {
    let (mut entries, mut start) = (Vec::new(), 0);
    while let Some(element) = list.get(start) {
        let flag = flag_in(element).filter(|_| is_of_words);
        let lacks_value =
            flag.as_ref().is_some_and(|flag| flag.value.is_none() && !switches.contains(&flag.to_string()));
        let end = start + if lacks_value { 2 } else { 1 };
        entries.push(Entry { elements: start..end, flag: flag.map(|flag| flag.to_string()) });
        start = end;
    }
    entries
}

fn values(list: &[Value], entries: &[Entry]) -> Vec<Value> {
    entries.iter().map(|entry| entry.value_in(list)).collect()
}

impl Entry {
    /// The element, or a list of a flag's two words.
    pub(super) fn value_in(&self, list: &[Value]) -> Value {
        match &list[self.elements.clone()] {
            [only] => only.clone(),
            words => words.into(),
        }
    }
}

/// Two maps are similar if they share half of the smaller one's scalars. Other values are if neither is a map.
fn are_similar(old: &Value, new: &Value) -> bool {
    if !old.is_object() || !new.is_object() {
        return !old.is_object() && !new.is_object();
    }
    2 * shared_scalars(old, new) >= shared_scalars(old, old).min(shared_scalars(new, new))
}

fn shared_scalars(old: &Value, new: &Value) -> usize {
    match (old, new) {
        (Value::Object(old), _) => old.iter().map(|(key, old)| shared_scalars(old, &new[key])).sum(),
        (Value::Array(old), Value::Array(new)) => old.iter().zip(new).map(|(old, new)| shared_scalars(old, new)).sum(),
        _ => usize::from(old == new),
    }
}
