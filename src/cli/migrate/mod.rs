//! `migrate`: trying the plans out, and the one step that writes to the user's folders.

mod summary;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::summary::Tense;
use super::arguments::{LoadRestrictor, Migrate};
use super::in_place::FileChanges;
use super::progress::StatusLine;
use super::scratch::TemporaryFolder;
use super::user_files::UserFiles;
use super::{terminal, unified_diff, user_files};
use crate::diagnostics::{Finding, Report, Rule};
use crate::kustomize::{Disk, Flags, Graph, Kustomization, PrivateCopy, may_name_any};
use crate::migrate;
use crate::migrate::{Builds, Plan};

/// The texts of patch files, by their real paths.
type PatchFiles<'a> = BTreeMap<&'a Path, &'a str>;

pub(super) fn migrate(arguments: &Migrate, restrictor: LoadRestrictor, report: &mut Report) -> Result<()> {
    let (flags, disk) = user_files::for_builds(&arguments.build_flags, restrictor)?;
    let (graph, layers) = layers(arguments, &disk)?;
    let mut plans: Vec<Plan<'_>> = layers.iter().filter_map(|layer| report.ok(Plan::of(layer, &disk))?).collect();
    if report.has_errors() {
        return Ok(());
    }
    if plans.is_empty() {
        return terminal::print(&summary::nothing_to_move(&layers, &arguments.dir));
    }
    let tops = if arguments.recursive { graph.top_levels() } else { layers.iter().collect() };
    let repository = Repository { graph: &graph, flags: &flags, disk: &disk, names_each: arguments.recursive };
    let comparison = repository.compare(&mut plans, tops, report)?;
    if report.has_errors() {
        return Ok(());
    }

    let folder = arguments.dir.canonicalize()?;
    let users = if arguments.moves_files { repository_of(&folder) } else { folder.clone() };
    let users = Graph::below(&[users], &disk);
    let (moved, unused): (PatchFiles<'_>, PatchFiles<'_>) = migrate::unused_files(&plans, &users, &disk)?
        .into_iter()
        .partition(|(real, _)| arguments.moves_files && real.starts_with(&folder));
    let moved_paths: Vec<&Path> = moved.keys().copied().collect();
    let may_name_moved = |folder: &Path| !moved.is_empty() && may_name_any(folder, &moved_paths, &disk);
    if let Some((_, why)) = users.unreadable().find(|(folder, _)| may_name_moved(folder)) {
        let hint = "mend it or leave out --move, as it may name a patch file that would be removed";
        return Err(why.clone().help(hint).into());
    }
    if !arguments.dry_run {
        carry_out(&plans, &moved)?;
    }

    let tense = if arguments.dry_run { Tense::DryRun } else { Tense::Done };
    let done = summary::moved(tense, &plans, moved.keys().map(|real| disk.shown(real)));
    // With many builds to read through, what they are about comes first.
    unified_diff::print(&if arguments.recursive { done + &comparison } else { format!("{comparison}\n{done}") })?;
    let built = Some(&layers[0]).filter(|_| !arguments.recursive);
    terminal::print(&summary::next_steps(built, &arguments.dir, &folder, &flags, unused.into_keys()))
}

/// The kustomizations to migrate, lowest first, and their graph.
fn layers(arguments: &Migrate, disk: &UserFiles) -> Result<(Graph, Vec<Kustomization>), Finding> {
    let dir = std::slice::from_ref(&arguments.dir);
    if !arguments.recursive {
        return Ok((Graph::of(dir, disk), vec![Kustomization::read(&arguments.dir, disk)?]));
    }
    let (graph, folder) = (Graph::below(dir, disk), disk.real_path(&arguments.dir));
    let is_inside = |real: &Path| folder.as_ref().is_some_and(|folder| real.starts_with(folder));
    if let Some((_, why)) = graph.unreadable().find(|(real, _)| is_inside(real)) {
        return Err(why.clone());
    }
    let layers: Vec<_> = graph.lowest_first().into_iter().filter(|layer| is_inside(&layer.folder)).cloned().collect();
    if layers.is_empty() {
        let message = format!("there is no kustomization in or below {}", arguments.dir.display());
        return Err(Finding::error(Rule::Usage, message).help("name the folder that holds them"));
    }
    Ok((graph, layers))
}

/// Where the builds are compared.
#[derive(Clone, Copy)]
struct Repository<'a> {
    graph: &'a Graph,
    flags: &'a Flags,
    disk: &'a UserFiles,
    /// Whether each build's result gets a heading.
    names_each: bool,
}

impl Repository<'_> {
    /// What the plans do to the builds of `tops`. A Component that none of those uses is only loaded.
    fn compare(self, plans: &mut [Plan<'_>], mut tops: Vec<&Kustomization>, report: &mut Report) -> Result<String> {
        let Self { graph, flags, disk, names_each } = self;
        let uses =
            |top: &Kustomization, plan: &Plan<'_>| graph.used_by(&top.folder).contains(&*plan.kustomization.folder);
        tops.retain(|top| !top.is_component() && plans.iter().any(|plan| uses(top, plan)));
        let mut text = String::new();
        for plan in plans.iter_mut().filter(|plan| !tops.iter().any(|top| uses(top, plan))) {
            let loaded = migrate::rehearse(plan, None, report);
            report.extend(loaded.findings().into_iter().cloned());
            text += &summary::heading(plan.kustomization, names_each);
            text += summary::NOT_BUILT_ALONE;
        }
        if tops.is_empty() {
            return Ok(text);
        }
        let scratch = TemporaryFolder::new()?;
        let copy = PrivateCopy::of(graph, disk, &scratch)?;
        for trial in (Builds { tops, graph, copy, flags, disk, progress: &StatusLine }).try_out(plans, report)? {
            text += &summary::heading(trial.top, names_each);
            text += &summary::trial(&trial)?;
        }
        Ok(text)
    }
}

/// Where to look for other users of a patch file: in the whole checkout, else among the folder's neighbours.
fn repository_of(folder: &Path) -> PathBuf {
    let checkout = folder.ancestors().find(|ancestor| ancestor.join(".git").exists());
    checkout.or(folder.parent()).unwrap_or(folder).to_owned()
}

/// A Component comes first, and counts for nothing until its kustomization lists it.
fn carry_out(plans: &[Plan<'_>], moved: &PatchFiles<'_>) -> Result<()> {
    let files: Vec<_> = plans.iter().map(|plan| plan.component.files()).collect::<Result<_, _>>()?;
    let mut changes = FileChanges::default();
    for (plan, files) in plans.iter().zip(&files) {
        for (name, file) in files {
            changes.create(&plan.component_folder().join(name), &file.text, file.mode);
        }
        changes.replace(&plan.kustomization.file(), plan.kustomization.text(), &plan.text);
    }
    for (path, text) in moved {
        changes.remove(path, text);
    }
    changes.apply()?;
    for path in moved.keys() {
        // Only an empty folder can be removed, so this stops at the first that is still in use.
        let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
    }
    Ok(())
}
