//! Configs on plain manifests: `run`, and the plugins for kustomize and Helm.

use std::path::Path;

use anyhow::{Result, bail};

use super::arguments::{self, LoadRestrictor};
use super::configs::Configs;
use super::in_place;
use super::manifests::{Manifest, read_manifests};
use super::{Outcome, disk, terminal, unified_diff};
use crate::diagnostics::{Finding, Report, Rule, Severity};
use crate::kustomize::ChangeSet;
use crate::yaml::Source;

pub(super) fn run(arguments: &arguments::Run, restrictor: LoadRestrictor, report: &mut Report) -> Result<Outcome> {
    let mut configs = Configs::read(&arguments.configs, restrictor, report);
    configs.add_patches(&arguments.patch_flags, report);
    let Some(manifests) = read_manifests(&arguments.paths, &configs.files, report) else { return Ok(Outcome::Done) };
    let Some(texts) = configs.apply(&manifests, report) else { return Ok(Outcome::Done) };
    let changed = manifests.iter().zip(&texts).filter(|(manifest, text)| manifest.input.source().text() != *text);
    let changed: Vec<(&Manifest, &str)> = changed.map(|(manifest, text)| (manifest, text.as_str())).collect();

    // KubeadmSync only warns of a difference that it cannot mend.
    let is_drift = |finding: &&Finding| finding.rule == Rule::NotSynced && finding.severity == Severity::Warning;
    let differs = !changed.is_empty() || report.findings().iter().any(is_drift);
    let outcome = if arguments.exit_code && differs { Outcome::WouldChange } else { Outcome::Done };

    let unified = |(manifest, text): &(&Manifest, &str)| unified_diff::of_input(&manifest.input, text);
    let diff = arguments.diff.then(|| changed.iter().map(unified).collect::<Result<String>>()).transpose()?;

    let replacements = arguments.in_place.then(|| replacements(&manifests, &texts)).transpose()?;

    // The diff comes first, so that no file changes without the record that was asked for.
    if let Some(diff) = &diff {
        unified_diff::print(diff)?;
    }
    if let Some(replacements) = replacements {
        in_place::write(&replacements)?;
    } else if diff.is_none() && !arguments.exit_code {
        terminal::print(&one_stream(texts))?;
    }
    Ok(outcome)
}

fn replacements(manifests: &[Manifest], texts: &[String]) -> Result<ChangeSet> {
    let mut changes = ChangeSet::default();
    for (Manifest { path, input }, text) in manifests.iter().zip(texts) {
        let Some(path) = path else {
            let refusal = Finding::error(Rule::Usage, format!("--in-place cannot replace {}", input.name()));
            bail!(refusal.help("name files or folders"));
        };
        changes.replace(path, input.source().text(), text);
    }
    Ok(changes)
}

fn one_stream(texts: Vec<String>) -> String {
    let texts = match <[String; 1]>::try_from(texts) {
        Ok([only]) => return only,
        Err(several) => several,
    };
    let mut texts = texts.iter().map(|text| Source::with_separators(text));
    let mut stream = texts.next().unwrap_or_default().into_owned();
    for text in texts {
        let text = text.trim_start_matches('\u{feff}');
        if !stream.is_empty() && !stream.ends_with('\n') {
            stream.push('\n');
        }
        let first_line = text.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
        match first_line {
            Some(line) if line.starts_with('%') => stream.push_str("...\n"),
            _ if text.starts_with("---") => {}
            _ => stream.push_str("---\n"),
        }
        stream.push_str(text);
    }
    stream
}

pub(super) fn as_legacy_plugin(config: &Path, restrictor: LoadRestrictor, report: &mut Report) -> Result<Outcome> {
    let configs = Configs::relayed_by_kustomize(config, restrictor, report)?;
    let manifest = Manifest { path: None, input: disk::parse_stdin()? };
    if let Some(texts) = configs.apply(&[manifest], report) {
        terminal::print(&texts.concat())?;
    }
    Ok(Outcome::Done)
}
