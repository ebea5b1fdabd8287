//! Where the elements of a merged list go.

use std::collections::{HashMap, HashSet};

use super::Order;
use crate::diagnostics::{Help, Remarks, Rule};

/// A merged list, by slot: the base's elements are slots `0..existing`, and new ones follow.
pub(super) struct Slots {
    pub(super) existing: usize,
    /// The slots that are left after the merge, ascending.
    pub(super) live: Vec<usize>,
    /// The live slots that the patch lists, in its order, each once.
    pub(super) listed: Vec<usize>,
    /// The live slots that `$setElementOrder` lists, likewise.
    pub(super) wanted: Option<Vec<usize>>,
}

impl Slots {
    pub(super) fn arrange(&self, order: Order) -> Vec<usize> {
        match (&self.wanted, order) {
            (Some(wanted), _) => self.interleave(wanted, &without(&self.in_place(), wanted)),
            (None, Order::Keep) => self.in_place(),
            (None, Order::Kustomize) => [self.listed.as_slice(), &self.unlisted()].concat(),
            (None, Order::Kubectl) => self.interleave(&self.listed, &self.unlisted()),
        }
    }

    pub(super) fn unlisted(&self) -> Vec<usize> {
        without(&self.live, &self.listed)
    }

    /// The patch's new elements, then the base's in their own order.
    pub(super) fn new_first(&self) -> Vec<usize> {
        let new = self.listed.iter().filter(|&&slot| slot >= self.existing);
        new.chain(self.live.iter().filter(|&&slot| slot < self.existing)).copied().collect()
    }

    fn in_place(&self) -> Vec<usize> {
        let mut new_before: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut waiting = Vec::new();
        for &slot in &self.listed {
            if slot >= self.existing {
                waiting.push(slot);
            } else if !waiting.is_empty() {
                new_before.insert(slot, std::mem::take(&mut waiting));
            }
        }
        let mut arranged = Vec::with_capacity(self.live.len());
        for &slot in self.live.iter().filter(|&&slot| slot < self.existing) {
            arranged.extend(new_before.remove(&slot).unwrap_or_default());
            arranged.push(slot);
        }
        arranged.extend(waiting);
        arranged
    }

    /// kubectl's merge of two queues: the next of `others` goes first only when both heads are in the base, and
    /// it stands first there.
    fn interleave(&self, listed: &[usize], others: &[usize]) -> Vec<usize> {
        let mut others = others.iter().copied().peekable();
        let mut arranged = Vec::with_capacity(self.live.len());
        for &slot in listed {
            while let Some(other) = others.next_if(|&other| slot < self.existing && other < slot) {
                arranged.push(other);
            }
            arranged.push(slot);
        }
        arranged.extend(others);
        arranged
    }
}

/// `what` names the elements of `list` that the patch has in another order than the base.
pub(super) fn refuse_ignored_order(list: &str, what: &str, remarks: &mut Remarks) {
    remarks
        .wrong_result(Rule::ListOrder, format!("the patch lists {what} in another order, and they would not move"))
        .help(format!("to move them, list them under `$setElementOrder/{list}` beside `{list}` too"))
        .help(Help::skip("to leave them in the base's order", Rule::ListOrder));
}

fn without(slots: &[usize], taken: &[usize]) -> Vec<usize> {
    let taken: HashSet<_> = taken.iter().collect();
    slots.iter().copied().filter(|slot| !taken.contains(slot)).collect()
}

/// Keeps the first of each slot.
pub(super) fn distinct(slots: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut seen = HashSet::new();
    slots.into_iter().filter(|slot| seen.insert(*slot)).collect()
}

/// The elements in the order of `arranged`.
pub(super) fn collect<T>(mut elements: Vec<Option<T>>, arranged: &[usize]) -> Vec<T> {
    arranged.iter().filter_map(|&slot| elements.get_mut(slot)?.take()).collect()
}
