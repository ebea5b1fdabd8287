//! One remedy for a finding.

use std::fmt;

/// What to try. It stays data until it is printed, since the way to write a setting depends on who reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Help {
    Text(String),
    /// A key of an entry's `options`: "to keep them, give this entry `options: {lists: merge}`".
    Option {
        purpose: String,
        key: &'static str,
        value: String,
    },
}

impl Help {
    /// `purpose` starts with "to", and `value` is YAML in flow style.
    pub(crate) fn option(purpose: impl Into<String>, key: &'static str, value: impl Into<String>) -> Self {
        Self::Option { purpose: purpose.into(), key, value: value.into() }
    }
}

impl From<String> for Help {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Help {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for Help {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Option { purpose, key, value } => {
                write!(f, "{purpose}, give this entry `options: {{{key}: {value}}}`")
            }
        }
    }
}
