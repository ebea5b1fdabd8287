//! The references that a rename leaves behind, where no kustomize follows to mend them.

use std::collections::{HashMap, HashSet};

use super::references::{Reference, references_in};
use crate::diagnostics::{Finding, Help, Rule, Severity, listed};
use crate::function::{Doubt, DoubtKind};
use crate::krm::{Identity, NO_NAMESPACE, Resource, Resources};
use crate::parallel;

pub(super) fn references_left(doubts: &[Doubt], resources: &Resources) -> Vec<Finding> {
    let renames: Vec<(&Doubt, &Identity)> = (doubts.iter())
        .filter_map(|doubt| if let DoubtKind::Rename(old) = &doubt.kind { Some((doubt, old)) } else { None })
        .collect();
    if renames.is_empty() {
        return Vec::new();
    }
    let old_names: HashSet<&str> = renames.iter().map(|(_, old)| old.name.as_str()).collect();
    let dangling = dangling_references(&old_names, resources);

    let left_by = |(doubt, old): (&Doubt, &Identity)| {
        let renamed = &resources[doubt.id];
        let namespaces = [old.effective_namespace(), renamed.identity().effective_namespace()];
        let is_to_old = |(user, reference): &&(&Resource, Reference)| {
            namespaces[0] == NO_NAMESPACE || namespaces.contains(&namespace_of(reference, user))
        };
        let users = dangling.get(&(old.kind.clone(), old.name.clone()))?.iter().filter(is_to_old);
        let places: Vec<String> = users.map(|(user, it)| format!("{} at {}", user.identity(), it.path)).collect();
        (!places.is_empty()).then(|| refusal(doubt, old, renamed, places))
    };
    renames.into_iter().filter_map(left_by).collect()
}

/// The references to any of `names` that lead to no resource, by the kind and name that they ask for.
fn dangling_references<'a>(
    names: &HashSet<&str>,
    resources: &'a Resources,
) -> HashMap<(String, String), Vec<(&'a Resource, Reference)>> {
    let users: Vec<&Resource> = resources.iter().map(|(_, resource)| resource).collect();
    let identities = users.iter().map(|resource| resource.identity());
    let existing: HashSet<[&str; 3]> = identities.map(|it| [&it.kind, &it.name, it.effective_namespace()]).collect();
    let found = parallel::map(&users, |user| {
        user.value().map(|value| references_in(&value, &|name| names.contains(name))).unwrap_or_default()
    });
    let mut dangling: HashMap<_, Vec<_>> = HashMap::new();
    for (user, references) in users.iter().copied().zip(found) {
        for reference in references {
            let exists_in = |namespace| existing.contains(&[reference.kind.as_str(), &reference.name, namespace]);
            if !exists_in(NO_NAMESPACE) && !exists_in(namespace_of(&reference, user)) && !user.skips(Rule::Identity) {
                dangling.entry((reference.kind.clone(), reference.name.clone())).or_default().push((user, reference));
            }
        }
    }
    dangling
}

fn namespace_of<'a>(reference: &'a Reference, user: &'a Resource) -> &'a str {
    reference.namespace.as_deref().unwrap_or(user.identity().effective_namespace())
}

fn refusal(doubt: &Doubt, old: &Identity, renamed: &Resource, places: Vec<String>) -> Finding {
    Finding::new(Severity::WrongResult, Rule::Identity, format!("other resources still refer to it as {old}"))
        .note(format!("it is named by {}", listed(places)))
        .help("patch each reference too")
        .help(Help::skip(format!("if {old} is in the cluster all the same"), Rule::Identity))
        .at(doubt.by.location())
        .about(renamed)
        .with_options_in(doubt.option_place)
}
