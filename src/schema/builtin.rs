//! How to search the generated table of built-in types.

use std::str::FromStr;

use super::generated::{KINDS, RELEASES, STRUCTS};
use super::shape::{KindVersion, Scope, Shape, Struct};
use super::{Change, Releases};
use crate::diagnostics::Message;
use crate::value::Version;

/// Every release that the table knows.
impl Default for Releases {
    fn default() -> Self {
        RELEASES
    }
}

/// One release that the table knows, such as `1.35` or `v1.35.2-eks-1`.
impl FromStr for Releases {
    type Err = Message;

    fn from_str(text: &str) -> Result<Self, Message> {
        let version = Version::parse(text).filter(|version| version.major == 1);
        let minor = version.and_then(|version| u8::try_from(version.minor).ok());
        minor.map(|minor| Self(minor, minor)).filter(|release| release.overlap(RELEASES)).ok_or_else(|| {
            let hint = format!("choose among {RELEASES}, or name your cluster's /openapi/v2 document as a schema");
            Message::new(format!("there is no table of types for Kubernetes {text}"), hint)
        })
    }
}

impl Shape {
    pub(super) fn of_definition(name: &str) -> Option<Self> {
        let index = STRUCTS.binary_search_by_key(&name, |definition| definition.name).ok()?;
        u16::try_from(index).ok().map(Self::Object)
    }

    pub(super) fn as_struct(self) -> Option<&'static Struct> {
        match self {
            Self::Object(index) => STRUCTS.get(usize::from(index)),
            _ => None,
        }
    }
}

impl Struct {
    pub(super) fn field(&self, name: &str) -> Option<(&'static str, Shape)> {
        // Quicker than a binary search, as most names differ in length.
        self.fields.iter().find(|(field, _)| *field == name).copied()
    }

    /// Why `releases` lack a field that another release has.
    pub(super) fn change_of(&self, field: &str, releases: Releases) -> Option<Change> {
        let (_, having) = self.limited.iter().find(|(name, _)| *name == field)?;
        (!having.overlap(releases)).then(|| having.change_from(releases))
    }

    pub(super) fn short_name(&self) -> &'static str {
        let start = self.name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1);
        self.name.get(start..).unwrap_or_default()
    }
}

/// Every version of a built-in kind.
pub(super) fn versions(group: &str, kind: &str) -> &'static [KindVersion] {
    let start = KINDS.partition_point(|known| (known.kind, known.group) < (kind, group));
    let count = KINDS[start..].iter().take_while(|known| (known.kind, known.group) == (kind, group)).count();
    &KINDS[start..start + count]
}

/// Every version of every built-in kind.
pub(crate) fn builtin_kinds() -> impl Iterator<Item = &'static KindVersion> {
    KINDS.iter()
}

pub(crate) fn is_builtin(group: &str, kind: &str) -> bool {
    !versions(group, kind).is_empty()
}

pub(crate) fn is_cluster_scoped(group: &str, kind: &str) -> bool {
    versions(group, kind).first().is_some_and(|known| known.scope == Scope::Cluster)
}
