//! The faults of one finished build, each held to the patch or the file that caused it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::blame::Inquiry;
use super::entry::{Home, Patch};
use super::mend::Mend;
use super::merge::MergeFault;
use super::steps::{Lineage, Step};
use super::symptom::Symptom;
use super::values::{are_alike, at, parent_of};
use super::{blame, merge, origin};
use crate::diagnostics::{Finding, Location, ResourceRef, Rule, Severity};
use crate::krm::{Document, Identity, Resource, Resources};
use crate::kustomize::Disk;
use crate::value::{FieldPath, Segment};

#[derive(Clone)]
pub(super) struct Fault {
    pub(super) finding: Finding,
    /// The resource of the finished build that has it.
    pub(super) built: Identity,
    pub(super) fix: Option<Fix>,
}

/// A mend, and the patch that it is for.
#[derive(Clone)]
pub(super) struct Fix {
    pub(super) home: Home,
    pub(super) document: Document,
    pub(super) mend: Mend,
}

pub(super) struct Judge<'a> {
    /// The folder that was built.
    pub(super) top: &'a Path,
    /// Where a fault stands that has no file of its own.
    pub(super) fallback: &'a Location,
    pub(super) steps: &'a [Step<'a>],
    /// The resources at the last capture point, which still know where they came from.
    pub(super) captured: &'a Resources,
    pub(super) disk: &'a dyn Disk,
}

/// A resource of the finished build.
struct Subject<'a> {
    resource: &'a Resource,
    lineage: Option<Lineage>,
    steps: Vec<&'a Step<'a>>,
}

impl Judge<'_> {
    /// `built` is what kustomize gives without capture points.
    pub(super) fn faults(&self, built: &mut Resources) -> Result<Vec<Fault>, Finding> {
        let mut checked: HashMap<Option<ResourceRef>, Vec<Finding>> = HashMap::new();
        for finding in blame::check(built) {
            checked.entry(finding.resource.clone()).or_default().push(finding);
        }
        let by_identity: HashMap<_, _> = self.captured.iter().map(|(_, it)| (it.identity(), it)).collect();

        let mut faults = Vec::new();
        for (_, resource) in built.iter() {
            let identity = resource.identity();
            let unhashed =
                identity.name.rsplit_once('-').map(|(name, _)| Identity { name: name.into(), ..identity.clone() });
            let captured = by_identity.get(identity).or_else(|| by_identity.get(unhashed.as_ref()?));
            let subject = self.subject(resource, captured.copied());

            let of_merge = self.merge_faults(&subject)?;
            let findings = checked.remove(&Some(resource.into())).unwrap_or_default();
            let definition = if findings.is_empty() { None } else { definition_of(identity, built) };
            let is_news = |finding: &&Finding| !is_explained(finding, &findings, &of_merge);
            for finding in findings.iter().filter(is_news) {
                faults.push(self.check_fault(&subject, &Inquiry { finding, definition: definition.as_ref() }));
            }
            faults.extend(of_merge.into_iter().filter(|fault| !resource.skips(fault.finding.rule)));
        }
        let of_no_resource = checked.into_values().flatten().map(|finding| finding.at(self.fallback.clone()));
        faults.extend(of_no_resource.map(|finding| Fault { finding, built: Identity::default(), fix: None }));
        Ok(faults)
    }

    fn subject<'a>(&'a self, resource: &'a Resource, captured: Option<&Resource>) -> Subject<'a> {
        let Some(captured) = captured else { return Subject { resource, lineage: None, steps: Vec::new() } };
        let lineage = Lineage::of(captured);
        let steps = self.steps.iter().filter(|step| step.lineage.leads_to(&lineage) && step.layer.has_passed(captured));
        Subject { resource, steps: steps.collect(), lineage: Some(lineage) }
    }

    fn check_fault(&self, subject: &Subject<'_>, inquiry: &Inquiry<'_>) -> Fault {
        let (finding, built) = (inquiry.finding.clone(), subject.resource.identity().clone());
        let Some(culprit) = inquiry.culprit(&subject.steps) else {
            return Fault { finding: self.in_own_file(finding, subject), built, fix: None };
        };
        let (hint, mend) = culprit.remedy(&finding);
        let finding = hint.into_iter().fold(finding, Finding::help);
        let fix = mend.and_then(|mend| fix_of(culprit.patch, mend));
        Fault { finding: finding.at(culprit.location).about(&culprit.step.identity), built, fix }
    }

    fn in_own_file(&self, finding: Finding, subject: &Subject<'_>) -> Finding {
        let own = subject.lineage.as_ref().and_then(|it| origin::locate(it, &finding.path, self.top, self.disk));
        finding.at(own.unwrap_or_else(|| self.fallback.clone())).about(subject.resource)
    }

    /// Those that no higher layer mended.
    fn merge_faults(&self, subject: &Subject<'_>) -> Result<Vec<Fault>, Finding> {
        let mut faults = Vec::new();
        if subject.steps.is_empty() {
            return Ok(faults);
        }
        let (value, built) = (subject.resource.value()?, subject.resource.identity());
        for step in &subject.steps {
            for (patch, fault) in faults_of(step).into_iter().filter(|(_, fault)| fault.symptom.shows_in(&value)) {
                let location = patch.document.location_of(&fault.finding.path);
                let finding = match fault.is_the_bases {
                    true => self.in_own_file(fault.finding, subject),
                    false => fault.finding.at(location).about(&step.identity),
                };
                faults.push(Fault { finding, built: built.clone(), fix: fault.mend.and_then(|it| fix_of(patch, it)) });
            }
            let advice = step.remarks.iter().filter_map(|remark| advice_from(remark, step, &value));
            faults.extend(advice.map(|finding| Fault { finding, built: built.clone(), fix: None }));
        }
        Ok(faults)
    }
}

