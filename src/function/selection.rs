//! Finding an entry's resources, and refusing when they are not the ones its author expected.

use std::collections::HashMap;

use super::Run;
use crate::diagnostics::{Finding, Rule, Severity};
use crate::krm::{Document, Identity, Resource, ResourceId, Target};

/// How many resources an entry should find.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expectation {
    pub(crate) no_match: NoMatch,
    pub(crate) exactly: Option<usize>,
}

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
        let written = entry.get("target").unwrap_or_else(|| entry.clone());
        self.report.extend(self.misread_glob(target, &found).map(|warning| warning.at(written.location())));
        let refusal = if found.is_empty() {
            self.no_match(&format!("the target {target}"), &target.as_identity(), expectation)
        } else {
            self.twins(&found).or_else(|| self.wrong_count(&format!("the target {target}"), &found, expectation))
        };
        self.unless(refusal, found, &written)
    }

    /// `shop-*` is a valid pattern, but one that matches `shop` and not `shop-api`.
    fn misread_glob(&self, target: &Target, found: &[ResourceId]) -> Option<Finding> {
        let glob = target.as_glob()?;
        let missed = self.resources.select(&glob.target).into_iter().find(|id| found.binary_search(id).is_err());
        let spared = || found.iter().copied().find(|id| glob.target.excludes(&self.resources[*id]));
        let example = self.resources[missed.or_else(spared)?].identity();
        let message =
            format!("{} is a regular expression, not a shell glob, and does not match {example}", glob.written);
        Some(Finding::new(Severity::Warning, Rule::ShellGlob, message).help(format!("write {}", glob.pattern)))
    }

    /// The one resource that a patch without a target names, and its twins.
    pub(crate) fn identify(
        &mut self,
        wanted: &Identity,
        expectation: Expectation,
        patch: &Document,
    ) -> Vec<ResourceId> {
        let found = self.resources.identified_by(wanted);
        let subject = || format!("the patch for {} {wanted}", wanted.api_version);
        let parts = |id: &ResourceId| self.resources[*id].identity().parts();
        let are_one = found.array_windows().all(|[one, other]| !wanted.name.is_empty() && parts(one) == parts(other));
        let refusal = if found.is_empty() {
            self.no_match(&subject(), wanted, expectation)
        } else if let Some(refusal) = self.twins(&found) {
            Some(refusal)
        } else if are_one {
            expectation.exactly.and_then(|_| self.wrong_count(&subject(), &found, expectation))
        } else {
            let message = format!("{} fits {}", subject(), self.list(&found));
            let lack = if wanted.name.is_empty() { "a name" } else { "metadata.namespace" };
            Some(
                Finding::error(Rule::AmbiguousTarget, message)
                    .help(format!("give it {lack}, or give the entry a target")),
            )
        };
        self.unless(refusal, found, patch)
    }

    fn unless(&mut self, refusal: Option<Finding>, found: Vec<ResourceId>, by: &Document) -> Vec<ResourceId> {
        let Some(refusal) = refusal else {
            let unopened = found.iter().map(|&id| &self.resources[id]).filter(|resource| !resource.is_opened());
            self.report.extend(unopened.filter_map(Resource::repeated_key));
            return found;
        };
        self.report.add(refusal.at(by.location()));
        Vec::new()
    }

    fn no_match(&mut self, subject: &str, wanted: &Identity, expectation: Expectation) -> Option<Finding> {
        match expectation.no_match {
            NoMatch::Allow => None,
            NoMatch::AlreadyDeleted => Some(Finding::new(
                Severity::Info,
                Rule::NoMatch,
                format!("{subject} matches no resource, so there is nothing to delete"),
            )),
            NoMatch::Refuse => {
                let expected =
                    expectation.exactly.map(|count| format!(", but expectMatches is {count}")).unwrap_or_default();
                let nearest = self.nearest(wanted);
                let advice = "correct it, or set options.allowNoTargetMatch";
                Some(
                    Finding::error(Rule::NoMatch, format!("{subject} matches no resource{expected}"))
                        .help(format!("{nearest}{advice}")),
                )
            }
        }
    }

    /// The start of a hint.
    fn nearest(&mut self, wanted: &Identity) -> String {
        let Some(nearest) = self.resources.nearest(wanted) else { return String::new() };
        let names: Vec<String> = nearest.iter().map(|has| format!("{} {has}", has.api_version)).collect();
        if names.is_empty() { "there are none at all; ".to_owned() } else { format!("nearest: {}; ", names.join(", ")) }
    }

    fn wrong_count(&self, subject: &str, found: &[ResourceId], expectation: Expectation) -> Option<Finding> {
        let expected = expectation.exactly.filter(|expected| *expected != found.len())?;
        let (count, list) = (found.len(), self.list(found));
        Some(
            Finding::error(
                Rule::MatchCount,
                format!("{subject} matches {count} resource(s), but expectMatches is {expected}: {list}"),
            )
            .help("correct the one or the other"),
        )
    }

    /// Two files of a kpt package with one identity: most often, one is a patch file.
    fn twins(&self, found: &[ResourceId]) -> Option<Finding> {
        let mut seen = HashMap::new();
        let resources = found.iter().map(|&id| &self.resources[id]).filter(|_| found.len() > 1);
        let mut in_package = resources.filter(|resource| resource.package_path().is_some() && !resource.is_helm_hook());
        let (first, second) = in_package.find_map(|it| Some((seen.insert(it.identity().key()?, it)?, it)))?;
        Some(twins_refusal(first, second))
    }

    fn list(&self, found: &[ResourceId]) -> String {
        const SHOWN: usize = 5;
        let mut names: Vec<String> =
            found.iter().take(SHOWN).map(|&id| self.resources[id].identity().to_string()).collect();
        if found.len() > SHOWN {
            names.push(format!("and {} more", found.len() - SHOWN));
        }
        names.join(", ")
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
