//! Which entry of a list, before a step, is which entry after it.

use serde_json::Value;

use super::writes::{Shift, Writes};
use crate::value::Segment;
use crate::value::identity::ListIdentity;

/// For each entry of `new`, its index in `old`. `name` is that of the field which holds the list.
pub(super) fn pair(name: &str, old: &[Value], new: &[Value], writes: Option<&Writes>) -> Vec<Option<usize>> {
    match writes.and_then(|writes| writes.shift) {
        Some(Shift::Insertion(at)) if new.len() == old.len() + 1 => {
            return (0..new.len()).map(|index| (index != at).then(|| index - usize::from(index > at))).collect();
        }
        Some(Shift::Removal(at)) if new.len() + 1 == old.len() => {
            return (0..new.len()).map(|index| Some(index + usize::from(index >= at))).collect();
        }
        _ => {}
    }
    let identity = ListIdentity::of(name, old, new);
    let mut pairs = Pairs { of_new: vec![None; new.len()], is_taken: vec![false; old.len()] };

    // An entry that stayed in its place is itself, even if the list has its like elsewhere.
    let stayed = (0..old.len().min(new.len())).map(|index| (index, old[index] == new[index]));
    for (index, _) in
        stayed.take_while(|(_, is_same)| *is_same || old.len() == new.len()).filter(|(_, is_same)| *is_same)
    {
        pairs.join(index, index);
    }

    let (single_old, single_new) = (pairs.single_old(), pairs.single_new());
    let values =
        |list: &[Value], indexes: &[usize]| indexes.iter().map(|&index| list[index].clone()).collect::<Vec<_>>();
    for (counterpart, &index) in
        identity.pair(&values(old, &single_old), &values(new, &single_new)).iter().zip(&single_new)
    {
        if let Some(counterpart) = counterpart {
            pairs.join(single_old[counterpart.index], index);
        }
    }

    for index in pairs.single_new() {
        let Some(flag) = flag_name(&new[index]) else { continue };
        if let Some(earlier) = pairs.single_old().into_iter().find(|&earlier| flag_name(&old[earlier]) == Some(flag)) {
            pairs.join(earlier, index);
        }
    }

    // What is left was changed where it stands, unless the step wrote an entry of another identity there.
    for index in pairs.single_new() {
        let is_written_whole =
            writes.and_then(|writes| writes.child(&Segment::Index(index))).is_some_and(|it| it.own.is_some());
        let is_another = if identity.is_whole_value() { flag_name(&new[index]).is_some() } else { is_written_whole };
        if pairs.is_taken.get(index) == Some(&false) && !is_another {
            pairs.join(index, index);
        }
    }
    pairs.of_new
}

struct Pairs {
    of_new: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairs {
    fn join(&mut self, old: usize, new: usize) {
        self.of_new[new] = Some(old);
        self.is_taken[old] = true;
    }

    fn single_old(&self) -> Vec<usize> {
        (0..self.is_taken.len()).filter(|&index| !self.is_taken[index]).collect()
    }

    fn single_new(&self) -> Vec<usize> {
        (0..self.of_new.len()).filter(|&index| self.of_new[index].is_none()).collect()
    }
}

/// `--v` of `--v=4`.
pub(super) fn flag_name(word: &Value) -> Option<&str> {
    word.as_str().filter(|word| word.starts_with('-'))?.split('=').next()
}