/// Of patches that met in one step, only a list that one of them has to itself shows what that one did.
fn faults_of<'a>(step: &Step<'a>) -> Vec<(Patch<'a>, MergeFault)> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for (index, patch) in step.patches.iter().enumerate().filter(|(_, patch)| !patch.is_json()) {
        let others = || step.patches.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, other)| other);
        let is_shared = |path: &FieldPath| others().any(|other| other.is_json() || other.spells(path) == path.0.len());
        for fault in merge::faults_of(step, &patch.value()) {
            let path = &fault.finding.path;
            let list = if at(&step.after, path).is_array() { path.clone() } else { parent_of(path) };
            if !is_shared(&list) && seen.insert(fault.finding.clone()) {
                found.push((*patch, fault));
            }
        }
    }
    found
}

/// What our engine advises of a patch, if it holds for what kustomize made and for the finished build.
fn advice_from(remark: &Finding, step: &Step<'_>, built: &Value) -> Option<Finding> {
    let made = at(&step.after, &remark.path);
    let agree = step.meant.as_ref().is_some_and(|meant| are_alike(at(meant, &remark.path), made));
    let is_left = || Symptom::Fields(vec![(remark.path.clone(), made.clone())]).shows_in(built);
    match remark.rule {
        _ if remark.severity != Severity::Advice => None,
        Rule::NearMiss if made.is_null() || !at(built, &remark.path).is_null() => Some(remark.clone()),
        // Its own hint is for a Patch config, and kustomize would leak the directives that it names.
        Rule::ListReplaced if agree && is_left() => {
            Some(remark.clone().help("restate all that should stay, or edit the list with a JSON Patch"))
        }
        _ => None,
    }
}

/// Whether a finding of Check's only follows from another fault.
fn is_explained(finding: &Finding, findings: &[Finding], of_merge: &[Fault]) -> bool {
    let is_moved = |fault: &Fault| fault.finding.rule == Rule::Reordered && fault.finding.path == finding.path;
    // An element that is only a directive lacks all that an element needs.
    let is_its_directive = |leak: &Finding| {
        let element = parent_of(&leak.path);
        let is_nameless = matches!(element.0.last(), Some(Segment::Index(_)));
        let spoilt = if is_nameless { &element } else { &leak.path };
        leak.rule == Rule::LeakedDirective && finding.path.0.starts_with(&spoilt.0)
    };
    match finding.rule {
        Rule::EnvOrder => of_merge.iter().any(is_moved),
        Rule::LeakedDirective => false,
        _ => findings.iter().any(is_its_directive),
    }
}

/// Any change to a file that SOPS encrypted breaks its checksum.
fn fix_of(patch: Patch<'_>, mend: Mend) -> Option<Fix> {
    let fix = Fix { home: patch.entry.home.clone(), document: patch.document.clone(), mend };
    patch.document.get("sops").is_none().then_some(fix)
}

fn definition_of(identity: &Identity, built: &Resources) -> Option<Value> {
    let mut all = built.of_kind("CustomResourceDefinition").into_iter().map(|id| built[id].document());
    let defines_it = |crd: &&Document| {
        crd.text(&["spec", "group"]) == Some(identity.group())
            && crd.text(&["spec", "names", "kind"]) == Some(&identity.kind)
    };
    all.find(defines_it)?.value().ok()
}
