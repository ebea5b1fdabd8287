//! `compile`: its three modes, and the one step that writes to the user's folders.

use anyhow::Result;

use super::arguments::{Compile, LoadRestrictor};
use super::disk::ConfigFolder;
use super::in_place::FileChanges;
use super::progress::StatusLine;
use super::scratch::TemporaryFolder;
use super::{Outcome, terminal, user_files};
use crate::compile::{FileChange, Plan, Project, Tools};
use crate::diagnostics::{Escaped, Report};

pub(super) fn compile(arguments: &Compile, restrictor: LoadRestrictor, report: &mut Report) -> Result<Outcome> {
    let (flags, disk) = user_files::for_builds(&arguments.build_flags, restrictor)?;
    let project = Project::under(&arguments.paths, &disk)?;
    if !arguments.check {
        report.extend(project.edited());
        if report.has_errors() {
            return Ok(Outcome::Done);
        }
    }
    if arguments.undo {
        let plan = project.undo()?;
        carry_out(&plan)?;
        terminal::print(&(changes(&plan) + undone(&plan)))?;
        return Ok(Outcome::Done);
    }

    let tools = Tools {
        scratch: &TemporaryFolder::new()?,
        progress: &StatusLine,
        folder_of: &|kustomization| Box::new(ConfigFolder::of_config(&kustomization.file(), disk.restrictor)),
        plugin_flags: &flags,
        stock_flags: &flags.as_given(&arguments.build_flags),
    };
    let Some(plan) = project.compile(&tools, report)? else { return Ok(Outcome::Done) };
    if arguments.check && !plan.changes.is_empty() {
        report.extend(plan.staleness);
        return Ok(Outcome::WouldChange);
    }
    carry_out(&plan)?;
    terminal::print(&(changes(&plan) + &compiled(&plan)))?;
    Ok(Outcome::Done)
}

fn carry_out(plan: &Plan) -> Result<()> {
    let mut files = FileChanges::default();
    for FileChange { path, old, new } in &plan.changes {
        match (old, new) {
            (None, Some(new)) => files.create(path, new, None),
            (Some(old), Some(new)) => files.replace(path, old, new),
            (Some(old), None) => files.remove(path, old),
            (None, None) => {}
        }
    }
    files.apply()
}

fn changes(plan: &Plan) -> String {
    let line = |FileChange { path, old, new }: &FileChange| {
        let verb = match (old, new) {
            (None, _) => "Created",
            (_, None) => "Deleted",
            _ => "Updated",
        };
        format!("{verb} {}\n", Escaped(&path.display().to_string()))
    };
    plan.changes.iter().map(line).collect()
}

fn compiled(Plan { sources, builds, .. }: &Plan) -> String {
    let files = if *sources == 1 { "1 compiled file is".to_owned() } else { format!("{sources} compiled files are") };
    let builds = if *builds == 1 { "1 build gives".to_owned() } else { format!("{builds} builds give") };
    match sources {
        0 => "There is nothing to compile, as no `transformers:` list names a config.\n".to_owned(),
        _ => format!("{files} up to date, and {builds} the same resources as with the plugin.\n"),
    }
}

fn undone(plan: &Plan) -> &'static str {
    if plan.changes.is_empty() {
        "Nothing is compiled, so there is nothing to undo.\n"
    } else {
        "The builds need the plugin again.\n"
    }
}
