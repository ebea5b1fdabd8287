//! Fields of a custom resource that exclude each other, by a config's `oneOf`, our table or the CRD.

use serde_json::{Map, Value};

use super::Schema;
use super::is_set;
use super::presence::Presence;

type Fields = Map<String, Value>;

/// A group that is given as a list of its members.
#[derive(Clone, Debug)]
pub(super) struct ListedGroup {
    /// Where the controller chooses among them, the one that wins comes first.
    pub(super) members: Vec<String>,
    pub(super) enforcement: OneOfEnforcement,
}

/// What happens when two members are set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OneOfEnforcement {
    Refused,
    /// The API server accepts them, and the controller ignores one or stops.
    Accepted,
    /// The first wins, and the others do no harm. The very first pins what they name, so it is meant to stand with them.
    Ranked,
}

/// Fields of a custom resource of which only one may be set, such as a HelmRelease's `chart` and `chartRef`.
pub(crate) struct CustomOneOf<'a>(Source<'a>);

enum Source<'a> {
    Listed(&'a ListedGroup),
    /// `maxProperties: 1`
    SingleField,
    Rule(Presence<'a>),
}

impl<'a> Schema<'a> {
    /// The groups of the map here, other than those of its built-in type.
    pub(crate) fn groups(self) -> Vec<CustomOneOf<'a>> {
        let listed = self.declared.into_iter().flat_map(|declared| &declared.groups);
        let mut sources: Vec<Source<'a>> = listed.map(Source::Listed).collect();
        if let Some(custom) = self.custom {
            sources.extend(custom.keyword("maxProperties").filter(|most| **most == 1).map(|_| Source::SingleField));
            sources.extend(Presence::rules_of(custom).into_iter().map(Source::Rule));
        }
        sources.into_iter().map(CustomOneOf).collect()
    }
}

impl CustomOneOf<'_> {
    /// Whether the API server refuses rivals, or the config's author says that it would.
    pub(crate) fn is_enforced(&self) -> bool {
        !matches!(self.0, Source::Listed(listed) if listed.enforcement != OneOfEnforcement::Refused)
    }

    /// The fields of the group. `None` if every field of the map is one.
    pub(crate) fn members(&self) -> Option<Vec<&str>> {
        match &self.0 {
            Source::Listed(listed) => Some(listed.members.iter().map(String::as_str).collect()),
            Source::SingleField => None,
            Source::Rule(rule) => Some(rule.fields().to_vec()),
        }
    }

    /// The members that `map` sets, in its order.
    pub(crate) fn set_members<'m>(&self, map: &'m Fields) -> Vec<&'m str> {
        let counts = |key: &str, value: &Value| match &self.0 {
            Source::Listed(listed) => is_set(value) && listed.members.iter().any(|member| member == key),
            // A schema asks only whether a field is there, and the API server drops a null.
            Source::SingleField => !value.is_null(),
            Source::Rule(rule) => !value.is_null() && rule.fields().contains(&key),
        };
        map.iter().filter(|(key, value)| counts(key, value)).map(|(key, _)| key.as_str()).collect()
    }

    /// Those of the `set` members that do not go together. There are none, or at least two.
    pub(crate) fn rivals<'m>(&self, set: &[&'m str]) -> Vec<&'m str> {
        match &self.0 {
            _ if set.len() < 2 => Vec::new(),
            Source::Listed(ListedGroup { members, enforcement: OneOfEnforcement::Ranked })
                if set.contains(&&*members[0]) =>
            {
                Vec::new()
            }
            Source::Listed(_) | Source::SingleField => set.to_vec(),
            Source::Rule(rule) => rule.rivals(set),
        }
    }

    /// Those of the `others` that must go for the `chosen` members to take effect.
    pub(crate) fn ruled_out<'m>(&self, chosen: &[&'m str], others: &[&'m str]) -> Vec<&'m str> {
        match &self.0 {
            _ if chosen.is_empty() || others.is_empty() => Vec::new(),
            Source::Listed(ListedGroup { members, enforcement: OneOfEnforcement::Ranked }) => {
                let winners: Vec<&str> =
                    members.iter().map(String::as_str).take_while(|it| !chosen.contains(it)).collect();
                others.iter().copied().filter(|other| winners.contains(other)).collect()
            }
            Source::Listed(_) | Source::SingleField => others.to_vec(),
            Source::Rule(rule) => rule.ruled_out(chosen, others),
        }
    }
}
