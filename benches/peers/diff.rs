//! `diff` in the repository of 200 kustomizations, beside building once what the change reaches.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};

use super::audit::write_repository;
use super::{BINARY, Job, heading, measure, row};

const COMMIT: &str = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm start";

/// One base gets a new value and loses a field, so that the lines of both sides are traced.
pub(crate) fn against_builds(scratch: &Path) -> Result<()> {
    let root = scratch.join("checkout");
    write_repository(&root)?;
    let shell =
        |script: &str| Job::new(&["sh", "-c", &format!("cd \"$1\" && {script}"), BINARY, &root.display().to_string()]);
    shell(COMMIT).run(&[], Stdio::null())?;
    let base = root.join("1/base/web.yaml");
    fs::write(&base, fs::read_to_string(&base)?.replace("app:1", "app:2").replace("name: http, ", ""))?;

    let jobs = [shell(r#"for top in 1/*-*; do kustomize build "$top" || exit; done"#), shell(r#""$0" diff HEAD"#)];
    let said = String::from_utf8(jobs[1].run(&[], Stdio::piped())?.stdout)?;
    ensure!(said.starts_with("2 changes in 6 of 120 deployments."), "diff said: {said}");

    let [builds, diff] = measure(&jobs)?;
    heading("A change of one base among 200 kustomizations", "builds");
    row("`kustomize build` of the 6 overlays that it reaches, in turn", &builds, &builds);
    row("`krm-patch diff`", &diff, &builds);
    Ok(())
}
