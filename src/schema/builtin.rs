//! The form of the generated table of built-in types, and how to search it.

use super::generated::{KINDS, STRUCTS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Any,
    Text,
    /// Base64 text, which the server also takes as a list of bytes.
    Bytes,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
    /// An index into `STRUCTS`.
    Object(u16),
    Map(&'static Shape),
    /// A list that a patch replaces whole.
    List(&'static Shape),
    /// A list of scalars that a patch adds to.
    Set(&'static Shape),
    /// A list whose elements merge by these keys. The first is the one that every element must have.
    Keyed(&'static Shape, &'static [&'static str]),
    /// A custom resource or a pod template in one, of which only `metadata` is known.
    Envelope,
}

pub(super) struct Struct {
    /// The OpenAPI definition's name. `STRUCTS` is sorted by it.
    pub(super) name: &'static str,
    /// Sorted by name.
    pub(super) fields: &'static [(&'static str, Shape)],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    Namespaced,
    Cluster,
}

/// `KINDS` is sorted by kind, group and version.
pub(super) struct Kind {
    pub(super) kind: &'static str,
    pub(super) group: &'static str,
    pub(super) version: &'static str,
    pub(super) scope: Scope,
    pub(super) root: u16,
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
        let index = self.fields.binary_search_by_key(&name, |(field, _)| field).ok()?;
        Some(self.fields[index])
    }

    pub(super) fn short_name(&self) -> &'static str {
        self.name.rsplit('.').next().unwrap_or(self.name)
    }
}

/// Every version of a built-in kind.
pub(super) fn versions(group: &str, kind: &str) -> &'static [Kind] {
    let start = KINDS.partition_point(|known| (known.kind, known.group) < (kind, group));
    let end = KINDS.partition_point(|known| (known.kind, known.group) <= (kind, group));
    &KINDS[start..end]
}

pub(crate) fn is_builtin(group: &str, kind: &str) -> bool {
    !versions(group, kind).is_empty()
}

pub(crate) fn is_cluster_scoped(group: &str, kind: &str) -> bool {
    versions(group, kind).first().is_some_and(|known| known.scope == Scope::Cluster)
}
