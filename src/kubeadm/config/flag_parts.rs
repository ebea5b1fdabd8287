//! The parts of a flag's values that can be lost one by one: the items of a list, or the values of a repeated flag.

use std::collections::HashSet;

use crate::flags::{FlagKind, Program};

/// How one flag's values divide: `--feature-gates=A=true,B=false` has the parts `A=true` and `B=false`.
#[derive(Clone, Copy)]
pub(crate) struct FlagParts(Option<FlagKind>);

impl FlagParts {
    pub(crate) fn of_flag(program: Program, name: &str) -> Self {
        Self(program.flag_kind(name))
    }

    /// Whether the flag is known to hold several things at once.
    pub(crate) fn accumulate(self) -> bool {
        self.0.is_some_and(|kind| kind.has_items() || kind == FlagKind::Repeatable)
    }

    pub(crate) fn split(self, value: &str) -> impl Iterator<Item = &str> {
        let has_items = self.0.is_some_and(FlagKind::has_items);
        value.split(move |character| has_items && character == ',').map(str::trim).filter(|part| !part.is_empty())
    }

    /// The parts of `values` that `others` lack. Another value for the same key, or its negation, counts as there.
    pub(crate) fn missing<'a, 'b>(
        self,
        values: impl Iterator<Item = &'a str>,
        others: impl Iterator<Item = &'b str>,
    ) -> Vec<&'a str> {
        let there: HashSet<&str> = others.flat_map(|value| self.split(value)).map(|part| self.subject(part)).collect();
        values.flat_map(|value| self.split(value)).filter(|part| !there.contains(self.subject(part))).collect()
    }

    /// What a part is about: `A` for the items `A=true` and `-A`.
    fn subject(self, part: &str) -> &str {
        if !self.0.is_some_and(FlagKind::has_items) {
            return part;
        }
        part.split('=').next().unwrap_or(part).trim_start_matches('-')
    }
}
