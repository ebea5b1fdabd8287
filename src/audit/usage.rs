//! The rules `no-match` and `no-effect`. An entry gets either only if it is dead in every build that uses it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::diagnostics::{Finding, Location, Rule, Severity, nearest};
use crate::krm::{Document, Resources, Target};
use crate::yaml::NodeId;

const TOO_EARLY: &str =
    "it fits the finished build, but the patch runs before that resource is added, renamed or labelled";

/// What an entry of a kustomization or a config did at one point of one build.
#[derive(Clone)]
pub(super) struct PatchUsage {
    /// Tells the entry from others, also on the same line.
    entry: (Location, NodeId),
    /// `None` if the entry had an effect, or may have had one.
    finding: Option<Finding>,
    /// The real path of the Component's file, or the Flux or Argo CD object's, that lists the entry. An entry of any
    /// other layer does the same in every build.
    pub(super) shared_list: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub(super) enum Effect<'a> {
    Some,
    /// The entry matches, and changes nothing.
    None,
    /// The entry's target matches none of these resources, and one of the finished build.
    TooEarly(&'a Target, &'a Resources),
    /// The entry matches none of these resources. Without a target, its patch names the resource.
    NoMatch(Option<&'a Target>, &'a Resources),
}

impl PatchUsage {
    pub(super) fn new(entry: &Document, shared_list: Option<PathBuf>, effect: Effect<'_>) -> Self {
        let finding = match effect {
            Effect::Some => None,
            Effect::None => Some(no_effect()),
            Effect::TooEarly(target, resources) => Some(no_match(Some(target), resources).note(TOO_EARLY)),
            Effect::NoMatch(target, resources) => Some(no_match(target, resources)),
        };
        Self {
            entry: (entry.location(), entry.node().id()),
            finding: finding.map(|finding| finding.at(entry.location())),
            shared_list,
        }
    }
}

fn no_effect() -> Finding {
    Finding::new(Severity::Advice, Rule::NoEffect, "the patch changes nothing in any build")
        .help("remove the entry, unless it is there to pin what the base says today")
}

fn no_match(target: Option<&Target>, resources: &Resources) -> Finding {
    let (subject, help) = match target {
        Some(target) => (format!("the target {target}"), correction(target, resources)),
        None => ("the patch".to_owned(), "correct its kind, name or namespace".to_owned()),
    };
    let warning = Finding::new(Severity::Warning, Rule::NoMatch, format!("{subject} matches no resource in any build"));
    warning.help(help).help("if the resource is gone, remove the entry")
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

/// The entries that are dead in all these builds, each with its mildest verdict: `no-effect` if it matches in any.
pub(super) fn dead_entries<'a>(usages: impl Iterator<Item = &'a PatchUsage>) -> Vec<(&'a PatchUsage, &'a Finding)> {
    let mut verdicts: HashMap<_, &PatchUsage> = HashMap::new();
    for usage in usages {
        let verdict = verdicts.entry(&usage.entry).or_insert(usage);
        let is_milder = usage.finding.as_ref().is_none_or(|finding| finding.rule == Rule::NoEffect);
        if verdict.finding.is_some() && is_milder {
            *verdict = usage;
        }
    }
    verdicts.into_values().filter_map(|usage| Some((usage, usage.finding.as_ref()?))).collect()
}

pub(super) fn entry_count<'a>(usages: impl Iterator<Item = &'a PatchUsage>) -> usize {
    usages.map(|usage| &usage.entry).collect::<HashSet<_>>().len()
}
