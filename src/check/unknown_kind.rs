//! `unknown-kind`: an `apiVersion` and `kind` that the API server has no place for.
//!
//! A group that Kubernetes does not have may come from a CRD that we do not see, so there we only speak up when the
//! kind is a built-in one, or its CRD is at hand.

use std::cmp::Reverse;

use super::cursor::Cursor;
use super::violations::Violations;
use crate::diagnostics::{Message, Rule, Severity};
use crate::schema::placeholders::is_unresolved_text;
use crate::schema::{Change, Defined, KindVersion, Origin, Releases, SchemaTrust, builtin_kinds, split_api_version};

/// The kinds that went without another to take their name, with their groups and what to do.
const REMOVED: &[(&str, &[&str], &str)] = &[
    ("PodSecurityPolicy", &["policy", "extensions"], "use Pod Security admission, by labels on the namespace"),
    ("PodPreset", &["settings.k8s.io"], "put its settings into the pod templates"),
    ("AuditSink", &["auditregistration.k8s.io"], "use the API server's audit webhook"),
    ("ThirdPartyResource", &["extensions"], "use a CustomResourceDefinition"),
];

struct Written<'a> {
    api_version: &'a str,
    group: &'a str,
    version: &'a str,
    kind: &'a str,
    releases: Releases,
}

