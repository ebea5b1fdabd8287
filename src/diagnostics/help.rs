//! One remedy for a finding.

use std::fmt;

use super::Rule;

/// What to try. It stays data until it is printed, since the way to write an option depends on where its reader is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Help {
    Text(String),
    /// "to keep them, give this entry `options: {lists: merge}`"
    Option {
        purpose: String,
        key: &'static str,
        value: String,
    },
    /// "if that is meant, give this entry `options: {skip: [near-miss]}`"
    Skip {
        purpose: String,
        rule: Rule,
    },
    /// "give the entry a target"
    Target,
}

/// Where the reader of a finding writes options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum OptionPlace {
    /// An entry of `patches` or `edits`: `options: {lists: merge}`.
    #[default]
    Entry,
    /// The top of a config without entries: `options: {lists: merge}`, and beside it `skip: [near-miss]`.
    Config,
    /// The arguments of `kpt fn eval`, or the `data` of a ConfigMap: `lists=merge`.
    KeyValue,
    /// Our own command line: `--lists merge`.
    Flags,
}

impl Help {
    /// `purpose` starts with "to" or "if", and `value` is YAML in flow style.
    pub(crate) fn option(purpose: impl Into<String>, key: &'static str, value: impl Into<String>) -> Self {
        Self::Option { purpose: purpose.into(), key, value: value.into() }
    }

    /// `purpose` starts with "to" or "if".
    pub(crate) fn skip(purpose: impl Into<String>, rule: Rule) -> Self {
        Self::Skip { purpose: purpose.into(), rule }
    }

    /// The remedy in the form that works at `place`.
    pub(crate) fn text_for(&self, place: OptionPlace) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Target => match place {
                OptionPlace::Entry | OptionPlace::Config => "give the entry a target".to_owned(),
                OptionPlace::KeyValue => "say what to patch, with `kind=` and `name=`".to_owned(),
                OptionPlace::Flags => "say what to patch, with `--target KIND[/NAME]`".to_owned(),
            },
            Self::Option { purpose, key, value } => match place {
                OptionPlace::Entry => format!("{purpose}, give this entry `options: {{{key}: {value}}}`"),
                OptionPlace::Config => format!("{purpose}, give this config `options: {{{key}: {value}}}`"),
                OptionPlace::KeyValue => format!("{purpose}, pass `{key}={value}`"),
                OptionPlace::Flags if *key == "lists" => format!("{purpose}, pass `--lists {value}`"),
                // No other option has a flag.
                OptionPlace::Flags => format!("{purpose}, use a config with `options: {{{key}: {value}}}`"),
            },
            Self::Skip { purpose, rule } => match place {
                OptionPlace::Entry => format!("{purpose}, give this entry `options: {{skip: [{rule}]}}`"),
                OptionPlace::Config => format!("{purpose}, give this config `skip: [{rule}]`"),
                OptionPlace::KeyValue => format!("{purpose}, pass `skip={rule}`"),
                OptionPlace::Flags => format!("{purpose}, pass `--skip {rule}`"),
            },
        }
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
        f.write_str(&self.text_for(OptionPlace::default()))
    }
}
