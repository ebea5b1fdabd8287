//! Finds the patch, and the line in it, that gave a resource a fault which Check reports.

use serde_json::{Value, json};

use super::checker::ResourceChecker;
use super::configs::ConfigEdit;
use super::fix::{Fix, PatchEdit};
use super::replay::PatchStep;
use super::values::{self, at, elements, parent_of};
use crate::diagnostics::{Finding, Location, Rule};
use crate::kustomize::capture::StockPatch;
use crate::kustomize::stock;
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::value::changes::{self, Change, ChangeKind};
use crate::value::{FieldPath, Segment};

/// Each change that is undone on trial costs a check of the resource.
const MOST_CHANGES_TRIED: usize = 50;

pub(super) struct CulpritSearch<'a> {
    /// What Check found in the finished resource.
    pub(super) finding: &'a Finding,
    pub(super) checker: ResourceChecker<'a>,
}

pub(super) struct Culprit<'a> {
    pub(super) step: &'a PatchStep<'a>,
    pub(super) patch: StockPatch<'a>,
    pub(super) location: Location,
}

impl CulpritSearch<'_> {
    /// Takes the last of the resource's steps that brought the fault in.
    pub(super) fn among<'a>(&self, steps: &'a [PatchStep<'a>]) -> Option<Culprit<'a>> {
        let path = &self.finding.path;
        let brought_it = |step: &&PatchStep<'_>| self.count_in(&step.after) > self.count_in(&step.before);
        // kustomize quotes a number that replaces a quoted string, but not in a build with capture points. So the
        // recorded values do not show that fault.
        let set_the_number = |step: &&PatchStep<'_>| {
            let (old, new) = (at(&step.before, path), at(&step.after, path));
            old != new && new.is_number() && self.count_in(&step.before) == 0
        };
        let step = steps.iter().rfind(brought_it).or_else(|| steps.iter().rfind(set_the_number))?;

        let (patch, path_in_patch) = match step.patches[..] {
            [patch] if patch.is_json() => (patch, self.faulty_operation(step, patch)),
            _ => self.faulty_field(step)?,
        };
        Some(Culprit { step, patch, location: patch.document.location_of(&path_in_patch) })
    }

    /// The last edit of a config that brought the fault in.
    pub(super) fn among_config_edits<'a>(&self, edits: &'a [ConfigEdit]) -> Option<&'a ConfigEdit> {
        edits.iter().rfind(|edit| self.count_in(&edit.after) > self.count_in(&edit.before))
    }

    /// How often a value of the resource has the fault. Positions in lists are ignored, as patches shift them.
    fn count_in(&self, resource: &Value) -> usize {
        let is_same_step = |(one, other): (&Segment, &Segment)| {
            one == other || matches!((one, other), (Segment::Index(_), Segment::Index(_)))
        };
        let (rule, path) = (self.finding.rule, &self.finding.path.0);
        let is_same = |found: &Finding| {
            found.rule == rule && found.path.0.len() == path.len() && found.path.0.iter().zip(path).all(is_same_step)
        };
        self.checker.findings_in(resource).filter(is_same).count()
    }

    /// The position of the last operation of a JSON Patch that brings the fault in.
    fn faulty_operation(&self, step: &PatchStep<'_>, patch: StockPatch<'_>) -> FieldPath {
        let mut resource = step.before.clone();
        let (mut count, mut culprit) = (self.count_in(&resource), 0);
        for (index, operation) in elements(&patch.value()).iter().enumerate() {
            stock::apply_operation(&mut resource, operation);
            let earlier = std::mem::replace(&mut count, self.count_in(&resource));
            if count > earlier {
                culprit = index;
            }
        }
        FieldPath(vec![Segment::Index(culprit)])
    }

    /// The faulty field, if a strategic patch has it. Otherwise a changed field whose undoing removes the fault.
    fn faulty_field<'a>(&self, step: &PatchStep<'a>) -> Option<(StockPatch<'a>, FieldPath)> {
        let patch_nearest_to = |path: &FieldPath| step.patches.iter().copied().max_by_key(|it| it.depth_along(path));
        let fault = &self.finding.path;
        let nearest = patch_nearest_to(fault)?;
        if nearest.has_field(fault) {
            return Some((nearest, fault.clone()));
        }

        let count = self.count_in(&step.after);
        let is_cause = |change: &Change<'_>| self.count_in(&undo(change, &step.after)) < count;
        let cause = changes::between(&step.before, &step.after).into_iter().take(MOST_CHANGES_TRIED).find(is_cause);
        let cause = cause.map_or_else(|| fault.clone(), |change| change.path);
        let patch = patch_nearest_to(&cause)?;
        // A change's path may name an element by a key that the patch leaves out, and then leads to no better line.
        let is_better = patch.has_field(&cause) || patch.depth_along(&cause) > nearest.depth_along(fault);
        Some(if is_better { (patch, cause) } else { (nearest, fault.clone()) })
    }
}

