//! The flags of `kustomize build`.

use crate::diagnostics::{Finding, Rule};

const ENABLE_PLUGINS: &str = "--enable-alpha-plugins";
const ENABLE_EXEC: &str = "--enable-exec";
const UNRESTRICTED: &str = "LoadRestrictionsNone";

#[derive(Clone)]
pub(crate) struct Flags {
    words: Vec<String>,
    /// Whether the user gave `--enable-alpha-plugins`.
    has_user_enabled_plugins: bool,
}

impl Flags {
    /// The user's flags, and `--enable-alpha-plugins`, without which this program's configs cannot run.
    pub(crate) fn new(given: &[String]) -> Result<Self, Finding> {
        if let Some(flag) = given.iter().find(|flag| diverts_the_output(flag)) {
            let message = format!("with {flag} kustomize prints no build to compare");
            return Err(Finding::error(Rule::Usage, message).help("leave it out"));
        }
        let has_user_enabled_plugins = is_switched_on(ENABLE_PLUGINS, given);
        // Without the user's own `--enable-alpha-plugins`, these two would do nothing, so ours must not wake them.
        let is_dropped = |word: &str| {
            let name = word.split('=').next().unwrap_or(word);
            name == ENABLE_PLUGINS || !has_user_enabled_plugins && [ENABLE_EXEC, "--enable-star"].contains(&name)
        };
        let mut words = vec![ENABLE_PLUGINS.to_owned()];
        words.extend(given.iter().filter(|word| !is_dropped(word)).cloned());
        Ok(Self { words, has_user_enabled_plugins })
    }

    /// Whether a repository's own plugins and containers may run.
    pub(crate) fn has_user_enabled_plugins(&self) -> bool {
        self.has_user_enabled_plugins
    }

    pub(super) fn enables_exec(&self) -> bool {
        is_switched_on(ENABLE_EXEC, &self.words)
    }

    pub(crate) fn words(&self) -> &[String] {
        &self.words
    }

    /// Whether a kustomization may name files outside its folder.
    pub(crate) fn is_unrestricted(&self) -> bool {
        self.words.iter().any(|flag| flag.ends_with(UNRESTRICTED))
    }

    pub(crate) fn lift_restriction(&mut self) {
        if !self.is_unrestricted() {
            self.words.extend(["--load-restrictor", UNRESTRICTED].map(str::to_owned));
        }
    }
}

fn is_switched_on(switch: &str, words: &[String]) -> bool {
    let last = words.iter().rev().find_map(|word| word.strip_prefix(switch));
    last.is_some_and(|value| value.is_empty() || value == "=true")
}

fn diverts_the_output(flag: &str) -> bool {
    ["-o", "--output", "-h"].iter().any(|start| flag.starts_with(start)) || flag == "--help"
}
