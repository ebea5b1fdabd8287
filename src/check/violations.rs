//! What the rules have found in one resource, and how grave it is.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::cursor::Cursor;
use super::overlays;
use crate::diagnostics::{Message, Remark, Rule, Severity, nearest};
use crate::schema::{Releases, SchemaTrust};
use crate::value::{FieldPath, Segment};

/// The API server accepts these, and what the container starts may make up for them.
const ONLY_WARN: [Rule; 2] = [Rule::EnvOrder, Rule::DuplicateEnv];

pub(super) struct Violation {
    rule: Rule,
    severity: Severity,
    path: FieldPath,
    /// The message quotes names and keys, and values only of fields that hold no secret. It holds no list position, so
    /// that it stays the same when elements move.
    message: Message,
}

impl Violation {
    pub(super) fn into_remark(self) -> Remark {
        Remark::new(self.severity, self.rule, self.path, self.message)
    }
}

pub(super) struct Violations<'a> {
    list: Vec<Violation>,
    /// The volumes that a StatefulSet's controller adds to each Pod.
    claim_templates: HashSet<&'a str>,
}

impl<'a> Violations<'a> {
    pub(super) fn about(resource: &'a Value) -> Self {
        let templates = resource["spec"]["volumeClaimTemplates"].as_array().into_iter().flatten();
        let claim_templates = templates.filter_map(|template| template["metadata"]["name"].as_str()).collect();
        Self { list: Vec::new(), claim_templates }
    }

    pub(super) fn has_claim_template(&self, name: &str) -> bool {
        self.claim_templates.contains(name)
    }

