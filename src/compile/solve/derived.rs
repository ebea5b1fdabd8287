//! An entry that kustomize cannot apply as we do, compiled to patches that are made from what it did.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::address::{Address, under};
use super::entry::{ConfigEntry, EntryTarget};
use super::replay::{EditTask, Replay, ResourceKey};
use super::selection;
use super::solution::{Forms, Solution};
use crate::compile::patch_builder::{self, DerivedPatch, FieldCopy, GUARD_MARKS, Means, StockStep};
use crate::compile::source_guard::sparing_sources;
use crate::compile::transformer::{Action, Transformer};
use crate::diagnostics::{Finding, Rule};
use crate::patch::strategic::PATCH_DIRECTIVE;

/// Why an address will not do for a task.
enum Obstacle {
    /// It also matches this resource, which needs no such patch.
    Bystander(ResourceKey),
    /// No patch is right for this resource too.
    Conflict(ResourceKey),
    Leak,
}

pub(super) struct Deriver<'a, 'r> {
    pub(super) entry: &'a ConfigEntry,
    pub(super) forms: Forms,
    pub(super) replay: &'a mut Replay<'r>,
    pub(super) solution: &'a mut Solution,
}

type Waiting<'a> = HashMap<ResourceKey, &'a EditTask<'a>>;

