//! `diff` in the repository of 200 kustomizations, beside building once what the change reaches.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};

use super::audit::{COMMIT, cpu_seconds, shell, table, write_repository};

/// One base gets a new value and loses a field, so that the lines of both sides are traced.
pub(crate) fn against_builds(scratch: &Path) -> Result<()> {
    let root = scratch.join("checkout");
    write_repository(&root)?;
    shell(&root, COMMIT).run(&[], Stdio::null())?;
    let base = root.join("1/base/web.yaml");
    fs::write(&base, fs::read_to_string(&base)?.replace("app:1", "app:2").replace("name: http, ", ""))?;

    let builds = shell(&root, r#"for top in 1/*-*; do kustomize build "$top" || exit; done"#);
    let diff = shell(&root, r#""$0" diff HEAD"#);
    let said = String::from_utf8(diff.run(&[], Stdio::piped())?.stdout)?;
    ensure!(said.starts_with("2 changes in 6 of 120 deployments."), "diff said: {said}");

    let rows = [
        ("`kustomize build` of the 6 overlays that it reaches", cpu_seconds(&builds, "")?),
        ("`krm-patch diff`", cpu_seconds(&diff, "")?),
    ];
    table("A change of one base among 200 kustomizations", &rows);
    Ok(())
}
