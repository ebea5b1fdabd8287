//! Ranges of Kubernetes releases, and when a field or kind came or went.

use std::fmt;

/// Consecutive releases, by the first and the last minor number: `Releases(34, 35)` is 1.34 and 1.35.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Releases(pub(super) u8, pub(super) u8);

impl Releases {
    /// Whether 1.`minor` or a later release is among them.
    pub(crate) fn reach(self, minor: u8) -> bool {
        self.1 >= minor
    }

    pub(crate) fn overlap(self, other: Self) -> bool {
        self.reach(other.0) && other.reach(self.0)
    }

    /// When something came or went that these releases have, and `chosen` do not.
    pub(crate) fn change_from(self, chosen: Self) -> Change {
        if chosen.reach(self.0) { Change::Went(self.1 + 1) } else { Change::Came(self.0) }
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self(first, last) if first == last => write!(f, "1.{first}"),
            Self(first, last) => write!(f, "1.{first} to 1.{last}"),
        }
    }
}

/// The first release with a field or kind, or the first without it, by its minor number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Came(u8),
    Went(u8),
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Came(minor) => write!(f, "came with Kubernetes 1.{minor}"),
            Self::Went(minor) => write!(f, "was removed in Kubernetes 1.{minor}"),
        }
    }
}
