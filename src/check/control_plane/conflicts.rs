//! `flag-conflict`. The real API server judges each row, by the cases in `tests/real/args/rules.rs`.

use std::collections::HashSet;

use super::{Fault, Invocation};
use crate::diagnostics::Rule;
use crate::flags::Program;
use crate::flags::Program::ApiServer;

enum Clash {
    /// The first flag rules out the second. A `*` ends a name that stands for all that begin so.
    Flags(&'static str, &'static str),
    /// No item may be in both comma lists.
    SharedItem(&'static str, &'static str),
    /// No item may be in the comma list twice.
    RepeatedItem(&'static str),
}

use Clash::{Flags, RepeatedItem, SharedItem};

const CONFLICTS: &[(Program, Clash)] = &[
    (ApiServer, Flags("authorization-config", "authorization-mode")),
    (ApiServer, Flags("authorization-config", "authorization-webhook-*")),
    (ApiServer, Flags("authentication-config", "oidc-*")),
    (ApiServer, Flags("admission-control", "enable-admission-plugins")),
    (ApiServer, Flags("admission-control", "disable-admission-plugins")),
    (ApiServer, Flags("service-account-signing-endpoint", "service-account-signing-key-file")),
    (ApiServer, SharedItem("enable-admission-plugins", "disable-admission-plugins")),
    (ApiServer, RepeatedItem("authorization-mode")),
];

pub(super) fn check(invocation: &Invocation) -> Vec<Fault> {
    let rows = CONFLICTS.iter().filter(|(program, _)| *program == invocation.program);
    rows.filter_map(|(_, clash)| clash.find(invocation)).collect()
}

impl Clash {
    fn find(&self, invocation: &Invocation) -> Option<Fault> {
        let (what, hint) = match *self {
            Flags(first, second) => {
                given(invocation, first)?;
                (format!("--{first} beside --{}", given(invocation, second)?), "remove one of the two".to_owned())
            }
            SharedItem(first, second) => {
                let in_first: HashSet<&str> = items(invocation, first).collect();
                let item = items(invocation, second).find(|item| in_first.contains(item))?;
                (
                    format!("{item} in both --{first} and --{second}"),
                    "take it out of one, as `removeItems` does".to_owned(),
                )
            }
            RepeatedItem(name) => {
                let mut seen = HashSet::new();
                let item = items(invocation, name).find(|item| !seen.insert(*item))?;
                (format!("{item} twice in --{name}"), "give it once, as `addItems` does".to_owned())
            }
        };
        Some(Fault::error(Rule::FlagConflict, format!("{} refuses {what}", invocation.program.name()), hint))
    }
}

/// The name of the first flag that fits the pattern and has a value.
fn given(invocation: &Invocation, pattern: &str) -> Option<String> {
    let fits = |name: &String| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
    let with_values = invocation.flags.iter().filter(|flag| flag.value.as_ref().is_some_and(|value| !value.is_empty()));
    with_values.map(|flag| invocation.program.canonical(&flag.name)).find(fits)
}

fn items<'a>(invocation: &'a Invocation, name: &'a str) -> impl Iterator<Item = &'a str> {
    invocation.values(name).flat_map(|list| list.split(',')).filter(|item| !item.is_empty())
}
