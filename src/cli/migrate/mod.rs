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
use crate::kustomize::{ChangeSet, Disk, Graph, Kustomization, may_name_any};
use crate::migrate;
use crate::migrate::{Migration, PatchedLayer};

/// The texts of patch files, by their real paths.
type PatchFiles<'a> = BTreeMap<&'a Path, &'a str>;

pub(super) fn migrate(arguments: &Migrate, restrictor: LoadRestrictor, report: &mut Report) -> Result<()> {
    let machine = Machine::new(&arguments.build_flags, restrictor)?;
    let (session, disk) = (machine.session(), &machine.disk);
    let kustomizations = kustomizations(arguments, disk)?;
    let mut layers = PatchedLayer::all_of(&kustomizations, session, report);
    if report.has_errors() {
        return Ok(());
    }
    if layers.is_empty() {
        return terminal::print(&summary::nothing_to_move(&kustomizations, &arguments.dir));
    }
    let deployments = session.find_with_users(std::slice::from_ref(&arguments.dir))?.deployments;
    let plan = migrate::plan(&mut layers, &deployments, session, report)?;
    if report.has_errors() {
        return Ok(());
    }
    if plan.migrations.is_empty() {
        return terminal::print(&(summary::staying(&layers) + "Nothing was moved.\n"));
    }
    let (migrations, comparison) = (&plan.migrations, summary::comparison(&plan, arguments.recursive)?);

    let folder = arguments.dir.canonicalize()?;
    let users = if arguments.moves_files { repository_of(&folder) } else { folder.clone() };
    let users = Graph::below(&[users], disk);
    let (moved, unused): (PatchFiles<'_>, PatchFiles<'_>) = migrate::unused_files(migrations, &users, disk)?
        .into_iter()
        .partition(|(real, _)| arguments.moves_files && real.starts_with(&folder));
    let moved_paths: Vec<&Path> = moved.keys().copied().collect();
    let may_name_moved = |folder: &Path| !moved.is_empty() && may_name_any(folder, &moved_paths, disk);
    if let Some((_, why)) = users.unreadable().find(|(folder, _)| may_name_moved(folder)) {
        let refusal = why.clone().note("it may name a patch file that --move would remove");
        return Err(refusal.help("leave out --move").into());
    }
    if !arguments.dry_run {
        carry_out(migrations, &moved)?;
    }

    let tense = if arguments.dry_run { Tense::DryRun } else { Tense::Done };
    let done =
        summary::moved(tense, migrations, moved.keys().map(|real| disk.shown(real))) + &summary::staying(&layers);
    // With many builds to read through, what they are about comes first.
    unified_diff::print(&if arguments.recursive { done + &comparison } else { format!("{comparison}\n{done}") })?;
    let built = kustomizations.first().filter(|_| !arguments.recursive);
    terminal::print(&summary::next_steps(built, &arguments.dir, &folder, session.flags, unused.into_keys()))
}

/// The kustomizations to migrate, lowest first.
fn kustomizations(arguments: &Migrate, disk: &UserFiles) -> Result<Vec<Kustomization>, Finding> {
    let dir = std::slice::from_ref(&arguments.dir);
    if !arguments.recursive {
        return Ok(vec![Kustomization::read(&arguments.dir, disk)?]);
    }
    let (graph, folder) = (Graph::below(dir, disk), disk.real_path(&arguments.dir));
    let is_inside = |real: &Path| folder.as_ref().is_some_and(|folder| real.starts_with(folder));
    // Nothing tells which layers it uses, so its build could not be compared.
    if let Some((_, why)) = graph.unreadable().find(|(real, _)| is_inside(real)) {
        return Err(why.clone());
    }
    let layers: Vec<_> = graph.lowest_first().into_iter().filter(|layer| is_inside(&layer.folder)).cloned().collect();
    if layers.is_empty() {
        let message = format!("there is no kustomization in or below {}", arguments.dir.display());
        return Err(Finding::error(Rule::Usage, message).help("name the folder that holds them"));
    }
    Ok(layers)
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
