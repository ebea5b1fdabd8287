//! The two builds of each top-level kustomization: with the configs, and with the compiled files in their place.

use std::path::Path;

use super::sources::Source;
use crate::diagnostics::{Finding, Rule};
use crate::kustomize::{
    Build, Comparison, Difference, Disk, Flags, Kustomization, PrivateCopy, Progress, build_each, resources_in,
};
use crate::value::{FieldPath, changes};

/// A kustomization that no other uses, and whose build runs some of the sources.
pub(super) struct Top<'a> {
    pub(super) kustomization: &'a Kustomization,
    /// The indexes of those sources.
    pub(super) sources: Vec<usize>,
    /// Whether it also runs a config that is not being compiled.
    pub(super) needs_plugin: bool,
    /// Whether it may copy a Secret's value into another resource.
    pub(super) copies_secrets: bool,
}

pub(super) struct Builder<'a> {
    pub(super) copy: PrivateCopy<'a>,
    pub(super) tops: &'a [Top<'a>],
    pub(super) sources: &'a [Source],
    pub(super) disk: &'a dyn Disk,
    pub(super) progress: &'a dyn Progress,
}

impl Builder<'_> {
    pub(super) fn put(&self, path: &Path, text: &str) -> Result<(), Finding> {
        self.copy.overlay(path, &text.to_owned().into(), self.disk)
    }

    /// Builds each top with these texts in the places of the compiled files.
    pub(super) fn build<'f>(
        &self,
        activity: &str,
        texts: &[String],
        flags: impl Fn(&Top<'_>) -> &'f Flags + Sync,
    ) -> Result<Vec<Build>, Finding> {
        for (source, text) in self.sources.iter().zip(texts) {
            self.put(&source.compiled, text)?;
        }
        let build = |top: &Top<'_>| self.copy.build(&top.kustomization.folder, flags(top));
        build_each(activity, self.tops, self.progress, build).into_iter().collect()
    }
}

pub(super) fn not_built(top: &Top<'_>, failure: &str) -> Finding {
    Finding::error(Rule::NotBuilt, format!("the build of {} fails: {failure}", top.kustomization.shown.display()))
        .help("mend that first, and give any flags that it needs after `--`")
}

/// Why the stock build does not give what the one with the configs gave, if it does not.
pub(super) fn mismatch(top: &Top<'_>, meant: &str, stock: &Build) -> Result<Option<Finding>, Finding> {
    let name = top.kustomization.shown.display();
    let output = match &stock.output {
        Ok(output) => output,
        Err(failure) => {
            let message = format!("the build of {name} fails with the compiled files: {failure}");
            let hint = "if it runs other plugins, add `-- --enable-alpha-plugins`";
            return Ok(Some(Finding::error(Rule::NotCompilable, message).help(hint)));
        }
    };
    let Comparison::Different(differences) = Comparison::between(meant, output)? else { return Ok(None) };
    for difference in differences {
        let Some(path) = first_field(&difference)? else { continue };
        let message = format!("in the build of {name}, the compiled files give another {}", difference.name);
        let hint = "kustomize's own patches cannot give this result, so change the entry or keep the plugin";
        return Ok(Some(Finding::error(Rule::NotCompilable, message).field(path).help(hint)));
    }
    Ok(None)
}

/// Values are compared without kustomize's own annotations, since `buildMetadata` may list each transformer there.
fn first_field(Difference { before, after, .. }: &Difference) -> Result<Option<FieldPath>, Finding> {
    let value = |text: &String| {
        let resources = resources_in(text)?;
        resources.iter().next().map(|(_, resource)| resource.original_value()).transpose()
    };
    Ok(match (value(before)?, value(after)?) {
        (Some(before), Some(after)) => changes::between(&before, &after).into_iter().next().map(|change| change.path),
        _ => Some(FieldPath::default()),
    })
}