    /// The name that `word` may be a misspelling of. Each search costs a pass over the names, so only the first
    /// violations get one, and only for a word that is short enough to be a name.
    pub(super) fn nearest_name<'n>(&self, word: &str, names: impl Iterator<Item = &'n str>) -> Option<&'n str> {
        const SEARCHES: usize = 10;
        const LONGEST_NAME: usize = 63;
        (self.list.len() < SEARCHES && word.len() <= LONGEST_NAME).then(|| nearest(word, names))?
    }

    /// Adds an error if the rule and the place allow one, else a warning.
    pub(super) fn add(&mut self, rule: Rule, place: &Cursor<'_>, fault: String, advice: &str) {
        self.add_graded(rule, place, Message::new(fault, advice));
    }

    pub(super) fn add_graded(&mut self, rule: Rule, place: &Cursor<'_>, message: Message) {
        let is_refused =
            !ONLY_WARN.contains(&rule) && place.schema.trust() == SchemaTrust::Builtin && self.is_validated(place);
        self.add_message(if is_refused { Severity::Error } else { Severity::Warning }, rule, place, message);
    }

    pub(super) fn add_as(&mut self, severity: Severity, rule: Rule, place: &Cursor<'_>, fault: String, advice: &str) {
        self.add_message(severity, rule, place, Message::new(fault, advice));
    }

    pub(super) fn add_message(&mut self, severity: Severity, rule: Rule, place: &Cursor<'_>, message: Message) {
        self.list.push(Violation { rule, severity, path: place.path(), message });
    }

    /// Adds an `invalid-value`, as grave as it is sure that a server holds the place to its built-in type.
    pub(super) fn invalid(&mut self, place: &Cursor<'_>, message: Message) {
        // Many controllers fill in `{{name}}` before they make Pods.
        let is_templated = || place.value.as_str().into_iter().chain(place.key()).any(|text| text.contains("{{"));
        let severity = match place.schema.trust() {
            SchemaTrust::Builtin if self.is_validated(place) => Severity::Error,
            SchemaTrust::Builtin => Severity::Warning,
            _ if place.is_in_own_metadata() && place.resource().is_defined() => Severity::Error,
            _ if is_templated() => return,
            _ if place.is_in_own_metadata() || overlays::is_in_complete_spec(place) => Severity::Warning,
            _ => Severity::Advice,
        };
        self.add_message(severity, Rule::InvalidValue, place, message);
    }

    /// Whatever `find` adds is no graver than `severity`.
    pub(super) fn at_most(&mut self, severity: Severity, find: impl FnOnce(&mut Self)) {
        self.added_by(find).iter_mut().for_each(|violation| violation.severity = violation.severity.max(severity));
    }

    /// `find` looks for what Kubernetes accepts from 1.`minor` on, and before that behind a feature gate.
    pub(super) fn until(&mut self, minor: u8, releases: Releases, find: impl FnOnce(&mut Self)) {
        let is_unknown_release = releases == Releases::default();
        if releases.reach(minor) && !is_unknown_release {
            return;
        }
        let severity = if is_unknown_release { Severity::Advice } else { Severity::Warning };
        for violation in self.added_by(|violations| violations.at_most(severity, find)) {
            violation.message = violation.message.clone().context(format!("before Kubernetes 1.{minor}"));
        }
    }

    fn added_by(&mut self, find: impl FnOnce(&mut Self)) -> &mut [Violation] {
        let earlier = self.list.len();
        find(self);
        &mut self.list[earlier..]
    }

    pub(super) fn errors_of(&self, rule: Rule) -> impl Iterator<Item = &FieldPath> {
        let errors = self.list.iter().filter(move |found| found.rule == rule && found.severity == Severity::Error);
        errors.map(|found| &found.path)
    }

    /// The API server decodes all of a resource, but drops or passes over some parts when it validates.
    pub(super) fn is_validated(&self, place: &Cursor<'_>) -> bool {
        !place.ancestors().any(|part| match part.schema.type_name() {
            // A claim template replaces the volume of its name. Image volumes are behind a feature gate.
            Some("Volume") => {
                part.text("name").is_some_and(|name| self.has_claim_template(name)) || !part["image"].is_null()
            }
            Some("LabelSelector") => {
                part.is_held_by("MetricIdentifier") || part.is_held_by("ClusterTrustBundleProjection")
            }
            // Such metadata is judged only once a controller makes a Job or a claim from it.
            Some("ObjectMeta") if part.is_held_by("JobTemplateSpec") => true,
            Some("ObjectMeta") if part.is_held_by("PersistentVolumeClaim") && !part.is_at(&["metadata"]) => {
                !(place.key() == Some("name") && place.is_held_by("ObjectMeta"))
            }
            _ => part.is_at(&["status"]),
        })
    }

    /// Several rows may be about one field. Of those that it breaks, the first of the gravest speaks for all.
    pub(super) fn into_list(mut self) -> Vec<Violation> {
        let overlaps = |violation: &Violation| matches!(violation.rule, Rule::Required | Rule::InvalidValue);
        let mut gravest = HashMap::new();
        for violation in self.list.iter().filter(|violation| overlaps(violation)) {
            let severity = gravest.entry(violation.path.clone()).or_insert(violation.severity);
            *severity = violation.severity.min(*severity);
        }
        self.list.retain(|violation| {
            let is_gravest = gravest.get(&violation.path) == Some(&violation.severity);
            !overlaps(violation) || (is_gravest && gravest.remove(&violation.path).is_some())
        });
        self.list
    }
}

/// Takes from `found` one violation for each of `earlier`: the one in the element of the same name if there is
/// one, else one in any element of the same list.
pub(super) fn subtract(found: Vec<Violation>, earlier: Vec<Violation>) -> Vec<Violation> {
    let (found, earlier) = cancel_pairs(found, earlier, |segment| !matches!(segment, Segment::Index(_)));
    cancel_pairs(found, earlier, |segment| matches!(segment, Segment::Key(_))).0
}

/// What is left of each side once violations that agree in the significant parts of their paths are paired off.
fn cancel_pairs(
    mut found: Vec<Violation>,
    earlier: Vec<Violation>,
    is_significant: fn(&Segment) -> bool,
) -> (Vec<Violation>, Vec<Violation>) {
    let identity = |violation: &Violation| {
        let path: Vec<Segment> = violation.path.0.iter().filter(|segment| is_significant(segment)).cloned().collect();
        (violation.rule, path, violation.message.text.clone())
    };
    let mut unpaired = HashMap::<_, Vec<Violation>>::new();
    earlier.into_iter().for_each(|violation| unpaired.entry(identity(&violation)).or_default().push(violation));
    found.retain(|violation| unpaired.get_mut(&identity(violation)).and_then(Vec::pop).is_none());
    (found, unpaired.into_values().flatten().collect())
}
