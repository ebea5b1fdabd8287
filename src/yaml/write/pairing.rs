//! Decides which old element of a list each new one continues, so that comments and spelling stay with it.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use serde_json::Value;

use crate::yaml::{Dialect, Node};

/// For each new element, the position of its old one. The work is linear in the lists' sizes.
pub(super) fn pair(old: &[Node<'_>], new: &[Value], dialect: Dialect) -> Vec<Option<usize>> {
    let mut pairs = Pairs { old, new, partner: vec![None; new.len()], taken: vec![false; old.len()] };
    pairs.join_equal_ends(dialect);
    // A name that occurs once gives the same pairs as equality would, and needs no values built.
    pairs.join_unique_names();
    pairs.join_equals(dialect);
    pairs.join_by(pairs.old_names(), pairs.new_names());
    pairs.join_by_position(dialect);
    pairs.partner
}

struct Pairs<'a> {
    old: &'a [Node<'a>],
    new: &'a [Value],
    partner: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'a> Pairs<'a> {
    fn join(&mut self, old: usize, new: usize) {
        if let Some((taken, partner)) = self.taken.get_mut(old).zip(self.partner.get_mut(new)) {
            (*taken, *partner) = (true, Some(old));
        }
    }

    fn free_old(&self) -> impl DoubleEndedIterator<Item = (usize, Node<'a>)> {
        self.old.iter().copied().enumerate().filter(|(place, _)| self.taken.get(*place) == Some(&false))
    }

    fn free_new(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Value)> {
        self.new.iter().enumerate().filter(|(place, _)| self.partner.get(*place) == Some(&None))
    }

    fn old_names(&self) -> Vec<(usize, &'a str)> {
        self.free_old().filter_map(|(place, node)| Some((place, old_name(node)?))).collect()
    }

    fn new_names(&self) -> Vec<(usize, &'a str)> {
        self.free_new().filter_map(|(place, value)| Some((place, new_name(value)?))).collect()
    }

    fn join_equal_ends(&mut self, dialect: Dialect) {
        let if_equal =
            |((old, node), (new, value)): ((usize, Node<'_>), _)| node.equals(value, dialect).then_some((old, new));
        let prefix: Vec<_> = self.free_old().zip(self.free_new()).map_while(if_equal).collect();
        prefix.into_iter().for_each(|(old, new)| self.join(old, new));
        let suffix: Vec<_> = self.free_old().rev().zip(self.free_new().rev()).map_while(if_equal).collect();
        suffix.into_iter().for_each(|(old, new)| self.join(old, new));
    }

    fn join_unique_names(&mut self) {
        let unique = |mut names: Vec<(usize, &'a str)>| {
            names.sort_unstable_by_key(|(_, name)| *name);
            let runs = names.chunk_by(|one, other| one.1 == other.1);
            runs.filter(|run| run.len() == 1).flatten().copied().collect()
        };
        self.join_by(unique(self.old_names()), unique(self.new_names()));
    }

    fn join_equals(&mut self, dialect: Dialect) {
        let new: Vec<_> = self.free_new().collect();
        if new.is_empty() {
            return;
        }
        let old: Vec<_> =
            self.free_old().filter_map(|(place, node)| Some((place, node.to_value(dialect).ok()?))).collect();
        self.join_by(old.iter().map(|(place, value)| (*place, value)).collect(), new);
    }

    /// Joins the elements that share a key, in their order.
    fn join_by<K: Hash + Eq>(&mut self, old: Vec<(usize, K)>, new: Vec<(usize, K)>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (place, key) in old {
            waiting.entry(key).or_default().push_back(place);
        }
        for (place, key) in new {
            if let Some(old) = waiting.get_mut(&key).and_then(VecDeque::pop_front) {
                self.join(old, place);
            }
        }
    }

    fn join_by_position(&mut self, dialect: Dialect) {
        let mut next = 0;
        for (place, value) in self.new.iter().enumerate() {
            if let Some(Some(old)) = self.partner.get(place) {
                next = old + 1;
            } else if self.taken.get(next) == Some(&false) {
                if self.old.get(next).is_some_and(|&node| may_continue(node, value, dialect)) {
                    self.join(next, place);
                }
                next += 1;
            }
        }
    }
}

fn old_name(node: Node<'_>) -> Option<&str> {
    node.get("name").map_or_else(|| flag_name(node.scalar()?), Node::scalar)
}

fn new_name(value: &Value) -> Option<&str> {
    value.get("name").map_or_else(|| flag_name(value.as_str()?), Value::as_str)
}

/// The `--v` of `--v=2` or of `--v`, and the `KEY` of `KEY=value`.
fn flag_name(text: &str) -> Option<&str> {
    let is_switch = text.starts_with('-') && text.contains(char::is_alphabetic);
    text.split_once('=').map(|(name, _)| name).or(is_switch.then_some(text))
}

/// A comment on one flag or named element says nothing of another that takes its place, unless that is a renaming.
fn may_continue(node: Node<'_>, value: &Value, dialect: Dialect) -> bool {
    let is_only_a_name = node.entries().count() == 1;
    old_name(node).is_none() || new_name(value).is_none() || is_only_a_name || shares_a_field(node, value, dialect)
}

fn shares_a_field(node: Node<'_>, value: &Value, dialect: Dialect) -> bool {
    node.entries().any(|(key, own)| {
        value.get(key).is_some_and(|value| {
            if own.is_map() { shares_a_field(own, value, dialect) } else { own.equals(value, dialect) }
        })
    })
}