impl Deriver<'_, '_> {
    /// Adds the entry to the solution, and replays it.
    pub(super) fn compile(&mut self, tasks: &[EditTask<'_>]) -> Result<(), Finding> {
        let entry = self.entry;
        self.solution.copied_files.extend(entry.file.iter().map(|(path, _)| path.clone()));
        let Some(target) = &entry.target else { return self.untargeted(tasks) };
        let rounds = rounds(tasks);
        if let [round] = &rounds[..]
            && self.for_the_whole_pattern(round, target).is_some()
        {
            return round.iter().try_for_each(|task| self.replay.apply(task));
        }

        let selection = selection::fixed(entry, target, self.replay);
        let (mut transformers, mut uses_own_name) = (Vec::new(), !tasks.is_empty() && !entry.counts_matches());
        for round in &rounds {
            uses_own_name &= self.solve_round(round, &mut transformers)?;
        }
        if !uses_own_name {
            self.solution.push(selection?);
        }
        self.solution.push(transformers);
        Ok(())
    }

    /// Each document names its resource. One that is absent today must stay so.
    fn untargeted(&mut self, tasks: &[EditTask<'_>]) -> Result<(), Finding> {
        for target in self.entry.documents.iter().map(|document| self.entry.target_of(document)) {
            let found = self.replay.selected_by(&target.selects);
            let is_absent_in = |invocation| !found.iter().any(|(own, _)| *own == invocation);
            if (0..self.replay.invocations.len()).any(is_absent_in) {
                self.solution.push(selection::fixed(self.entry, &target, self.replay)?);
            }
        }
        let mut transformers = Vec::new();
        for round in rounds(tasks) {
            self.solve_round(&round, &mut transformers)?;
        }
        self.solution.push(transformers);
        Ok(())
    }

    /// A derived patch is right or fails on any resource of its kind. So if one fits all that a pattern selects, it gets
    /// that pattern, and reaches new resources too.
    fn for_the_whole_pattern(&mut self, round: &[&EditTask<'_>], target: &EntryTarget) -> Option<()> {
        let is_plain_pattern = target.literal("kind").is_some()
            && !target.is_one_name()
            && !target.has_selectors()
            && target.excludes.is_empty()
            && !self.entry.counts_matches();
        let keys: Vec<_> = round.iter().map(|task| task.key).collect();
        if !is_plain_pattern || self.replay.selected_by(&target.selects) != keys {
            return None;
        }
        // To survive a routine update is worth more.
        self.best_patch(&round[..1], true).filter(|patch| !patch.has_replacements())?;
        let patch = self.best_patch(round, false)?;

        let address = Address::of(self.replay.resource(keys[0]).identity().clone());
        let (label, selects) = (&self.entry.label, sparing_sources(target.selects.clone()));
        let transformers = self.transformers(patch.steps, label, &address, &selects, &keys, false);
        self.solution.push(transformers);
        if !self.entry.may_match_nothing() {
            keys.iter().any(|key| self.solution.try_to_require(*key, target, self.replay));
        }
        Some(())
    }

    /// Returns whether each transformer got the very name that the entry's target has.
    fn solve_round(&mut self, round: &[&EditTask<'_>], transformers: &mut Vec<Transformer>) -> Result<bool, Finding> {
        let mut waiting: Waiting<'_> = round.iter().map(|task| (task.key, *task)).collect();
        let mut uses_own_name = true;
        for task in round {
            if !waiting.contains_key(&task.key) {
                continue;
            }
            let target = self.entry.target_of(&task.edit.by);
            let (address, keys, steps) = self.solve_task(task, &target, &waiting)?;
            uses_own_name &= Address::named_by(&target).as_ref() == Some(&address);

            let finds_itself = task.change.is_none() || steps.iter().any(|step| matches!(step, StockStep::Copies(..)));
            if !finds_itself && !self.entry.may_match_nothing() && self.replay.can_require(&address, &keys) {
                self.solution.require(&address);
            }
            let label = format!("{}: {}", self.entry.label, self.replay.resource(task.key).identity());
            transformers.extend(self.transformers(steps, &label, &address, &address.target(), &keys, true));
            for done in keys.iter().filter_map(|key| waiting.remove(key)) {
                self.replay.apply(done)?;
            }
        }
        Ok(uses_own_name)
    }

    /// Returns an address for the task, all the resources that it matches, and the steps for those.
    fn solve_task(
        &self,
        task: &EditTask<'_>,
        target: &EntryTarget,
        waiting: &Waiting<'_>,
    ) -> Result<(Address, Vec<ResourceKey>, Vec<StockStep>), Finding> {
        let addresses = Address::all_of(self.replay.resource(task.key), target);
        let mut obstacle = None;
        for must_be_source in [true, false] {
            for address in &addresses {
                let keys = self.replay.selected_by(&address.target());
                let is_source = address.can_be_selected() && self.replay.is_source_of(address, &keys);
                if is_source != must_be_source || !keys.contains(&task.key) {
                    continue;
                }
                match self.steps_for(task, &keys, is_source, waiting) {
                    Ok(steps) => return Ok((address.clone(), keys, steps)),
                    Err(Obstacle::Leak) => return Err(self.refusal(task, Some(&Obstacle::Leak))),
                    Err(found) => obstacle = Some(found),
                }
            }
        }
        Err(self.refusal(task, obstacle.as_ref()))
    }

    /// The steps that are right for the task and for the others of `keys`.
    fn steps_for(
        &self,
        task: &EditTask<'_>,
        keys: &[ResourceKey],
        is_source: bool,
        waiting: &Waiting<'_>,
    ) -> Result<Vec<StockStep>, Obstacle> {
        let mut tasks = vec![task];
        for key in keys.iter().filter(|key| **key != task.key) {
            let other = waiting.get(key).ok_or(Obstacle::Bystander(*key))?;
            if other.change.is_some() != task.change.is_some() || other.edit.by.location() != task.edit.by.location() {
                return Err(Obstacle::Conflict(*key));
            }
            tasks.push(other);
        }
        if task.change.is_none() {
            return Ok(vec![StockStep::Merge(json!({PATCH_DIRECTIVE: "delete"}))]);
        }
        if let Some(patch) = self.best_patch(&tasks, is_source) {
            return Ok(patch.steps);
        }
        if self.best_patch(&[task], is_source).is_none() {
            return Err(Obstacle::Leak);
        }
        let odd = tasks.iter().find(|other| self.best_patch(&[task, other], is_source).is_none()).or(tasks.last());
        Err(Obstacle::Conflict(odd.map_or(task.key, |odd| odd.key)))
    }

    /// A task alone always has one, unless each would leak.
    fn best_patch(&self, tasks: &[&EditTask<'_>], is_source: bool) -> Option<DerivedPatch> {
        let first = tasks.first()?;
        let changes: Vec<_> = tasks.iter().map(|task| task.change.as_ref()).collect::<Option<_>>()?;
        let means = Means {
            strategic_merge: self.forms == Forms::Any,
            replacements: is_source && self.forms < Forms::Plainest,
        };
        let patches =
            patch_builder::derived(&changes, &self.entry.intent(&first.edit.by), first.edit.schema.root(), means);
        patches.into_iter().find(|patch| !tasks.iter().any(|task| self.replay.would_leak(task, &patch.quoted)))
    }

    /// `is_by_name` says that `target` is the address's own, so that a strategic patch may do without it.
    fn transformers(
        &self,
        steps: Vec<StockStep>,
        label: &str,
        address: &Address,
        target: &Value,
        keys: &[ResourceKey],
        is_by_name: bool,
    ) -> Vec<Transformer> {
        let api_version = keys.first().map_or("", |key| &self.replay.resource(*key).identity().api_version);
        let transformer = |step: StockStep| match step {
            StockStep::Operations(comment, operations) => {
                Action::operations(target.clone(), &operations).commented(&[label, comment])
            }
            StockStep::Copies(comment, copies) => {
                Action::Replacements(copies.iter().map(|copy| replacement(copy, address)).collect())
                    .commented(&[label, comment])
            }
            StockStep::Marks(marks) => Action::Marks(marks.into_iter().map(|mark| (target.clone(), mark)).collect())
                .commented(&[label, GUARD_MARKS]),
            StockStep::Merge(fields) => {
                // Without a target it is far faster, and fails by itself once the resource is gone.
                let needs_target =
                    !is_by_name || address.has_selectors() || !self.replay.is_heading_of(address, api_version, keys);
                let patch = under(address.heading(api_version), &fields);
                Action::Patch { target: needs_target.then(|| target.clone()), patch }.commented(&[label])
            }
        };
        steps.into_iter().map(transformer).collect()
    }

    fn refusal(&self, task: &EditTask<'_>, obstacle: Option<&Obstacle>) -> Finding {
        let named =
            |key| format!("{} in the build of {}", self.replay.resource(key).identity(), self.replay.build_of(key));
        let here = self.replay.build_of(task.key);
        let own_config = "give each a config of its own";
        let error = |message: String| self.entry.written.error(Rule::NotCompilable, message);
        let refusal = match obstacle {
            Some(Obstacle::Leak) => error("its compiled patch would hold text that is not public".to_owned())
                .note("that is a part of a Secret, or text from a plugin or from a file that git ignores")
                .help("write the whole new value in the patch")
                .help("make this edit where that text is made"),
            Some(Obstacle::Conflict(other)) => {
                error(format!("no one patch is right for it in the build of {here} and for {}", named(*other)))
                    .help("make them alike where this entry edits them")
                    .help(own_config)
            }
            Some(Obstacle::Bystander(other)) => {
                error(format!("each target for it in the build of {here} also matches {}", named(*other)))
                    .help("tell them apart by a label that the entry's target selects")
                    .help(own_config)
            }
            None => error("no target of kustomize's matches it".to_owned()).help("give it a kind and a name"),
        };
        refusal.about(self.replay.resource(task.key))
    }
}

/// An entry's edits in all invocations: each resource's first, then each resource's second, and so on.
fn rounds<'a, 't>(tasks: &'a [EditTask<'t>]) -> Vec<Vec<&'a EditTask<'t>>> {
    let mut rounds: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    let mut counts: HashMap<ResourceKey, usize> = HashMap::new();
    for task in tasks {
        let count = counts.entry(task.key).or_default();
        rounds.entry(*count).or_default().push(task);
        *count += 1;
    }
    rounds.into_values().collect()
}

fn replacement(FieldCopy { from, to, creates }: &FieldCopy, address: &Address) -> Value {
    let mut source = address.source();
    source["fieldPath"] = from.as_str().into();
    let target = |path: &String| {
        let mut target = json!({"select": address.source(), "fieldPaths": [path]});
        if *creates {
            target["options"] = json!({"create": true});
        }
        target
    };
    json!({"source": source, "targets": to.iter().map(target).collect::<Vec<_>>()})
}
