//! The resources that come from no file of the repository: from a remote base, a chart or a generator's plugin.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::diagnostics::Location;
use crate::krm::{Document, Identity};
use crate::kustomize::{ChangeSet, Deployment, Kustomization, Session, field, resources_in};

/// The lists whose entries may be such a source. In the first two, an entry that is on the disk is none.
const LISTS: [&str; 5] = ["resources", "bases", "generators", "helmCharts", "helmChartInflationGenerator"];

/// The keys that a source may need in order to be built.
const SETTINGS: [&str; 2] = ["helmGlobals", "namespace"];

/// The foreign sources of one kustomization.
#[derive(Default)]
pub(super) struct ForeignSources {
    /// By kind and name. `None` where two sources make such a resource.
    made: HashMap<(String, String), Option<Location>>,
    /// The source of all else.
    last: Option<Location>,
}

impl ForeignSources {
    /// A build does not say which source made a resource. So each but the last is also built alone.
    pub(super) fn of(kustomization: &Kustomization, session: &Session<'_>) -> Self {
        let mut entries = Vec::new();
        for list in LISTS {
            let listed = kustomization.list(list).unwrap_or_default().into_iter();
            let is_foreign = |entry: &Document| !LISTS[..2].contains(&list) || is_remote(entry, kustomization, session);
            entries.extend(listed.filter(is_foreign).map(|entry| (list, entry)));
        }
        let mut sources = Self { last: entries.pop().map(|(_, entry)| line_of(&entry)), ..Self::default() };
        for (list, entry) in entries {
            let Some(identities) = build_alone(list, &entry, kustomization, session) else { return Self::default() };
            for Identity { kind, name, .. } in identities {
                let line = Some(line_of(&entry));
                sources
                    .made
                    .entry((kind, name))
                    .and_modify(|known| *known = known.take().filter(|it| Some(it) == line.as_ref()))
                    .or_insert(line);
            }
        }
        sources
    }

    pub(super) fn line_for(&self, identity: &Identity) -> Option<Location> {
        self.made.get(&(identity.kind.clone(), identity.name.clone())).unwrap_or(&self.last).clone()
    }
}

/// The line of the only remote Component of a kustomization.
pub(super) fn remote_component(kustomization: &Kustomization, session: &Session<'_>) -> Option<Location> {
    let mut remote = kustomization.list("components").ok()?;
    remote.retain(|entry| is_remote(entry, kustomization, session));
    if let [only] = &remote[..] { Some(only.location()) } else { None }
}

fn is_remote(entry: &Document, kustomization: &Kustomization, session: &Session<'_>) -> bool {
    entry.text(&[]).is_some_and(|path| session.disk.real_path(&kustomization.folder.join(path)).is_none())
}

fn line_of(entry: &Document) -> Location {
    field(entry, "name").as_ref().unwrap_or(entry).location()
}

fn build_alone(
    list: &str,
    entry: &Document,
    kustomization: &Kustomization,
    session: &Session<'_>,
) -> Option<Vec<Identity>> {
    let mut alone = json!({list: [entry.value().ok()?]});
    for key in SETTINGS.into_iter().filter(|_| list.starts_with("helm")) {
        alone[key] = field(&kustomization.root, key).and_then(|it| it.value().ok()).unwrap_or(Value::Null);
    }
    let mut changes = ChangeSet::default();
    changes.set(&kustomization.absolute_file(), &alone.to_string(), session.disk);
    let disk = changes.over(session.disk);
    let build = session.reading(&disk).workspace(&Deployment::plain(kustomization)).ok()?.build().ok()?;
    let resources = resources_in(&build.output.ok()?).ok()?;
    Some(resources.iter().map(|(_, resource)| resource.identity().clone()).collect())
}