fn undo(change: &Change<'_>, after: &Value) -> Value {
    let mut resource = after.clone();
    match change.kind {
        ChangeKind::Added(_) => values::remove(&mut resource, &change.path),
        ChangeKind::Removed(old) | ChangeKind::Replaced { old, .. } => {
            values::put(&mut resource, &change.path, old.clone());
        }
        ChangeKind::Reordered => {}
    }
    resource
}

impl Culprit<'_> {
    /// A help for the patch's author, where Check's own would not do, and the fix if there is a sure one.
    pub(super) fn remedy(&self, finding: &Finding) -> (Option<String>, Option<Fix>) {
        let (help, fix) = match (finding.rule, self.patch.is_json()) {
            (Rule::OneOf | Rule::Discriminator, true) => {
                ("add a `remove` operation for the field that should go".to_owned(), None)
            }
            (Rule::OneOf | Rule::Discriminator, false) => self.remedy_for_leftover(&finding.path),
            (Rule::LeakedDirective, false) => self.remedy_for_directive(&finding.path),
            _ => return (None, None),
        };
        (Some(help), fix)
    }

    fn fix_by_nulls(&self, scope: &FieldPath) -> Option<Fix> {
        Fix::by_nulls(scope, &self.step.after, self.step.meant.as_ref()?)
    }

    /// For a field of the base that the patch's own fields rule out.
    fn remedy_for_leftover(&self, path: &FieldPath) -> (String, Option<Fix>) {
        match self.fix_by_nulls(path).and_then(|fix| Some((fix.nulls()?, fix))) {
            Some((nulls, fix)) => (format!("write {nulls} in the patch"), Some(fix)),
            None => ("in the patch, set the field that should go to null".to_owned(), None),
        }
    }

    /// For a directive that kustomize copies into the resource.
    fn remedy_for_directive(&self, directive: &FieldPath) -> (String, Option<Fix>) {
        let (owner, replace_marker) = (parent_of(directive), json!({PATCH_DIRECTIVE: "replace"}));
        if directive.0.last() == Some(&Segment::key("$retainKeys")) {
            let mut fix = self.fix_by_nulls(&owner);
            if let Some(fix) = &mut fix {
                fix.edits.push(PatchEdit::RemoveField(directive.clone()));
                fix.changed_fields.push(directive.clone());
            }
            let nulls = fix.as_ref().and_then(Fix::nulls).map(|nulls| format!(", and write {nulls}"));
            (format!("kustomize does not know it, so remove it{}", nulls.unwrap_or_default()), fix)
        } else if *at(&self.step.after, &owner) == replace_marker {
            let list = parent_of(&owner);
            let fix =
                Fix { edits: vec![PatchEdit::RemoveElement(list.clone(), replace_marker)], changed_fields: vec![list] };
            ("remove it: kustomize takes the patch's list whole here anyway".to_owned(), Some(fix))
        } else {
            ("kustomize does not carry it out here, so state the list in full".to_owned(), None)
        }
    }
}