/// How grave it is, the field at fault, and what to say.
type Verdict = (Severity, &'static str, Message);

pub(super) fn check(resource: &Cursor<'_>, violations: &mut Violations<'_>) {
    let (Some(api_version), Some(kind)) = (resource.text("apiVersion"), resource.text("kind")) else { return };
    if is_unresolved_text(api_version) || is_unresolved_text(kind) {
        return;
    }
    let (group, version) = split_api_version(api_version);
    let written = Written { api_version, group, version, kind, releases: resource.schema.releases() };
    let verdict = match resource.schema.defined() {
        Defined::Here(_) => None,
        Defined::InVersions(origin, versions) => Some(written.unserved_version(*origin, versions)),
        _ if resource.schema.trust() == SchemaTrust::Builtin => None,
        Defined::Beside(kinds) => written.by_table().or_else(|| written.misspelt_custom_kind(kinds)),
        Defined::Nowhere => written.by_table(),
    };
    if let Some((severity, field, message)) = verdict {
        violations.add_message(severity, Rule::UnknownKind, &resource.field(field), message);
    }
}

impl Written<'_> {
    fn unserved_version(&self, origin: Origin, versions: &[String]) -> Verdict {
        let server = if origin == Origin::Crd { "its CRD" } else { "the cluster" };
        let advice = match versions.iter().max_by_key(|version| maturity(version)) {
            Some(best) => format!("use {}", join_api_version(self.group, best)),
            None => "mark one of the CRD's versions as served".to_owned(),
        };
        let fault = format!("{server} does not serve {} in {}", self.kind, self.api_version);
        (Severity::Error, "apiVersion", Message::new(fault, advice))
    }

    /// Only a warning, as the CRDs at hand need not be all that the group has.
    fn misspelt_custom_kind(&self, kinds: &[String]) -> Option<Verdict> {
        let is_numbered = |kind: &str| kind.ends_with(|last: char| last.is_ascii_digit());
        let is_near = |known: &&String| known.len() > 3 && !is_numbered(known) && distance(known, self.kind) <= 1;
        let meant = kinds.iter().find(is_near).filter(|_| !is_numbered(self.kind))?;
        let fault = format!("no known CRD defines {} in {}", self.kind, self.group);
        Some((Severity::Warning, "kind", Message::new(fault, format!("did you mean {meant}?"))))
    }

    fn by_table(&self) -> Option<Verdict> {
        let removed = REMOVED.iter().find(|(kind, groups, _)| *kind == self.kind && groups.contains(&self.group));
        if let Some((_, _, advice)) = removed {
            return Some((
                Severity::Error,
                "kind",
                Message::new(format!("Kubernetes has removed {}", self.kind), *advice),
            ));
        }
        let namesakes = || builtin_kinds().filter(|known| known.kind == self.kind);
        if namesakes().any(|known| known.group == self.group) {
            return Some(self.other_version());
        }
        // A CRD's group has a dot, so no other can be a custom one.
        let is_closed = !self.group.contains('.') || builtin_kinds().any(|known| known.group == self.group);
        let meant = self.best(namesakes().filter(|known| is_closed || is_misspelling(self.group, known.group)));
        if let Some(meant) = meant {
            return Some((Severity::Error, "apiVersion", self.lacking(format!("use {}", api_version_of(meant)))));
        }
        self.is_in_builtin_group().then(|| self.other_kind())
    }

    fn other_version(&self) -> Verdict {
        let versions = || builtin_kinds().filter(|known| known.kind == self.kind && known.group == self.group);
        let change =
            versions().find(|known| known.version == self.version).map(|it| it.releases.change_from(self.releases));
        let is_newest = |own| versions().all(|known| age(known.version) < Some(own));
        let may_be_newer = match change {
            Some(change) => matches!(change, Change::Came(_)),
            None => age(self.version).is_some_and(is_newest),
        };
        let served = self.best(versions()).filter(|best| best.releases.overlap(self.releases));
        let successor = served.map(|best| format!("use {}", api_version_of(best)));
        let advice: Vec<String> = change.map(|change| format!("it {change}")).into_iter().chain(successor).collect();
        let advice = if advice.is_empty() { "name a newer release".to_owned() } else { advice.join(", so ") };
        (if may_be_newer { Severity::Warning } else { Severity::Error }, "apiVersion", self.lacking(advice))
    }

    /// Many tools' own files have an `apiVersion` without a group: `v2`, `builtin`, or a kubeconfig's `v1`.
    fn is_in_builtin_group(&self) -> bool {
        let is_no_resource = self.kind.ends_with("List") || (self.api_version, self.kind) == ("v1", "Config");
        let is_builtin = match self.group {
            "" => self.version == "v1",
            group => group == "extensions" || builtin_kinds().any(|known| known.group == group),
        };
        is_builtin && !is_no_resource
    }

    fn other_kind(&self) -> Verdict {
        let most_slips = if self.kind.len() < 6 { 1 } else { 2 };
        let near = builtin_kinds().filter(|known| distance(known.kind, self.kind) <= most_slips);
        let rank = |known: &&KindVersion| {
            (Reverse(distance(known.kind, self.kind)), known.group == self.group, maturity(known.version))
        };
        match near.max_by_key(rank) {
            Some(meant) if meant.group == self.group => {
                (Severity::Error, "kind", self.lacking(format!("did you mean {}?", meant.kind)))
            }
            Some(meant) => {
                let advice = format!("did you mean {} in {}?", meant.kind, api_version_of(meant));
                (Severity::Error, "kind", self.lacking(advice))
            }
            None => {
                let advice = "check its spelling, or name its CRD or your cluster's OpenAPI document as a schema";
                (Severity::Warning, "kind", self.lacking(advice.to_owned()))
            }
        }
    }

    /// The version to recommend.
    fn best(&self, versions: impl Iterator<Item = &'static KindVersion>) -> Option<&'static KindVersion> {
        versions.max_by_key(|known| (known.releases.overlap(self.releases), maturity(known.version)))
    }

    fn lacking(&self, advice: String) -> Message {
        Message::new(format!("Kubernetes {} has no {} in {}", self.releases, self.kind, self.api_version), advice)
    }
}

/// The project's own custom groups end in `x-k8s.io`, and share some kinds with the built-in ones.
fn is_misspelling(group: &str, builtin: &str) -> bool {
    !group.ends_with(".x-k8s.io") && !builtin.is_empty() && distance(group, builtin) <= 2
}

/// The slips between two names, apart from their case.
fn distance(one: &str, other: &str) -> usize {
    const FAR: usize = 3;
    if one.len().abs_diff(other.len()) >= FAR {
        FAR
    } else {
        strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Alpha(u32),
    Beta(u32),
    Stable,
}

/// Orders versions as they come: `v1alpha1`, `v1beta1`, `v1`, `v2beta1`. Gives nothing for any other text.
fn age(version: &str) -> Option<(u32, Stage)> {
    let version = version.strip_prefix('v')?;
    let (major, stage) = match (version.split_once("alpha"), version.split_once("beta")) {
        (Some((major, number)), _) => (major, Stage::Alpha(number.parse().ok()?)),
        (_, Some((major, number))) => (major, Stage::Beta(number.parse().ok()?)),
        _ => (version, Stage::Stable),
    };
    Some((major.parse().ok()?, stage))
}

/// Orders versions as Kubernetes prefers them: any stable one comes after every beta.
fn maturity(version: &str) -> Option<(bool, u32, Stage)> {
    age(version).map(|(major, stage)| (stage == Stage::Stable, major, stage))
}

fn api_version_of(known: &KindVersion) -> String {
    join_api_version(known.group, known.version)
}

fn join_api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}
