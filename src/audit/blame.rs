//! Finds the patch, and the line in it, that gave a resource a fault which Check reports.

use serde_json::{Value, json};

use super::entry::Patch;
use super::mend::{Mend, Repair};
use super::steps::Step;
use super::values;
use super::values::{at, elements, parent_of};
use crate::diagnostics::{Finding, Lines, Location, Report, Rule, Severity};
use crate::krm::{Input, Resources};
use crate::kustomize::stock;
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::pipeline::Pipeline;
use crate::value::changes::{Change, ChangeKind};
use crate::value::{FieldPath, Segment, changes};

/// Each change that is tried costs a check of the resource.
const MOST_CHANGES_TRIED: usize = 50;

/// What Check finds, as it would without a config.
pub(super) fn check(resources: &mut Resources) -> Vec<Finding> {
    let mut report = Report::default();
    Pipeline::of_check().apply(resources, &mut report);
    report.findings().into_iter().filter(|finding| finding.severity != Severity::Info).cloned().collect()
}

/// A fault of a finished resource.
pub(super) struct Inquiry<'a> {
    pub(super) finding: &'a Finding,
    /// The CRD of its kind, if the build has it.
    pub(super) definition: Option<&'a Value>,
}

pub(super) struct Culprit<'a> {
    pub(super) step: &'a Step<'a>,
    pub(super) patch: Patch<'a>,
    pub(super) location: Location,
}

impl Inquiry<'_> {
    /// The last of the resource's steps that brought the fault in.
    pub(super) fn culprit<'a>(&self, steps: &[&'a Step<'a>]) -> Option<Culprit<'a>> {
        let path = &self.finding.path;
        let brought_it = |step: &&&Step<'_>| self.count_in(&step.after) > self.count_in(&step.before);
        // A number that kustomize quotes like the base's string is faulty only in a build without capture points.
        let set_it = |step: &&&Step<'_>| {
            let is_new = at(&step.before, path) != at(&step.after, path);
            is_new && at(&step.after, path).is_number() && self.count_in(&step.before) == 0
        };
        let step = *steps.iter().rfind(brought_it).or_else(|| steps.iter().rfind(set_it))?;

        let (patch, line) = match step.patches[..] {
            [patch] if patch.is_json() => (patch, self.operation(step, patch)),
            _ => self.field(step)?,
        };
        Some(Culprit { step, patch, location: patch.document.location_of(&line) })
    }

    /// How often a resource has the fault, at whatever position in a list.
    fn count_in(&self, resource: &Value) -> usize {
        let items: Vec<_> = self.definition.into_iter().chain([resource]).collect();
        let text = json!({"kind": "List", "items": items}).to_string();
        let Ok(input) = Input::parse("", text, Lines::OWN) else { return 0 };
        let is_same_step = |(one, other): (&Segment, &Segment)| {
            one == other || matches!((one, other), (Segment::Index(_), Segment::Index(_)))
        };
        let (rule, path) = (self.finding.rule, &self.finding.path.0);
        let is_same = |found: &&Finding| {
            found.rule == rule && found.path.0.len() == path.len() && found.path.0.iter().zip(path).all(is_same_step)
        };
        check(&mut Resources::of_streams([input])).iter().filter(is_same).count()
    }

    /// The last operation that brings the fault in.
    fn operation(&self, step: &Step<'_>, patch: Patch<'_>) -> FieldPath {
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

    /// The faulty field if a patch has it, else a field without whose change there would be no fault.
    fn field<'a>(&self, step: &Step<'a>) -> Option<(Patch<'a>, FieldPath)> {
        let spelling = |path: &FieldPath| step.patches.iter().copied().max_by_key(|patch| patch.spells(path));
        let (path, nearest) = (&self.finding.path, spelling(&self.finding.path)?);
        if nearest.spells(path) == path.0.len() {
            return Some((nearest, path.clone()));
        }
        let count = self.count_in(&step.after);
        let is_cause = |change: &Change<'_>| self.count_in(&undone(change, &step.after)) < count;
        let cause = changes::between(&step.before, &step.after).into_iter().take(MOST_CHANGES_TRIED).find(is_cause);
        let line = cause.map_or_else(|| path.clone(), |change| change.path);
        let patch = spelling(&line)?;
        // A change may name an element by a key that the patch leaves out.
        let is_nearer = patch.spells(&line) == line.0.len() || patch.spells(&line) > nearest.spells(path);
        Some(if is_nearer { (patch, line) } else { (nearest, path.clone()) })
    }
}

fn undone(change: &Change<'_>, after: &Value) -> Value {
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
    /// What to write instead, where Check's own hint would not do for a patch, and the mend if there is a sure one.
    pub(super) fn remedy(&self, finding: &Finding) -> (Option<String>, Option<Mend>) {
        let (Step { after, meant, .. }, path) = (self.step, &finding.path);
        let by_nulls = |scope: &FieldPath| Mend::by_nulls(scope, after, meant.as_ref()?);
        let key = if let Some(Segment::Key(key)) = path.0.last() { key.as_str() } else { "" };
        match finding.rule {
            Rule::OneOf | Rule::Discriminator if self.patch.is_json() => {
                (Some("add a `remove` operation for the field that should go".to_owned()), None)
            }
            _ if self.patch.is_json() => (None, None),
            Rule::OneOf | Rule::Discriminator => match by_nulls(path).and_then(|mend| Some((mend.nulls()?, mend))) {
                Some((nulls, mend)) => (Some(format!("write {nulls} in the patch")), Some(mend)),
                None => (Some("leave out the field that should go, or set it to null".to_owned()), None),
            },
            Rule::LeakedDirective if key == "$retainKeys" => {
                let mut mend = by_nulls(&parent_of(path));
                if let Some(mend) = &mut mend {
                    mend.repairs.push(Repair::DropField(path.clone()));
                    mend.mended.push(path.clone());
                }
                let nulls = mend.as_ref().and_then(Mend::nulls).map(|nulls| format!(", and write {nulls}"));
                (Some(format!("kustomize does not know it, so remove it{}", nulls.unwrap_or_default())), mend)
            }
            Rule::LeakedDirective if *at(after, &parent_of(path)) == json!({PATCH_DIRECTIVE: "replace"}) => {
                let list = parent_of(&parent_of(path));
                let repair = Repair::DropElement(list.clone(), json!({PATCH_DIRECTIVE: "replace"}));
                let mend = Mend { repairs: vec![repair], mended: vec![list] };
                (Some("remove it: kustomize takes the patch's list whole here anyway".to_owned()), Some(mend))
            }
            Rule::LeakedDirective => (
                Some("kustomize does not carry it out here, so state the list in full or use a JSON Patch".into()),
                None,
            ),
            _ => (None, None),
        }
    }
}
