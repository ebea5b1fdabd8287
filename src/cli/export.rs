//! `kubeadm export`: reading the two sides, and bringing the patches folder up to date.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::arguments::LoadRestrictor;
use super::configs::Configs;
use super::in_place;
use super::manifests::{Manifest, read_manifests, resources_of};
use super::{arguments, disk, terminal};
use crate::diagnostics::{Finding, Lines, OptionPlace, Report, Rule};
use crate::function::EditLog;
use crate::krm::{Input, Resources};
use crate::kubeadm::export::{
    self, EditSource, ExportMode, Exporter, FolderUpdate, OutputFolder, SkippedFile, StoredFile,
};
use crate::kustomize::ChangeSet;

pub(super) fn run(arguments: &arguments::Export, restrictor: LoadRestrictor, report: &mut Report) -> Result<()> {
    report.under(&arguments.judging.policy(), |report| export(arguments, restrictor, report))
}

fn export(arguments: &arguments::Export, restrictor: LoadRestrictor, report: &mut Report) -> Result<()> {
    let folder = arguments.output.as_path();
    check_folder(folder, arguments.manifests.iter().chain(&arguments.edited))?;
    let output = read_folder(folder)?;
    let configs = Configs::read(&arguments.configs, restrictor, report);
    let mut skipped = configs.files.clone();
    skipped.extend(output.files.iter().flat_map(|file| folder.join(&file.path).canonicalize()));

    let Some(generated) = read_manifests(&arguments.manifests, &skipped, report) else { return Ok(()) };
    let mut log = EditLog::detailed();
    let mut exporter = Exporter { source: EditSource::Files, mode: mode(arguments), output: &output };
    let edited = if arguments.configs.is_empty() {
        read_manifests(&arguments.edited, &skipped, report).map(|files| resources_of(&files))
    } else {
        let edited = edit(&generated, &exporter, &configs, &mut log, report);
        exporter.source = EditSource::Config(&log);
        edited
    };
    let Some(edited) = edited else { return Ok(()) };

    let compare = |report: &mut Report| {
        report.with_options_in(OptionPlace::Flags, |report| exporter.export(&resources_of(&generated), &edited, report))
    };
    let update = configs.pipeline.finish(report, compare);
    if report.has_errors() {
        return Ok(());
    }
    write(&update, &output)?;
    terminal::print(&summary(&update, &output))
}

fn mode(arguments: &arguments::Export) -> ExportMode {
    match (arguments.keep, arguments.replace) {
        (true, _) => ExportMode::Keep,
        (_, true) => ExportMode::Replace,
        _ => ExportMode::Restate,
    }
}

/// Applies the configs to the generated objects.
fn edit(
    generated: &[Manifest],
    exporter: &Exporter<'_>,
    configs: &Configs,
    log: &mut EditLog,
    report: &mut Report,
) -> Option<Resources> {
    let mut start = resources_of(generated);
    exporter.prepare(&mut start, report);
    let start = with_texts(generated, start.write(report)?, "", report)?;
    let edited = with_texts(generated, configs.apply_logged(&start, log, report)?, " (as edited)", report)?;
    Some(resources_of(&edited))
}

fn with_texts(manifests: &[Manifest], texts: Vec<String>, suffix: &str, report: &mut Report) -> Option<Vec<Manifest>> {
    let parse = |(manifest, text): (&Manifest, String)| {
        let input = Input::parse(&format!("{}{suffix}", manifest.input.name()), text, Lines::OWN);
        Some(Manifest { path: None, input: report.ok(input)? })
    };
    manifests.iter().zip(texts).map(parse).collect()
}

fn folder_error(message: String, help: &str) -> Finding {
    Finding::error(Rule::ExportFolder, message).help(help)
}

/// Refuses an output folder in which patches would do harm, or that holds the inputs.
fn check_folder<'a>(folder: &Path, mut inputs: impl Iterator<Item = &'a PathBuf>) -> Result<(), Finding> {
    let Ok(real) = folder.canonicalize() else { return Ok(()) };
    let name = folder.display();
    if !real.is_dir() {
        let error = Finding::error(Rule::Usage, format!("{name} is not a folder"));
        return Err(error.help("give -o a folder, or a name that is free"));
    }
    if real.ends_with(export::KUBELET_MANIFESTS) {
        let message = format!("the kubelet takes each file in {name} for a Pod");
        return Err(folder_error(message, "export to another folder, such as /etc/kubernetes/patches"));
    }
    let is_inside = |input: &&PathBuf| input.canonicalize().is_ok_and(|input| input.starts_with(&real));
    if let Some(input) = inputs.find(is_inside) {
        let message = format!("kubeadm would take {} for patches, as {name} holds it", input.display());
        return Err(folder_error(message, "export to another folder"));
    }
    Ok(())
}

/// Reads the files of the output folder, each as kubeadm would take it.
fn read_folder(folder: &Path) -> Result<OutputFolder<'_>> {
    let mut output = OutputFolder { path: folder, files: Vec::new(), skipped: Vec::new() };
    if !folder.exists() {
        return Ok(output);
    }
    for found in WalkDir::new(folder).sort_by_file_name() {
        let found = found?;
        let path = found.path().strip_prefix(folder)?.display().to_string();
        if found.file_type().is_dir() {
            continue;
        }
        if !export::is_read_by_kubeadm(&path) {
            let input = found.path().is_file().then(|| disk::parse_file(found.path()).ok()).flatten();
            let content = input.and_then(|input| input.documents().next()?.value().ok()).unwrap_or_default();
            output.skipped.push(SkippedFile { path: found.path().display().to_string(), content });
            continue;
        }
        if !found.path().is_file() {
            bail!(folder_error(format!("{} is not a file that kubeadm can read", found.path().display()), "remove it"));
        }
        let mut text = disk::read_file(found.path())?;
        // An export writes no links. The extra line breaks the checksum, so that a linked file counts as the user's.
        if found.path_is_symlink() {
            text.push_str("\n#");
        }
        output.files.push(StoredFile { path, text });
    }
    Ok(output)
}

fn write(FolderUpdate { files, stale }: &FolderUpdate, output: &OutputFolder<'_>) -> Result<()> {
    let folder = output.path;
    let stored = |path: &str| output.files.iter().find(|old| old.path == path);
    let mut changes = ChangeSet::default();
    for file in files {
        let path = folder.join(&file.path);
        match stored(&file.path) {
            Some(old) => changes.replace(&path, &old.text, &file.text),
            None if path.symlink_metadata().is_ok() => {
                bail!(folder_error(format!("{} is not from an export, and is in the way", path.display()), "move it"));
            }
            None => changes.create(&path, &file.text, None),
        }
    }
    for old in stale.iter().filter_map(|path| stored(path)) {
        changes.remove(&folder.join(&old.path), &old.text);
    }
    in_place::write(&changes)?;
    // kubeadm refuses a patches folder that is missing, though it takes an empty one.
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn summary(FolderUpdate { files, stale }: &FolderUpdate, output: &OutputFolder<'_>) -> String {
    let line = |verb: &str, path: &str| format!("{verb} {}\n", output.path.join(path).display());
    let mut summary = String::new();
    for file in files {
        let verb = if output.files.contains(file) { "kept" } else { "wrote" };
        summary.push_str(&line(verb, &file.path));
    }
    summary.extend(stale.iter().map(|path| line("removed", path)));
    if files.is_empty() {
        summary.push_str("the edited files mean the same as the generated ones, so there is nothing to patch\n");
    }
    summary
}
