//! The resource that a target or a patch which matches nothing may have meant.

use std::borrow::Cow;
use std::fmt;

use super::target::{Mismatch, namespace_of};
use super::{Identity, Resource, ResourceId, Resources, Target};
use crate::diagnostics::Finding;
use crate::schema::split_api_version;
use crate::value::is_misspelling;

/// The resources that one run compares to find the nearest. Each search is a pass over all of them, and a config may
/// have thousands of targets that miss.
const COMPARISONS: usize = 100_000;

/// How an entry says which resources it is for.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    Target(&'a Target),
    /// The `apiVersion`, kind, name and namespace of a patch without a target.
    Patch(&'a Identity),
}

/// A resource that is not matched, and the parts in which it differs.
pub(crate) struct NearResource {
    pub(crate) id: ResourceId,
    pub(crate) mismatches: Vec<Mismatch>,
}

impl NearResource {
    /// The one part that differs, if it is a kind, a name or a namespace that is off by a letter or two.
    pub(crate) fn misspelt_part(&self) -> Option<&Mismatch> {
        let [only] = self.mismatches.as_slice() else { return None };
        let is_a_word = ["kind", "name", "namespace"].contains(&only.key);
        (is_a_word && is_misspelling(&only.written, only.actual.as_deref()?)).then_some(only)
    }

    /// Adds to a finding how the resource differs, and what would match it.
    pub(crate) fn described(&self, resources: &Resources, finding: Finding) -> Finding {
        let resource = resources[self.id].identity();
        let keys: Vec<&str> = self.mismatches.iter().map(|mismatch| mismatch.key).collect();
        let finding = finding.note(match keys.as_slice() {
            ["exclude"] => format!("exclude leaves out {resource}"),
            [only] => format!("{resource} differs only in {only}"),
            _ => format!("the nearest is {resource}, which differs in {}", keys.join(" and ")),
        });
        let correction = |Mismatch { key, actual, .. }: &Mismatch| Some(format!("`{key}: {}`", actual.as_ref()?));
        match self.mismatches.iter().map(correction).collect::<Option<Vec<_>>>() {
            Some(corrections) => finding.help(format!("if that one is meant, write {}", corrections.join(" and "))),
            None => finding,
        }
    }
}

impl fmt::Display for Wanted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Target(target) => write!(f, "the target {target}"),
            Self::Patch(named) if named.api_version.is_empty() => write!(f, "the patch for {named}"),
            Self::Patch(named) => write!(f, "the patch for {} {named}", named.api_version),
        }
    }
}

impl<'a> Wanted<'a> {
    fn identity(self) -> Cow<'a, Identity> {
        match self {
            Self::Target(target) => Cow::Owned(target.as_identity()),
            Self::Patch(identity) => Cow::Borrowed(identity),
        }
    }

    fn mismatches(self, resource: &Resource) -> Vec<Mismatch> {
        let wanted = match self {
            Self::Target(target) => return target.mismatches(resource),
            Self::Patch(wanted) => wanted,
        };
        let has = resource.identity();
        let had_name = resource.identities().any(|had| had.name == wanted.name);
        let had_namespace = resource.identities().any(|had| had.effective_namespace() == wanted.effective_namespace());
        let parts = [
            ("apiVersion", &wanted.api_version, has.api_version.as_str(), has.api_version == wanted.api_version),
            ("kind", &wanted.kind, has.kind.as_str(), has.kind == wanted.kind),
            ("name", &wanted.name, has.name.as_str(), had_name),
            ("namespace", &wanted.namespace, namespace_of(has), had_namespace),
        ];
        let differing = parts.into_iter().filter(|(_, written, _, fits)| !written.is_empty() && !fits);
        differing
            .map(|(key, written, actual, _)| Mismatch {
                key,
                written: written.clone(),
                actual: Some(actual.to_owned()),
            })
            .collect()
    }
}

impl Resources {
    /// The resources that are missed only by a slip in the kind or name, or that have both in another namespace or
    /// version.
    pub(crate) fn near_misses(&self, wanted: Wanted<'_>) -> Vec<NearResource> {
        let written = wanted.identity();
        let is_named_alike = |(_, resource): &(ResourceId, &Resource)| {
            let has_kind = written.kind.is_empty() || written.kind == resource.identity().kind;
            let is_like = |name: &str| name == written.name || (has_kind && is_misspelling(&written.name, name));
            // A target may have a kind and no name, or a pattern for one.
            resource.identities().any(|had| is_like(&had.name) || is_misspelling(&written.kind, &had.kind))
        };
        let near =
            self.iter().filter(is_named_alike).map(|(id, it)| NearResource { id, mismatches: wanted.mismatches(it) });
        let is_elsewhere = |mismatch: &Mismatch| match (mismatch.key, &mismatch.actual) {
            ("namespace" | "version", _) => true,
            ("apiVersion", Some(actual)) => may_be_one_group(&mismatch.written, actual),
            _ => false,
        };
        let is_near_miss = |near: &NearResource| {
            near.misspelt_part().is_some() || (!near.mismatches.is_empty() && near.mismatches.iter().all(is_elsewhere))
        };
        near.filter(is_near_miss).collect()
    }

    /// The resource that differs in the fewest parts, and then by the fewest letters. There is none once earlier
    /// searches have used up the run's share.
    pub(crate) fn nearest(&mut self, wanted: Wanted<'_>) -> Option<NearResource> {
        if self.compared >= COMPARISONS {
            return None;
        }
        self.compared += self.iter().count();
        let written = wanted.identity();
        let distance = |wanted: &str, has: &str| if wanted.is_empty() { 0.0 } else { 1.0 - strsim::jaro(wanted, has) };
        let ranked = self.iter().map(|(id, resource)| {
            let has = resource.identity();
            let letters = distance(&written.kind, &has.kind) + distance(&written.name, &has.name);
            (NearResource { id, mismatches: wanted.mismatches(resource) }, letters)
        });
        // One without a mismatch is a file such as a Kptfile, which only a target with a kind selects.
        let nearest =
            ranked.filter(|(near, _)| !near.mismatches.is_empty()).min_by(|(a, a_letters), (b, b_letters)| {
                a.mismatches.len().cmp(&b.mismatches.len()).then(a_letters.total_cmp(b_letters))
            });
        nearest.map(|(near, _)| near)
    }
}

/// Kubernetes has moved kinds between its own groups, but a Service of Knative is not a version of a core one.
fn may_be_one_group(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|api_version| split_api_version(api_version).0);
    let is_kubernetes = |group: &str| !group.contains('.') || group.ends_with(".k8s.io");
    one == other || (is_kubernetes(one) && is_kubernetes(other))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostics::Lines;
    use crate::krm::Input;

    #[test]
    fn searches_stop_when_their_share_is_used_up() {
        let input = Input::parse("in.yaml", "kind: A\n---\nkind: B\n".to_owned(), Lines::OWN).unwrap();
        let mut resources = Resources::of_streams([input]);
        let wanted = Identity { kind: "C".to_owned(), ..Identity::default() };
        resources.compared = COMPARISONS - 1;
        assert!(resources.nearest(Wanted::Patch(&wanted)).is_some());
        assert!(resources.nearest(Wanted::Patch(&wanted)).is_none());
    }
}
