//! Finds the changes that several deployments, or several resources, have in common.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::change::{CausingLine, Change, ChangeKind};
use super::deployment::DeploymentDiff;
use crate::krm::Identity;

/// The changes that exactly these deployments have.
pub(crate) struct Section<'a> {
    pub(crate) deployments: Vec<&'a str>,
    /// Each change stands once, under all the resources that have it.
    pub(crate) by_resources: IndexMap<Vec<&'a Identity>, Vec<&'a Change>>,
}

/// Equal for two changes that read the same under their headings.
#[derive(PartialEq, Eq, Hash)]
struct ChangeKey<'a> {
    kind: &'static str,
    field: Option<&'a str>,
    values: [Option<Value>; 2],
    cause: Option<&'a CausingLine>,
}

impl<'a> ChangeKey<'a> {
    fn of(change: &'a Change) -> Self {
        let values = match (&change.kind, &change.field) {
            (ChangeKind::Reordered { old, new }, _) => [old, new].map(|labels| Some(labels.as_slice().into())),
            (_, None) => [None, change.added_content()],
            _ => [change.old.clone(), change.new.clone()],
        };
        Self { kind: change.kind.name(), field: change.field.as_deref(), values, cause: change.cause.as_ref() }
    }
}

impl Change {
    /// A resource that comes, without the kind, name and namespace that its heading has.
    pub(crate) fn added_content(&self) -> Option<Value> {
        let mut content = self.new.as_ref()?.as_object()?.clone();
        content.shift_remove("kind");
        if let Some(metadata) = content.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.retain(|key, _| key != "name" && key != "namespace");
        }
        content.retain(|key, value| key != "metadata" || value.as_object().is_none_or(|map| !map.is_empty()));
        Some(content.into())
    }
}

impl<'a> Section<'a> {
    /// What the most deployments share comes first.
    pub(crate) fn all_of(deployments: &'a [DeploymentDiff]) -> Vec<Self> {
        let mut occurrences = IndexMap::<_, (&Change, IndexSet<&str>, IndexSet<&Identity>)>::new();
        for deployment in deployments {
            for change in &deployment.changes {
                let first = || (change, IndexSet::new(), IndexSet::new());
                let (_, deployments, resources) = occurrences.entry(ChangeKey::of(change)).or_insert_with(first);
                deployments.insert(&deployment.name);
                resources.insert(&change.resource);
            }
        }
        let mut sections = IndexMap::<Vec<&str>, IndexMap<Vec<&Identity>, Vec<&Change>>>::new();
        for (change, deployments, resources) in occurrences.into_values() {
            let section = sections.entry(Vec::from_iter(deployments)).or_default();
            section.entry(Vec::from_iter(resources)).or_default().push(change);
        }
        sections.sort_by(|one, _, other, _| other.len().cmp(&one.len()));
        sections.into_iter().map(|(deployments, by_resources)| Self { deployments, by_resources }).collect()
    }

    pub(crate) fn change_count(&self) -> usize {
        self.by_resources.values().map(Vec::len).sum()
    }
}
