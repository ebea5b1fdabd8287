//! The KRM function: a ResourceList in, and one out.

use anyhow::Result;

use super::arguments::LoadRestrictor;
use super::kpt_package::PackageFolder;
use super::terminal::Caller;
use super::{disk, terminal, variables};
use crate::diagnostics::Report;
use crate::krm::ResourceList;
use crate::pipeline::Pipeline;

/// Gives the caller that the input reveals.
pub(super) fn run(restrictor: LoadRestrictor, report: &mut Report) -> Result<Caller> {
    let list = ResourceList::read(&disk::parse_stdin()?)?;
    let mut resources = report.ok(list.resources());
    let mut pipeline = Pipeline::default();
    if let Some(resources) = &mut resources {
        // Only kpt tells where its items came from, and only kpt shows results.
        if resources.package_paths().next().is_some() && variables::explain() != Some(false) {
            report.record_changes();
        }
        let config = list.config();
        let folder = PackageFolder::new(config.as_ref(), resources, restrictor);
        pipeline.load_function_config(config, &folder, resources, report);
        pipeline.apply(resources, report);
    }
    let printed = terminal::print(&pipeline.finish(report, |report| list.write(resources.as_mut(), report)));
    let caller = if list.is_passed_by_kpt() { Caller::Kpt } else { Caller::ShowsStderr };
    // The process is about to end, and freeing every value one by one would take a tenth of the run.
    std::mem::forget((resources, pipeline));
    printed.map(|()| caller)
}
