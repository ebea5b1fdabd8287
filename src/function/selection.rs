//! Finding an entry's resources, and refusing when they are not the ones its author expected.

use std::collections::HashMap;

use super::Run;
use crate::diagnostics::{Finding, Help, Rule, Severity, counted, listed};
use crate::krm::{Document, Identity, Resource, ResourceId, Target, Wanted};

/// How many resources an entry should find.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expectation {
    pub(crate) no_match: NoMatch,
    pub(crate) exactly: Option<usize>,
}

/// What it means if an entry finds no resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoMatch {
    Refuse,
    Allow,
    /// The entry only deletes, so this is what its second run looks like.
    AlreadyDeleted,
}

impl Expectation {
    /// From the options `allowNoTargetMatch` and `expectMatches`.
    pub(crate) fn new(allow_no_target_match: Option<bool>, exactly: Option<usize>) -> Self {
        let allows_none = allow_no_target_match == Some(true) || exactly == Some(0);
        Self { no_match: if allows_none { NoMatch::Allow } else { NoMatch::Refuse }, exactly }
    }
}

impl Run<'_> {
    /// The resources that a target selects. After a refusal there are none.
    pub(crate) fn select(&mut self, target: &Target, expectation: Expectation, entry: &Document) -> Vec<ResourceId> {
        let found = self.resources.select(target);
        let wanted = Wanted::Target(target);
        let written = entry.get("target").unwrap_or_else(|| entry.clone());
        self.report.extend(self.misread_glob(target, &found).map(|finding| finding.at(written.location())));
        let refusal = if found.is_empty() {
            self.no_match(wanted, expectation, &written)
        } else {
            self.twins(&found).or_else(|| self.wrong_count(wanted, &found, expectation))
        };
        self.accept_unless(refusal, found, &written)
    }

    /// The one resource that a patch without a target names, and its twins. After a refusal there are none.
    pub(crate) fn identify(&mut self, named: &Identity, expectation: Expectation, patch: &Document) -> Vec<ResourceId> {
        let found = self.resources.identified_by(named);
        let wanted = Wanted::Patch(named);
        let parts = |id: &ResourceId| self.resources[*id].identity().parts();
        let are_one = found.array_windows().all(|[one, other]| !named.name.is_empty() && parts(one) == parts(other));
        let refusal = if found.is_empty() {
            self.no_match(wanted, expectation, patch)
        } else if let Some(refusal) = self.twins(&found) {
            Some(refusal)
        } else if are_one {
            self.report.extend(self.stray_patch_file(named, &found).map(|finding| finding.at(patch.location())));
            self.wrong_count(wanted, &found, expectation)
        } else {
            let lacking = if named.name.is_empty() { "a name" } else { "metadata.namespace" };
            let message = format!("{wanted} fits {}", self.names_of(&found));
            let refusal = Finding::error(Rule::AmbiguousTarget, message);
            Some(
                refusal
                    .help(format!("to patch one, give the patch {lacking}"))
                    .help("to patch all, give the entry a target"),
            )
        };
        self.accept_unless(refusal, found, patch)
    }

    fn accept_unless(&mut self, refusal: Option<Finding>, found: Vec<ResourceId>, by: &Document) -> Vec<ResourceId> {
        if let Some(refusal) = refusal {
            self.report.add(refusal.at(by.location()));
            return Vec::new();
        }
        let unopened = found.iter().map(|&id| &self.resources[id]).filter(|resource| !resource.is_opened());
        self.report.extend(unopened.filter_map(Resource::repeated_key));
        found
    }

    /// `shop-*` is a valid pattern, but one that matches `shop` and not `shop-api`.
    fn misread_glob(&self, target: &Target, found: &[ResourceId]) -> Option<Finding> {
        let glob = target.as_glob()?;
        let missed = self.resources.select(&glob.target).into_iter().find(|id| found.binary_search(id).is_err());
        let spared = || found.iter().copied().find(|id| glob.target.excludes(&self.resources[*id]));
        let example = self.resources[missed.or_else(spared)?].identity();
        let message =
            format!("{} is a regular expression, not a shell glob, and does not match {example}", glob.written);
        Some(Finding::new(Severity::WrongResult, Rule::ShellGlob, message).help(format!("write {}", glob.pattern)))
    }

    fn no_match(&mut self, wanted: Wanted<'_>, expectation: Expectation, by: &Document) -> Option<Finding> {
        let message = || format!("{wanted} matches no resource");
        match expectation.no_match {
            NoMatch::Allow => None,
            NoMatch::AlreadyDeleted => {
                self.doubt_missed_delete(wanted, by);
                Some(Finding::new(Severity::Info, Rule::NoMatch, message() + ", so there is nothing to delete"))
            }
            NoMatch::Refuse => {
                let expected = expectation.exactly.map(|count| format!(", but expectMatches is {count}"));
                let mut refusal = Finding::error(Rule::NoMatch, message() + &expected.unwrap_or_default());
                let nearest = self.resources.nearest(wanted);
                if let Some(nearest) = &nearest {
                    refusal = nearest.described(self.resources, refusal);
                } else if self.resources.iter().next().is_none() {
                    refusal = refusal.note("there are no resources at all");
                }
                let is_typo = nearest.is_some_and(|nearest| nearest.misspelt_part().is_some());
                let allow = Help::option("if it may match nothing", "allowNoTargetMatch", "true");
                Some(if is_typo { refusal } else { refusal.help(allow) })
            }
        }
    }

    fn wrong_count(&self, wanted: Wanted<'_>, found: &[ResourceId], expectation: Expectation) -> Option<Finding> {
        let expected = expectation.exactly.filter(|expected| *expected != found.len())?;
        let count = counted(found.len(), "resource");
        let message = format!("{wanted} matches {count}, but expectMatches is {expected}");
        let refusal = Finding::error(Rule::MatchCount, message).note(format!("it matches {}", self.names_of(found)));
        Some(refusal.help(Help::option("if that is right", "expectMatches", found.len().to_string())))
    }

    /// Two files of a kpt package with one identity. Most often, one of them is a patch file.
    fn twins(&self, found: &[ResourceId]) -> Option<Finding> {
        let mut seen = HashMap::new();
        let resources = found.iter().map(|&id| &self.resources[id]).filter(|_| found.len() > 1);
        let mut in_package = resources.filter(|resource| resource.package_path().is_some() && !resource.is_helm_hook());
        let (first, second) = in_package.find_map(|it| Some((seen.insert(it.identity().key()?, it)?, it)))?;
        Some(twins_refusal(first, second))
    }

    fn names_of(&self, found: &[ResourceId]) -> String {
        listed(found.iter().map(|&id| self.resources[id].identity().to_string()))
    }
}

pub(crate) fn twins_refusal(first: &Resource, second: &Resource) -> Finding {
    let [first_file, second_file] = [first, second].map(|resource| {
        resource.package_path().map_or_else(|| resource.document().location().to_string(), str::to_owned)
    });
    let remedy = if first.package_path().is_some() { "list it in .krmignore" } else { "leave it out of the input" };
    Finding::error(Rule::AmbiguousTarget, format!("it is in both {first_file} and {second_file}"))
        .help(format!("if one is a patch file, {remedy}"))
        .about(first)
}
