//! The changes of one deployment, resource by resource.

use serde_json::Value;

use super::cause::{CauseFinder, ResourceSide};
use super::change::{Change, ChangeKind};
use super::fields::{self, Part};
use super::side::BuiltSide;
use crate::diagnostics::{Finding, Rule, Severity};
use crate::krm::Identity;
use crate::kustomize::{Comparison, DeploymentPair, Difference, EarlierFiles, NotJudged, Session, resources_in};

pub(crate) struct DeploymentDiff {
    pub(crate) name: String,
    pub(crate) changes: Vec<Change>,
    /// Whether both builds worked.
    pub(super) is_compared: bool,
    pub(super) findings: Vec<Finding>,
}

/// A generated resource's two names.
struct Rehash {
    old: Identity,
    new: Identity,
}

impl DeploymentDiff {
    /// An object that is still there but can no longer be built here has not removed its resources. If its folder has gone,
    /// its tool fails too.
    pub(super) fn no_longer_judged(pair: &DeploymentPair, not_judged: &[&NotJudged]) -> Option<Self> {
        let before =
            pair.before.as_ref().filter(|_| pair.after.as_ref().is_none_or(|it| it.object_name().is_none()))?;
        let now = not_judged.iter().find(|it| it.is_namesake_of(before))?;
        let error = || Finding::error(Rule::NotBuilt, now.finding().message.clone()).at(now.location.clone());
        let findings = Vec::from_iter(now.has_missing_path().then(error));
        Some(Self { name: before.name.clone(), changes: Vec::new(), is_compared: false, findings })
    }

    pub(super) fn of(pair: &DeploymentPair, earlier: EarlierFiles<'_>, session: Session<'_>) -> Result<Self, Finding> {
        // A folder's first Flux or Argo CD object deploys all of it, and with the last one all of it goes.
        let has_object = [&pair.before, &pair.after].into_iter().flatten().any(|it| it.object_name().is_some());
        let [before, after] =
            [&pair.before, &pair.after].map(|side| side.as_ref().filter(|it| it.object_name().is_some() == has_object));
        let name = after.or(before).map(|deployment| deployment.name.clone()).unwrap_or_default();

        let new = after.map(|deployment| BuiltSide::of(deployment, session)).transpose()?.transpose();
        let old = before.map(|it| BuiltSide::of(it, session.reading(earlier.disk))).transpose()?.transpose();
        let (old, new) = match (old, new) {
            (Ok(old), Ok(new)) => (old, new),
            (old, new) => {
                let failure = new.err().or(old.err().map(|failure| failure.context("before the change")));
                return Ok(Self { name, changes: Vec::new(), is_compared: false, findings: Vec::from_iter(failure) });
            }
        };

        let sides = [old.as_ref(), new.as_ref()];
        let changes = changes_between(sides, &CauseFinder { earlier, disk: session.disk })?;
        let failure = sides.into_iter().flatten().find_map(BuiltSide::blame_failure);
        let warning = failure.zip(after.or(before)).map(|(failure, deployment)| {
            let warning = Finding::new(Severity::Warning, Rule::NotBuilt, failure.message.clone());
            warning
                .context(format!("the lines behind the changes of {name} are not known"))
                .at(deployment.location.clone())
        });
        Ok(Self { name, changes, is_compared: true, findings: Vec::from_iter(warning) })
    }
}

fn changes_between(sides: [Option<&BuiltSide<'_>>; 2], finder: &CauseFinder<'_>) -> Result<Vec<Change>, Finding> {
    let [old_output, new_output] = sides.map(|side| side.map_or("", |side| &side.output));
    let Comparison::Different(differences) = Comparison::between(old_output, new_output)? else {
        return Ok(Vec::new());
    };
    let mut resources = Vec::new();
    for difference in &differences {
        resources.push([value_in(&difference.before)?, value_in(&difference.after)?]);
    }
    let rehashes: Vec<_> = resources.iter().filter_map(Rehash::of).collect();

    let mut changes = Vec::new();
    for (difference, [old, new]) in differences.iter().zip(&resources) {
        let [old, new] =
            [(sides[0], old), (sides[1], new)].map(|(side, value)| Some(ResourceSide::new(side?, value.as_ref()?)));
        match (old, new) {
            (Some(old), Some(new)) => {
                let rehashed = value_in(&with_new_hashes(difference, &new.identity, &rehashes))?.unwrap_or_default();
                changes.extend(field_changes(&old, &rehashed, &new, finder));
            }
            (Some(old), None) => changes.push(Change {
                old: Some(old.build.shown(old.value)),
                new: None,
                cause: finder.of_removed_resource(&old, sides[1]),
                resource: old.identity,
                field: None,
                kind: ChangeKind::Removed,
            }),
            (None, Some(new)) => changes.push(Change {
                old: None,
                new: Some(new.build.shown(new.value)),
                cause: finder.of_added_resource(&new),
                resource: new.identity,
                field: None,
                kind: ChangeKind::Added { index: None },
            }),
            (None, None) => {}
        }
    }
    Ok(changes)
}

/// `rehashed` is the old resource with the new build's hashes.
fn field_changes(
    old: &ResourceSide<'_>,
    rehashed: &Value,
    new: &ResourceSide<'_>,
    finder: &CauseFinder<'_>,
) -> Vec<Change> {
    if rehashed == new.value {
        return Vec::new();
    }
    let resource = new.identity.without_hash().unwrap_or_else(|| new.identity.clone());
    let shown = [old, new].map(|side| side.build.shown(side.value));
    let found = fields::between(Part { real: rehashed, shown: &shown[0] }, Part { real: new.value, shown: &shown[1] });
    let change = |found: fields::FieldChange| Change {
        resource: resource.clone(),
        cause: finder.of_field(&found, old, new),
        field: Some(found.name),
        kind: found.kind,
        old: found.old,
        new: found.new,
    };
    found.into_iter().map(change).collect()
}

fn value_in(text: &str) -> Result<Option<Value>, Finding> {
    resources_in(text)?.iter().next().map(|(_, resource)| resource.document().value()).transpose()
}

impl Rehash {
    /// A name that changes with the same content is not made by a generator, so it is a change of its own.
    fn of([old, new]: &[Option<Value>; 2]) -> Option<Self> {
        let (old, new) = old.as_ref().zip(new.as_ref())?;
        let has_new_content = ["data", "binaryData", "stringData", "type"].iter().any(|key| old[key] != new[key]);
        let (old, new) = (Identity::of_value(old), Identity::of_value(new));
        (old.name != new.name && has_new_content).then_some(Self { old, new })
    }
}

/// A resource's old text, in which its own name and its references have the hashes that they have now.
fn with_new_hashes(difference: &Difference, resource: &Identity, rehashes: &[Rehash]) -> String {
    let mut used: Vec<_> = rehashes.iter().filter(|rehash| difference.after.contains(&rehash.new.name)).collect();
    used.sort_by_key(|rehash| rehash.new.namespace != resource.namespace);
    used.iter().fold(difference.before.clone(), |text, rehash| text.replace(&rehash.old.name, &rehash.new.name))
}
