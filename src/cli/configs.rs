//! The config files of a command, loaded into one pipeline.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::arguments::{LoadRestrictor, PatchFlags};
use super::disk;
use super::disk::ConfigFolder;
use super::errors::noted;
use super::manifests::{Manifest, resources_of};
use super::patch_flags::{self, NamedFiles};
use crate::diagnostics::{Finding, Lines, Report, Rule};
use crate::function::EditLog;
use crate::krm::{Document, Identity, Input, Resources};
use crate::pipeline::Pipeline;

/// Loaded configs, and the files that they are made of.
#[derive(Default)]
pub(super) struct Configs {
    pub(super) pipeline: Pipeline,
    pub(super) files: HashSet<PathBuf>,
}

impl Configs {
    pub(super) fn read(paths: &[PathBuf], restrictor: LoadRestrictor, report: &mut Report) -> Self {
        let mut configs = Self::default();
        for path in paths {
            let Some(input) = noted(disk::parse_file(path), report) else { continue };
            if input.documents().next().is_none() {
                report.add(no_config_in(path));
            }
            configs.add(input.documents(), &ConfigFolder::of_config(path, restrictor), report);
            configs.files.extend(path.canonicalize());
        }
        configs
    }

    /// kustomize has copied the config to a temporary file, so its paths start from the working directory.
    pub(super) fn relayed_by_kustomize(path: &Path, restrictor: LoadRestrictor, report: &mut Report) -> Result<Self> {
        let config = disk::parse_file(path)?.documents().next().ok_or_else(|| no_config_in(path))?;
        let config = config.relayed_as(&Identity::of_document(&config).to_string());
        let mut configs = Self::default();
        configs.add([config].into_iter(), &ConfigFolder::working_directory(restrictor), report);
        Ok(configs)
    }

    /// Adds a config for each `--patch`.
    pub(super) fn add_patches(&mut self, flags: &PatchFlags, report: &mut Report) {
        for path in &flags.patches {
            let config = patch_flags::config_for(path, flags);
            let input = report.ok(Input::parse("the command line", config.to_string(), Lines::Unwritten));
            if let Some(written) = input.and_then(|input| input.documents().next()) {
                self.pipeline.load_flags(config, &written, &NamedFiles, report);
            }
            self.files.extend(Path::new(path).canonicalize());
        }
    }

    fn add(&mut self, documents: impl Iterator<Item = Document>, folder: &ConfigFolder, report: &mut Report) {
        for config in documents {
            let parts = self.pipeline.load(&config, folder, &mut Resources::default(), report);
            self.files.extend(parts.iter().filter_map(|path| folder.resolve(path).ok()));
        }
    }

    /// The text of each manifest after the configs, unless the run is refused.
    pub(super) fn apply(&self, manifests: &[Manifest], report: &mut Report) -> Option<Vec<String>> {
        self.apply_logged(manifests, &mut EditLog::default(), report)
    }

    /// As `apply`, for a caller that reads the log afterwards.
    pub(super) fn apply_logged(
        &self,
        manifests: &[Manifest],
        log: &mut EditLog,
        report: &mut Report,
    ) -> Option<Vec<String>> {
        let mut resources = resources_of(manifests);
        self.pipeline.apply_logged(&mut resources, log, report);
        if report.has_errors() { None } else { self.pipeline.finish(report, |report| resources.write(report)) }
    }
}

fn no_config_in(path: &Path) -> Finding {
    Finding::error(Rule::InvalidConfig, format!("{} holds no config", path.display()))
        .help("`krm-patch --help` shows one")
}
