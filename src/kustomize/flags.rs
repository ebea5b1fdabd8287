//! The flags of `kustomize build`.

use crate::diagnostics::{Finding, Rule};

const ENABLE_PLUGINS: &str = "--enable-alpha-plugins";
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
        let mut flags = vec![ENABLE_PLUGINS.to_owned()];
        flags.extend(given.iter().filter(|flag| *flag != ENABLE_PLUGINS).cloned());
        Ok(Self { words: flags, has_user_enabled_plugins: given.iter().any(|flag| flag == ENABLE_PLUGINS) })
    }

    /// The flags of a build that does not need this program: plugins run only if the user enabled them.
    pub(crate) fn stock(&self) -> Self {
        let mut stock = self.clone();
        stock.words.retain(|flag| self.has_user_enabled_plugins || flag != ENABLE_PLUGINS);
        stock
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

fn diverts_the_output(flag: &str) -> bool {
    ["-o", "--output", "-h"].iter().any(|start| flag.starts_with(start)) || flag == "--help"
}
