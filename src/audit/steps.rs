//! What each patch did to each resource under kustomize, beside what our engine makes of the same input.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::entry::{Patch, StockEntry};
use super::layer::Layer;
use super::usage::Use;
use super::values::are_alike;
use crate::diagnostics::{Finding, Report, ResourceRef, Rule, Severity};
use crate::krm::{Identity, Input, Resource, ResourceId, Resources};
use crate::kustomize::Build;
use crate::value::changes;
use crate::value::changes::ChangeKind;

const ORIGIN: [&str; 3] = ["metadata", "annotations", "config.kubernetes.io/origin"];

/// Where a resource was read, and each kind, name and namespace that it has had since.
pub(super) struct Lineage {
    pub(super) origin: Option<String>,
    pub(super) names: Vec<[String; 3]>,
}

impl Lineage {
    pub(super) fn of(resource: &Resource) -> Self {
        let name = |had: &Identity| [had.kind.clone(), had.name.clone(), had.effective_namespace().to_owned()];
        let mut names: Vec<_> = resource.identities().map(name).collect();
        names.dedup();
        Self { origin: resource.document().text(&ORIGIN).map(str::to_owned), names }
    }

    pub(super) fn leads_to(&self, later: &Self) -> bool {
        // A generator that merges into a ConfigMap gives it a new origin.
        let is_generated = later.origin.as_ref().is_some_and(|origin| origin.contains("configuredIn:"));
        later.names.starts_with(&self.names) && (self.origin == later.origin || is_generated)
    }
}

/// One resource in one round.
pub(super) struct Step<'a> {
    pub(super) layer: &'a Layer,
    /// There are several only if one file has two documents for the resource, or two entries know it by different names.
    pub(super) patches: Vec<Patch<'a>>,
    pub(super) identity: Identity,
    pub(super) lineage: Lineage,
    pub(super) before: Value,
    pub(super) after: Value,
    /// What our engine makes of it, unless that refuses.
    pub(super) meant: Option<Value>,
    /// What our engine says of it.
    pub(super) remarks: Vec<Finding>,
}

impl Step<'_> {
    /// A move that nobody asked for is no effect. One that the patch spells out, our engine speaks of.
    fn has_effect(&self) -> bool {
        let is_real = |kind: &ChangeKind<'_>| !matches!(kind, ChangeKind::Reordered | ChangeKind::Removed(Value::Null));
        self.meant.as_ref().is_none_or(|meant| !are_alike(meant, &self.before))
            || !self.remarks.iter().all(|remark| remark.rule == Rule::NoEffect)
            || changes::between(&self.before, &self.after).iter().any(|change| is_real(&change.kind))
    }
}

#[derive(Default)]
pub(super) struct Replay<'a> {
    /// In the order of the build.
    pub(super) steps: Vec<Step<'a>>,
    pub(super) uses: Vec<Use>,
}

impl<'a> Replay<'a> {
    pub(super) fn add_layer(&mut self, layer: &'a Layer, build: &Build) -> Result<(), Finding> {
        for round in layer.rounds() {
            for (before, after) in build.captured(&round.before).zip(build.captured(&round.after)) {
                self.add_round(layer, round.entries, before?, after?)?;
            }
        }
        Ok(())
    }

    fn add_round(
        &mut self,
        layer: &'a Layer,
        entries: &'a [StockEntry],
        before: Input,
        after: Input,
    ) -> Result<(), Finding> {
        let [mut ours, before, after] = [before.clone(), before, after].map(|input| Resources::of_streams([input]));
        let successors = successors(&before, &after);
        let selections: Vec<_> = entries.iter().map(|entry| entry.select(&before)).collect();

        let mut touched: BTreeMap<ResourceId, Vec<(Patch<'a>, &Report)>> = BTreeMap::new();
        let applied = entries.iter().zip(&selections).filter(|(_, selected)| !selected.is_empty());
        let reports: Vec<_> = applied.map(|(entry, selected)| (selected, entry.apply(&mut ours))).collect();
        for (selected, report) in &reports {
            selected.iter().for_each(|(id, patch)| touched.entry(*id).or_default().push((*patch, report)));
        }

        let mut idle = Vec::new();
        for (id, touches) in &touched {
            let Some(successor) = successors.get(id) else { continue };
            let step = step_of(layer, touches, &ours[*id], successor)?;
            idle.extend((!step.has_effect()).then_some(*id));
            self.steps.push(step);
        }

        // Should kustomize ever select otherwise than we do, it is right.
        let is_as_it_was = |(id, resource): (ResourceId, &Resource)| {
            touched.contains_key(&id) || successors.get(&id).is_some_and(|it| it.value() == resource.value())
        };
        for (entry, selected) in entries.iter().zip(&selections) {
            let is_idle = entry.documents.is_some() && selected.iter().all(|(id, _)| idle.contains(id));
            self.uses.push(match &entry.target {
                _ if !is_idle || !before.iter().all(is_as_it_was) => Use::needed(entry),
                Some(target) if before.select(target).is_empty() => Use::unmatched(entry, target, &before),
                _ => Use::idle(entry),
            });
        }
        Ok(())
    }
}

fn step_of<'a>(
    layer: &'a Layer,
    touches: &[(Patch<'a>, &Report)],
    ours: &Resource,
    theirs: &Resource,
) -> Result<Step<'a>, Finding> {
    let is_about_it =
        |finding: &&Finding| finding.resource.as_ref().is_none_or(|about| *about == ResourceRef::from(ours));
    let remarks = touches.iter().flat_map(|(_, report)| report.findings());
    let remarks: Vec<_> = remarks.filter(is_about_it).cloned().collect();
    let is_refused = remarks.iter().any(|remark| remark.severity == Severity::Error);
    Ok(Step {
        layer,
        patches: touches.iter().map(|(patch, _)| *patch).collect(),
        identity: theirs.identity().clone(),
        lineage: Lineage::of(theirs),
        before: ours.original_value()?,
        after: theirs.original_value()?,
        meant: if is_refused { None } else { Some(ours.value()?.into_owned()) },
        remarks,
    })
}

/// What became of each resource that was not deleted.
fn successors<'a>(before: &Resources, after: &'a Resources) -> HashMap<ResourceId, &'a Resource> {
    let mut unclaimed: HashMap<_, _> = after.iter().map(|(_, resource)| (resource.identity(), resource)).collect();
    let (mut found, mut missing) = (HashMap::new(), Vec::new());
    for (id, resource) in before.iter() {
        match unclaimed.remove(resource.identity()) {
            Some(same) => drop(found.insert(id, same)),
            None => missing.push((id, Lineage::of(resource))),
        }
    }
    for (id, lineage) in missing {
        let renamed = unclaimed.values().find(|resource| lineage.leads_to(&Lineage::of(resource)));
        found.extend(renamed.map(|resource| (id, *resource)));
    }
    found
}
