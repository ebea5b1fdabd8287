//! `krm-patch audit`, and the one step of `--fix` that writes to the user's folder.

use anyhow::Result;

use super::arguments::LoadRestrictor;
use super::machine::Machine;
use super::merge_base::MergeBase;
use super::{arguments, check, in_place, terminal};
use crate::audit::{Audit, Exclusions, Fixed};
use crate::compile;
use crate::diagnostics::{Escaped, Report, Severity};

pub(super) fn audit(arguments: &arguments::Audit, restrictor: LoadRestrictor, report: &mut Report) -> Result<()> {
    let machine = Machine::new(&arguments.build_flags, restrictor)?;
    let declarations = check::declarations_of(&arguments.cluster, report);
    if report.has_errors() {
        return Ok(());
    }
    let audit = Audit {
        paths: &arguments.paths,
        exclusions: &Exclusions::new(&arguments.exclude, &arguments.paths, &machine.disk)?,
        declarations: &declarations,
        stale_files: compile::stale_files,
        session: machine.session(),
    };
    if let Some(reference) = &arguments.since {
        let merge_base = MergeBase::of(reference, &arguments.paths, &machine.disk)?;
        return Ok(audit.report_since(merge_base.files(), report)?);
    }
    if !arguments.fix {
        return Ok(audit.report(report)?);
    }

    let fixed = audit.fix(report)?;
    in_place::write(&fixed.changes)?;
    terminal::print_message(&summary(&fixed, report));
    Ok(())
}

fn summary(fixed: &Fixed, report: &Report) -> String {
    let mut lines = String::new();
    for finding in &fixed.findings {
        let place = finding.location.as_ref().map(ToString::to_string).unwrap_or_default();
        lines += &format!("fixed: {} [{}]\n", Escaped(&format!("{place}: {}", finding.path)), finding.rule);
    }
    if report.findings().iter().any(|finding| finding.severity != Severity::Info) {
        lines += "--fix has no safe way to mend what is left:\n";
    }
    lines
}
