//! `duplicate-env` and `env-order`.

use std::collections::{HashMap, HashSet};
use std::iter;

use super::cursor::Cursor;
use super::violations::Violations;
use crate::diagnostics::Rule;

pub(super) fn check_repeats(env: &Cursor<'_>, violations: &mut Violations<'_>) {
    let mut seen = HashSet::new();
    for variable in env.elements() {
        if let Some(name) = variable.text("name").filter(|name| !seen.insert(*name)) {
            let fault = format!("the variable name {name:?} is used more than once");
            violations.add(Rule::DuplicateEnv, &variable, fault, "the last one wins, so remove the others");
        }
    }
}

/// The kubelet expands `$(VAR)` from earlier variables only, and otherwise leaves it as text.
pub(super) fn check_order(env: &Cursor<'_>, violations: &mut Violations<'_>) {
    let mut first_positions = None;
    for (position, variable) in env.elements().enumerate() {
        let mut used: Vec<&str> = references(variable.text("value").unwrap_or_default()).collect();
        used.sort_unstable();
        used.dedup();
        for name in used {
            let first_positions = first_positions.get_or_insert_with(|| first_positions_in(env));
            if first_positions.get(name).is_some_and(|defined| *defined > position) {
                let fault = format!("the value refers to {name:?} before its definition, so it is not expanded");
                violations.add(Rule::EnvOrder, &variable, fault, "move the definition above this variable");
            }
        }
    }
}

fn first_positions_in<'a>(env: &'a Cursor<'a>) -> HashMap<&'a str, usize> {
    let mut positions = HashMap::new();
    for (position, variable) in env.elements().enumerate() {
        // `X: $(X)` is the mark of kustomize's `vars`, which fill X in wherever it stands.
        let is_own_value = |name: &&str| variable["value"] == format!("$({name})");
        if let Some(name) = variable.text("name").filter(|name| !is_own_value(name)) {
            positions.entry(name).or_insert(position);
        }
    }
    positions
}

/// The names in `$(NAME)`. `$$` is a dollar sign.
fn references(mut rest: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        loop {
            (_, rest) = rest.split_once('$')?;
            if let Some(reference) = rest.strip_prefix('(') {
                let name;
                (name, rest) = reference.split_once(')')?;
                return Some(name);
            }
            rest = rest.strip_prefix('$').unwrap_or(rest);
        }
    })
}
