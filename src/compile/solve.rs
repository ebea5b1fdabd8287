//! Finds built-in transformers that do, at every visit, just what a config did there.
//!
//! The config's edits are replayed in order, so that each address is tried on the resources as they will then be.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::address::Address;
use super::invocation::ConfigInvocation;
use super::patch_builder::{Change, StockPatch};
use super::{intent, patch_builder, secrets};
use crate::diagnostics::{Finding, Rule};
use crate::function::{LoggedEdit, LoggedEntry};
use crate::krm::{Document, Identity, ResourceId, Resources};

/// The forms of patch to choose from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Forms {
    Any,
    /// For a build in which kustomize merges otherwise than is known, as it does with an `openapi:` file.
    OperationsOnly,
}

#[derive(Default)]
pub(super) struct Solution {
    /// The resources whose absence must fail the build, since a target that matches nothing does not.
    pub(super) required: Vec<Value>,
    pub(super) transformers: Vec<Transformer>,
}

pub(super) struct Transformer {
    /// The entry that it stands for.
    pub(super) entry: Document,
    pub(super) resource: Identity,
    pub(super) target: Option<Value>,
    pub(super) patch: Value,
}

/// A visit's index, and a resource there.
type Key = (usize, ResourceId);

/// An edit that no transformer makes yet.
struct Task<'a> {
    key: Key,
    entry: &'a LoggedEntry,
    edit: &'a LoggedEdit,
    /// Nothing for a delete.
    change: Option<Change>,
}

/// Why an address will not do for a task.
enum Obstacle {
    /// It also matches this resource, which needs no such patch.
    Bystander(Key),
    /// No patch is right for this resource too.
    Conflict(Key),
    Secret,
}

pub(super) fn solve(visits: &[ConfigInvocation], forms: Forms) -> Result<Solution, Finding> {
    let resources = || visits.iter().map(ConfigInvocation::resources).collect();
    let mut solver = Solver { visits, forms, first: resources(), now: resources(), solution: Solution::default() };
    for index in 0..visits.first().map_or(0, |visit| visit.entries.len()) {
        for round in rounds(visits, index) {
            solver.solve_round(&round)?;
        }
    }
    Ok(solver.solution)
}

/// An entry's edits in all visits: each resource's first, then each resource's second, and so on.
fn rounds<'a>(visits: &'a [ConfigInvocation], index: usize) -> Vec<Vec<Task<'a>>> {
    let mut rounds: BTreeMap<usize, Vec<Task<'a>>> = BTreeMap::new();
    let mut counts: HashMap<Key, usize> = HashMap::new();
    for (number, visit) in visits.iter().enumerate() {
        let Some(entry) = visit.entries.get(index) else { continue };
        for edit in &entry.edits {
            let key = (number, edit.id);
            let count = counts.entry(key).or_default();
            rounds.entry(*count).or_default().push(Task { key, entry, edit, change: intent::change(entry, edit) });
            *count += 1;
        }
    }
    rounds.into_values().collect()
}

struct Solver<'a> {
    visits: &'a [ConfigInvocation],
    forms: Forms,
    /// Each visit's resources as they came, and after the transformers so far.
    first: Vec<Resources>,
    now: Vec<Resources>,
    solution: Solution,
}

/// An address, and the resources that it matches as a target.
struct Selection {
    address: Address,
    keys: Vec<Key>,
    /// Whether a guard with this address finds just those, one in each visit.
    can_be_required: bool,
}

