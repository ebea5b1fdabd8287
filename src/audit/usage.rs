//! The rules `no-match` and `no-effect`. An entry gets either only if it is dead in every build that uses it.

use std::collections::{HashMap, HashSet};

use crate::diagnostics::{Finding, Location, Message, Rule, Severity, nearest};
use crate::krm::{Resources, Target};
use crate::kustomize::capture::StockEntry;
use crate::yaml::NodeId;

/// What an entry did at one point of one build.
#[derive(Clone)]
pub(super) struct PatchUsage {
    /// Tells the entry from others, also on the same line.
    entry: (Location, NodeId),
    /// `None` if the entry had an effect, or may have had one.
    finding: Option<Finding>,
}

impl PatchUsage {
    fn new(entry: &StockEntry, finding: Option<Finding>) -> Self {
        let location = entry.written.location();
        let finding = finding.map(|finding| finding.at(location.clone()));
        Self { entry: (location, entry.written.node().id()), finding }
    }

    pub(super) fn needed(entry: &StockEntry) -> Self {
        Self::new(entry, None)
    }

    pub(super) fn without_effect(entry: &StockEntry) -> Self {
        let finding = Finding::new(Severity::Advice, Rule::NoEffect, "the patch changes nothing in any build")
            .help("remove the entry, unless it is there to pin what the base says today");
        Self::new(entry, Some(finding))
    }

    pub(super) fn unmatched(entry: &StockEntry, target: &Target, resources: &Resources) -> Self {
        let message = format!("the target {target} matches no resource in any build");
        let message = Message::from(message)
            .help(correction(target, resources))
            .help("if the resource is gone, remove the entry");
        let finding = Finding::new(Severity::Warning, Rule::NoMatch, message);
        Self::new(entry, Some(finding))
    }
}

fn correction(target: &Target, resources: &Resources) -> String {
    let wanted = target.as_identity();
    if wanted.name.contains('*') && !wanted.name.contains(".*") {
        return "a name is a regular expression, so write `.*` for `*`".to_owned();
    }
    let all: Vec<_> = resources.iter().map(|(_, resource)| resource.identity()).collect();
    let kind = nearest(&wanted.kind, all.iter().map(|has| has.kind.as_str()));
    let of_kind: Vec<_> =
        all.into_iter().filter(|has| wanted.kind.is_empty() || Some(has.kind.as_str()) == kind).collect();
    let name = nearest(&wanted.name, of_kind.iter().map(|has| has.name.as_str()));
    match of_kind.iter().find(|has| name.is_none_or(|name| has.name == name)) {
        Some(near) => format!("correct the target: the nearest resource is {} {near}", near.api_version),
        None => "correct the target".to_owned(),
    }
}

/// Each entry gets its mildest verdict: none if any build needs it, else `no-effect` if it matches in any.
pub(super) fn findings<'a>(usages: impl Iterator<Item = &'a PatchUsage>) -> Vec<Finding> {
    let mut verdicts: HashMap<_, Option<&Finding>> = HashMap::new();
    for PatchUsage { entry, finding } in usages {
        let verdict = verdicts.entry(entry).or_insert(finding.as_ref());
        let is_milder = finding.as_ref().is_none_or(|finding| finding.rule == Rule::NoEffect);
        if verdict.is_some() && is_milder {
            *verdict = finding.as_ref();
        }
    }
    verdicts.into_values().flatten().cloned().collect()
}

pub(super) fn entry_count<'a>(usages: impl Iterator<Item = &'a PatchUsage>) -> usize {
    usages.map(|usage| &usage.entry).collect::<HashSet<_>>().len()
}
