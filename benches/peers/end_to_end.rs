//! A whole `kustomize build` in each way to run, beside kustomize's own `patches:`.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};

use super::workload::{Patcher, Workload};
use super::{BINARY, Job, heading, measure, row};

pub(crate) fn against_patches(scratch: &Path) -> Result<()> {
    let workload = Workload::new(1000, 200, "");
    let [plugins, compiled] = ["plugins", "compiled"].map(|name| scratch.join(name).display().to_string());
    let mut plugin = Job::kustomize(&workload, &scratch.join("plugin"), Patcher::Plugin)?;
    plugin.words.splice(0..0, ["env".to_owned(), format!("KUSTOMIZE_PLUGIN_HOME={plugins}")]);
    workload.write_kustomization(compiled.as_ref(), Patcher::Plugin)?;
    let jobs = [
        Job::kustomize(&workload, &scratch.join("built-in"), Patcher::BuiltIn)?,
        Job::new(&["kustomize", "build", &compiled]),
        plugin,
        Job::kustomize(&workload, &scratch.join("exec"), Patcher::Function(BINARY))?,
        Job::kustomize(&workload, &scratch.join("cat"), Patcher::Function("cat"))?,
        // Each run does all of the work again, and only finds that it has nothing to write.
        Job::new(&[BINARY, "compile", &compiled]),
    ];
    let [built_in, ours @ .., _cat, compile] = &jobs;
    Job::new(&[BINARY, "install", "kustomize", "--dir", &plugins]).run(&[], Stdio::null())?;
    compile.run(&[], Stdio::null())?;
    ensure_same_output(built_in, ours)?;

    let figures = measure(&jobs)?;
    heading("`kustomize build`, 1000 resources, 200 patches", "built-in");
    let names = [
        "built-in `patches:`",
        "the compiled files",
        "`krm-patch` as the plugin",
        "`krm-patch` as an exec function",
        "`cat` as an exec function",
        "`krm-patch compile` itself",
    ];
    names.into_iter().zip(&figures).for_each(|(name, its)| row(name, its, &figures[0]));
    Ok(())
}

fn ensure_same_output(built_in: &Job, ours: &[Job]) -> Result<()> {
    let wanted = built_in.run(&[], Stdio::piped())?.stdout;
    for job in ours {
        ensure!(job.run(&[], Stdio::piped())?.stdout == wanted, "{:?} did not do the work of `patches:`", job.words);
    }
    Ok(())
}
