//! What a config, or our table of well-known kinds, says of places in one kind.

use std::collections::BTreeMap;

use super::groups::{ListedGroup, OneOfEnforcement};

#[derive(Clone, Debug, Default)]
pub(crate) struct Declared {
    /// The merge keys of the list here.
    pub(super) keys: Vec<String>,
    /// The list here holds a program's flags, as `name` and `value`.
    pub(super) holds_arguments: bool,
    /// The fields of the map here that exclude each other.
    pub(super) groups: Vec<ListedGroup>,
    below: BTreeMap<String, Declared>,
}

impl Declared {
    const EACH: &str = "*";

    pub(crate) fn declare_keys(&mut self, path: &[String], keys: &[String]) {
        self.at(path).keys = keys.to_vec();
    }

    pub(crate) fn declare_one_of(&mut self, path: &[String], fields: &[String]) {
        self.at(path).groups.push(ListedGroup { members: fields.to_vec(), enforcement: OneOfEnforcement::Refused });
    }

    pub(super) fn at(&mut self, path: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        path.into_iter().fold(self, |node, step| node.below.entry(step.as_ref().to_owned()).or_default())
    }

    /// What is declared of the field, else of every field.
    pub(super) fn field(&self, key: &str) -> Option<&Self> {
        self.below.get(key).or_else(|| self.element())
    }

    pub(super) fn element(&self) -> Option<&Self> {
        self.below.get(Self::EACH)
    }
}