impl Solver<'_> {
    fn solve_round(&mut self, round: &[Task<'_>]) -> Result<(), Finding> {
        let mut waiting: HashMap<Key, &Task<'_>> = round.iter().map(|task| (task.key, task)).collect();
        for task in round {
            if waiting.contains_key(&task.key) {
                for done in self.solve_task(task, &waiting)?.iter().filter_map(|key| waiting.remove(key)) {
                    self.replay(done)?;
                }
            }
        }
        Ok(())
    }

    fn replay(&mut self, task: &Task<'_>) -> Result<(), Finding> {
        let (visit, id) = task.key;
        match task.edit.after() {
            Some(after) => self.now[visit].edit(id, |value| value.clone_from(after))?,
            None => self.now[visit].delete(id),
        }
        Ok(())
    }

    /// Adds a transformer for the task. Returns all the tasks that it does.
    fn solve_task(&mut self, task: &Task<'_>, waiting: &HashMap<Key, &Task<'_>>) -> Result<Vec<Key>, Finding> {
        let addresses = Address::all_of(&self.now[task.key.0][task.key.1], &task.entry.written);
        let mut obstacle = None;
        for must_be_required in [true, false] {
            for address in &addresses {
                let reach = self.reach(address);
                if reach.can_be_required != must_be_required || !reach.keys.contains(&task.key) {
                    continue;
                }
                match self.patch_for(task, &reach.keys, waiting) {
                    Ok(patch) => {
                        self.add(task, &reach, patch);
                        return Ok(reach.keys);
                    }
                    Err(Obstacle::Secret) => return Err(self.refusal(task, Some(&Obstacle::Secret))),
                    Err(found) => obstacle = Some(found),
                }
            }
        }
        // An edit that changes nothing here is not worth a refusal.
        if task.change.as_ref().is_some_and(|change| change.before == change.after) {
            return Ok(Vec::new());
        }
        Err(self.refusal(task, obstacle.as_ref()))
    }

    fn reach(&self, address: &Address) -> Selection {
        let target = address.as_target();
        let selected = |resources: &Resources| target.iter().flat_map(|target| resources.select(target)).collect();
        let keys = keys_in(&self.now, selected);
        let can_be_required =
            self.is_one_in_each(&keys) && keys == keys_in(&self.first, |all| address.found_as_source(all));
        Selection { address: address.clone(), keys, can_be_required }
    }

    fn is_one_in_each(&self, keys: &[Key]) -> bool {
        keys.iter().map(|(visit, _)| *visit).eq(0..self.visits.len())
    }

    /// One patch for the task and the others of `keys`. Nothing stands for a delete.
    fn patch_for(
        &self,
        task: &Task<'_>,
        keys: &[Key],
        waiting: &HashMap<Key, &Task<'_>>,
    ) -> Result<Option<StockPatch>, Obstacle> {
        let mut tasks = vec![task];
        for key in keys.iter().filter(|key| **key != task.key) {
            let other = waiting.get(key).ok_or(Obstacle::Bystander(*key))?;
            if other.change.is_some() != task.change.is_some() || other.edit.by.location() != task.edit.by.location() {
                return Err(Obstacle::Conflict(*key));
            }
            tasks.push(other);
        }
        if task.change.is_none() {
            return Ok(None);
        }
        if let Some(patch) = self.best_patch(&tasks) {
            return Ok(Some(patch));
        }
        if self.best_patch(&[task]).is_none() {
            return Err(Obstacle::Secret);
        }
        let odd = tasks.iter().find(|other| self.best_patch(&[task, other]).is_none()).or(tasks.last());
        Err(Obstacle::Conflict(odd.map_or(task.key, |odd| odd.key)))
    }

    /// A task alone always has one, unless each would give away a Secret.
    fn best_patch(&self, tasks: &[&Task<'_>]) -> Option<StockPatch> {
        let first = tasks.first()?;
        let changes: Vec<_> = tasks.iter().filter_map(|task| task.change.as_ref()).collect();
        let intent = intent::intent(first.entry, first.edit);
        let leaks = |patch: &StockPatch, &Task { key: (visit, id), edit, .. }: &Task<'_>| {
            secrets::would_leak(patch, edit, &self.now[visit][id], &self.visits[visit].copied_secrets)
        };
        patch_builder::patches(&changes, &intent, first.edit.schema.root())
            .filter(|patch| self.forms == Forms::Any || matches!(patch, StockPatch::Operations(_)))
            .find(|patch| !tasks.iter().any(|task| leaks(patch, task)))
    }

    fn add(&mut self, task: &Task<'_>, reach: &Selection, patch: Option<StockPatch>) {
        let Selection { address, keys, can_be_required } = reach;
        let resource = self.now[task.key.0][task.key.1].identity().clone();
        let heading = address.heading(&resource.api_version);
        let (patch, has_heading) = match patch {
            Some(patch) if patch.is_empty() => return,
            Some(StockPatch::Operations(operations)) => (operations.into(), false),
            Some(StockPatch::ByKey(fields)) => (under(heading, &fields), true),
            None => (under(heading, &json!({"$patch": "delete"})), true),
        };
        // Without a target it is far faster, and fails by itself once the resource is gone.
        let needs_no_target = has_heading
            && !address.has_selectors()
            && self.is_one_in_each(keys)
            && *keys == keys_in(&self.now, |all| address.found_by_heading(&resource.api_version, all));
        let target = (!needs_no_target).then(|| address.target());
        if target.is_some() && *can_be_required && !self.solution.required.contains(&address.source()) {
            self.solution.required.push(address.source());
        }
        self.solution.transformers.push(Transformer { entry: task.entry.written.clone(), resource, target, patch });
    }

    fn refusal(&self, task: &Task<'_>, obstacle: Option<&Obstacle>) -> Finding {
        let build = |(visit, _): Key| self.visits[visit].deployment_name.as_str();
        let named = |key: Key| format!("{} in the build of {}", self.now[key.0][key.1].identity(), build(key));
        let here = build(task.key);
        let (message, hint) = match obstacle {
            Some(Obstacle::Secret) => (
                "its compiled patch would hold a value of a Secret that the config does not".to_owned(),
                "write the whole new value in the patch, or make this edit where the Secret is made",
            ),
            Some(Obstacle::Conflict(other)) => (
                format!("no one patch is right for it in the build of {here} and for {}", named(*other)),
                "make them alike where this entry edits them, or give each a config of its own",
            ),
            Some(Obstacle::Bystander(other)) => (
                format!("each target for it in the build of {here} also matches {}", named(*other)),
                "tell them apart by a label that the entry's target selects, or give each a config of its own",
            ),
            None => ("no target of kustomize's matches it".to_owned(), "give it a kind and a name"),
        };
        task.entry.written.error(Rule::NotCompilable, message).help(hint).about(&self.now[task.key.0][task.key.1])
    }
}

fn keys_in(visits: &[Resources], find: impl Fn(&Resources) -> Vec<ResourceId>) -> Vec<Key> {
    let found = visits.iter().map(find).enumerate();
    found.flat_map(|(visit, ids)| ids.into_iter().map(move |id| (visit, id))).collect()
}

fn under(mut heading: Value, fields: &Value) -> Value {
    for (key, value) in fields.as_object().into_iter().flatten() {
        match (&mut heading[key], value) {
            (Value::Object(metadata), Value::Object(more)) => metadata.extend(more.clone()),
            (place, _) => place.clone_from(value),
        }
    }
    heading
}
