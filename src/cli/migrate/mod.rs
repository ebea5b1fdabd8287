//! `migrate`: trying the migrations out, and the one step that writes to the user's folders.

mod summary;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::summary::Tense;
use super::arguments::{LoadRestrictor, Migrate};
use super::machine::Machine;
use super::user_files::UserFiles;
use super::{in_place, terminal, unified_diff};
use crate::diagnostics::{Finding, Report, Rule};
use crate::kustomize::{ChangeSet, Deployment, Disk, Graph, Kustomization, Session, may_name_any};
use crate::migrate;
use crate::migrate::Migration;

/// The texts of patch files, by their real paths.
type PatchFiles<'a> = BTreeMap<&'a Path, &'a str>;

pub(super) fn migrate(arguments: &Migrate, restrictor: LoadRestrictor, report: &mut Report) -> Result<()> {
    let machine = Machine::new(&arguments.build_flags, restrictor)?;
    let (session, disk) = (machine.session(), &machine.disk);
    let (graph, layers) = layers(arguments, disk)?;
    let mut migrations: Vec<Migration<'_>> =
        layers.iter().filter_map(|layer| report.ok(Migration::of(layer, disk))?).collect();
    if report.has_errors() {
        return Ok(());
    }
    if migrations.is_empty() {
        return terminal::print(&summary::nothing_to_move(&layers, &arguments.dir));
    }
    let tops = if arguments.recursive { graph.top_levels() } else { layers.iter().collect() };
    let deployments: Vec<_> = tops.into_iter().filter(|top| !top.is_component()).map(Deployment::plain).collect();
    let comparison = compare(&mut migrations, &deployments, session, arguments.recursive, report)?;
    if report.has_errors() {
        return Ok(());
    }

    let folder = arguments.dir.canonicalize()?;
    let users = if arguments.moves_files { repository_of(&folder) } else { folder.clone() };
    let users = Graph::below(&[users], disk);
    let (moved, unused): (PatchFiles<'_>, PatchFiles<'_>) = migrate::unused_files(&migrations, &users, disk)?
        .into_iter()
        .partition(|(real, _)| arguments.moves_files && real.starts_with(&folder));
    let moved_paths: Vec<&Path> = moved.keys().copied().collect();
    let may_name_moved = |folder: &Path| !moved.is_empty() && may_name_any(folder, &moved_paths, disk);
    if let Some((_, why)) = users.unreadable().find(|(folder, _)| may_name_moved(folder)) {
        let hint = "mend it or leave out --move, as it may name a patch file that would be removed";
        return Err(why.clone().help(hint).into());
    }
    if !arguments.dry_run {
        carry_out(&migrations, &moved)?;
    }

    let tense = if arguments.dry_run { Tense::DryRun } else { Tense::Done };
    let done = summary::moved(tense, &migrations, moved.keys().map(|real| disk.shown(real)));
    // With many builds to read through, what they are about comes first.
    unified_diff::print(&if arguments.recursive { done + &comparison } else { format!("{comparison}\n{done}") })?;
    let built = Some(&layers[0]).filter(|_| !arguments.recursive);
    terminal::print(&summary::next_steps(built, &arguments.dir, &folder, session.flags, unused.into_keys()))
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

/// Says what the migrations do to the deployments. A Component that none of those uses is only loaded.
fn compare(
    migrations: &mut [Migration<'_>],
    deployments: &[Deployment],
    session: Session<'_>,
    has_headings: bool,
    report: &mut Report,
) -> Result<String> {
    let graphs: Vec<_> = deployments.iter().map(|deployment| deployment.graph(session.disk)).collect();
    let uses = |graph: &Graph, migration: &Migration<'_>| graph.get(&migration.kustomization.folder).is_some();
    let mut text = String::new();
    for migration in migrations.iter_mut().filter(|migration| !graphs.iter().any(|graph| uses(graph, migration))) {
        let loaded = migrate::rehearse(migration, None, report);
        report.extend(loaded.findings().into_iter().cloned());
        text += &summary::heading(&migration.kustomization.shown.to_string_lossy(), has_headings);
        text += summary::NOT_BUILT_ALONE;
    }
    let affected = deployments.iter().zip(&graphs).filter(|(_, graph)| migrations.iter().any(|it| uses(graph, it)));
    let affected: Vec<_> = affected.map(|(deployment, _)| deployment).collect();
    for trial in migrate::try_out(migrations, &affected, session, report)? {
        text += &summary::heading(&trial.deployment.name, has_headings);
        text += &summary::trial(&trial)?;
    }
    Ok(text)
}

/// Where to look for other users of a patch file: in the whole checkout, else among the folder's neighbours.
fn repository_of(folder: &Path) -> PathBuf {
    let checkout = folder.ancestors().find(|ancestor| ancestor.join(".git").exists());
    checkout.or(folder.parent()).unwrap_or(folder).to_owned()
}

fn carry_out(migrations: &[Migration<'_>], moved: &PatchFiles<'_>) -> Result<()> {
    let mut changes = ChangeSet::default();
    for migration in migrations {
        changes.extend(migration.changes_with(&migration.component.files()?));
    }
    for (path, text) in moved {
        changes.remove(path, text);
    }
    in_place::write(&changes)?;
    for path in moved.keys() {
        // Only an empty folder can be removed, so this stops at the first that is still in use.
        let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
    }
    Ok(())
}
