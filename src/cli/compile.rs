//! `compile`: its three modes, and the one step that writes to the user's folders.

use anyhow::Result;

use super::arguments::{Compile, LoadRestrictor};
use super::machine::Machine;
use super::{Outcome, in_place, terminal};
use crate::compile::{CompilePlan, Compiler};
use crate::diagnostics::{Escaped, Report};
use crate::kustomize::FileChange;

pub(super) fn compile(arguments: &Compile, restrictor: LoadRestrictor, report: &mut Report) -> Result<Outcome> {
    let machine = Machine::new(&arguments.build_flags, restrictor)?;
    let compiler = Compiler::under(&arguments.paths, machine.session())?;
    if !arguments.check {
        report.extend(compiler.edited());
        if report.has_errors() {
            return Ok(Outcome::Done);
        }
    }
    if arguments.undo {
        let plan = compiler.undo()?;
        in_place::write(&plan.changes)?;
        terminal::print(&(changes(&plan) + undone(&plan)))?;
        return Ok(Outcome::Done);
    }

    compiler.report_leftovers(report);
    let Some(plan) = compiler.compile(report)? else { return Ok(Outcome::Done) };
    if arguments.check && !plan.changes.is_empty() {
        report.extend(plan.staleness);
        return Ok(Outcome::WouldChange);
    }
    in_place::write(&plan.changes)?;
    terminal::print(&(changes(&plan) + &compiled(&plan)))?;
    Ok(Outcome::Done)
}

fn changes(plan: &CompilePlan) -> String {
    let line = |FileChange { path, old, new, .. }: &FileChange| {
        let verb = match (old, new) {
            (None, _) => "Created",
            (_, None) => "Deleted",
            _ => "Updated",
        };
        format!("{verb} {}\n", Escaped(&path.display().to_string()))
    };
    plan.changes.iter().map(line).collect()
}

fn compiled(CompilePlan { sources, builds, .. }: &CompilePlan) -> String {
    let files = if *sources == 1 { "1 compiled file is".to_owned() } else { format!("{sources} compiled files are") };
    let builds = if *builds == 1 { "1 build gives".to_owned() } else { format!("{builds} builds give") };
    match sources {
        0 => "There is nothing to compile, as no `transformers:` list names a config.\n".to_owned(),
        _ => format!("{files} up to date, and {builds} the same resources as with the plugin.\n"),
    }
}

fn undone(plan: &CompilePlan) -> &'static str {
    if plan.changes.is_empty() {
        "Nothing is compiled, so there is nothing to undo.\n"
    } else {
        "The builds need the plugin again.\n"
    }
}
