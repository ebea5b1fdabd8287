//! The flags of `kustomize build`.

use crate::diagnostics::{Finding, Rule};

const ENABLE_PLUGINS: &str = "--enable-alpha-plugins";
const UNRESTRICTED: &str = "LoadRestrictionsNone";

#[derive(Clone)]
pub(crate) struct Flags(Vec<String>);

impl Flags {
    /// The user's flags, and the one that lets plugins run.
    pub(crate) fn new(given: &[String]) -> Result<Self, Finding> {
        if let Some(flag) = given.iter().find(|flag| diverts_the_output(flag)) {
            let message = format!("with {flag} kustomize prints no build to compare");
            return Err(Finding::error(Rule::Usage, message).help("leave it out"));
        }
        let mut flags = vec![ENABLE_PLUGINS.to_owned()];
        flags.extend(given.iter().filter(|flag| *flag != ENABLE_PLUGINS).cloned());
        Ok(Self(flags))
    }

    /// These flags as the user gave them, so without plugins unless those were asked for.
    pub(crate) fn as_given(&self, given: &[String]) -> Self {
        let wants_plugins = given.iter().any(|flag| flag == ENABLE_PLUGINS);
        Self(self.0.iter().filter(|flag| wants_plugins || *flag != ENABLE_PLUGINS).cloned().collect())
    }

    pub(crate) fn words(&self) -> &[String] {
        &self.0
    }

    /// Whether a kustomization may name files outside its folder.
    pub(crate) fn is_unrestricted(&self) -> bool {
        self.0.iter().any(|flag| flag.ends_with(UNRESTRICTED))
    }

    pub(crate) fn lift_restriction(&mut self) {
        if !self.is_unrestricted() {
            self.0.extend(["--load-restrictor", UNRESTRICTED].map(str::to_owned));
        }
    }
}

fn diverts_the_output(flag: &str) -> bool {
    ["-o", "--output", "-h"].iter().any(|start| flag.starts_with(start)) || flag == "--help"
}
