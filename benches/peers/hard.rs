//! The jobs whose cost could grow faster than their size, and the memory that a run takes at its worst.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::workload::{CONFIG, Workload};
use super::{BINARY, Job, heading, measure, row};

/// `krm-patch run` on a stream, with a Patch that has this body.
fn run(name: &str, stream: &str, body: &str, flags: &[&str], scratch: &Path) -> Result<Job> {
    let (config, stdin) = (scratch.join(format!("{name}-config.yaml")), scratch.join(format!("{name}.yaml")));
    fs::write(&config, format!("{CONFIG}{body}"))?;
    fs::write(&stdin, stream)?;
    let config = config.display().to_string();
    Ok(Job { stdin, ..Job::new(&[&[BINARY, "run", "-c", &config], flags].concat()) })
}

/// A ConfigMap with five keys for each patch, of which the patch changes one and adds another.
fn explained(patches: usize, scratch: &Path) -> Result<Job> {
    let keys: String = (0..patches * 5).map(|key| format!("  setting-{key}: old\n")).collect();
    let stream = format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: wide\ndata:\n{keys}");
    let entry = |key| format!("- target: {{name: wide}}\n  patch: 'data: {{setting-{key}: new, extra-{key}: new}}'\n");
    let entries: String = (0..patches).map(entry).collect();
    run(&format!("explained-{patches}"), &stream, &format!("patches:\n{entries}"), &["--explain"], scratch)
}

/// Five resources for each target.
fn unmatched(targets: usize, scratch: &Path) -> Result<Job> {
    let entry = |number| format!("- target: {{kind: Deployment, name: absent-{number}}}\n  patch: 'spec: {{}}'\n");
    let entries: String = (0..targets).map(entry).collect();
    let stream = Workload::new(targets * 5, 0, "").stream();
    let job = run(&format!("unmatched-{targets}"), &stream, &format!("patches:\n{entries}"), &[], scratch)?;
    Ok(Job { status: 1, ..job })
}

/// Nine resources of 1 MB, each of which every patch changes.
fn large_resources(patches: usize, scratch: &Path) -> Result<Job> {
    let field = |number| format!("    field{number}:\n      type: string\n      description: One of many fields.\n");
    let fields: String = (0..14_000).map(field).collect();
    let head = |number| format!("---\napiVersion: example.com/v1\nkind: Large\nmetadata:\n  name: large-{number}\n");
    let stream: String = (0..9).map(|number| format!("{}spec:\n  properties:\n{fields}", head(number))).collect();
    let entry =
        |number| format!("- target: {{kind: Large}}\n  patch: 'metadata: {{labels: {{step-{number}: done}}}}'\n");
    let entries: String = (0..patches).map(entry).collect();
    run(&format!("large-{patches}"), &stream, &format!("patches:\n{entries}"), &[], scratch)
}

pub(crate) fn scaling(scratch: &Path) -> Result<()> {
    heading("Ten times the job", "a tenth");
    let [small, large] = measure(&[explained(200, scratch)?, explained(2000, scratch)?])?;
    row("2000 patches on one resource, with `--explain`", &large, &small);
    let [small, large] = measure(&[unmatched(200, scratch)?, unmatched(2000, scratch)?])?;
    row("2000 targets that match nothing", &large, &small);
    let [small, large] = measure(&[large_resources(2, scratch)?, large_resources(20, scratch)?])?;
    row("20 patches on each of nine resources of 1 MB", &large, &small);
    Ok(())
}

pub(crate) fn memory(scratch: &Path) -> Result<()> {
    const LABEL_ALL: &str = "patches:\n- target: {kind: .*}\n  patch: 'metadata: {labels: {stage: live}}'\n";
    let stream = Workload::new(20_000, 0, "").stream();
    let input = stream.len() as f64 / f64::from(1 << 20);
    println!("\n| Every resource changes, {input:.0} MiB | MiB | memory / input |\n|---|--:|--:|");
    let deleting = format!("{LABEL_ALL}- target: {{name: shard-00002}}\n  patch: '$patch: delete'\n");
    let with_secret = format!("{stream}---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: token\n");
    let rows: [(&str, &str, &str, &[&str]); 5] = [
        ("`run`", &stream, LABEL_ALL, &[]),
        ("`run`, and each gets a quoted `${VAR}`", &stream, &LABEL_ALL.replace("live", "\"${STAGE}\""), &[]),
        ("`run --diff`", &stream, LABEL_ALL, &["--diff"]),
        ("`run --diff`, and one is deleted", &stream, &deleting, &["--diff"]),
        ("`run --diff`, one is deleted, and one is a Secret", &with_secret, &deleting, &["--diff"]),
    ];
    for (name, stream, patches, flags) in rows {
        let peak = run("memory", stream, patches, flags, scratch)?.peak_mebibytes()?;
        println!("| {name} | {peak:.1} | {:.1} |", peak / input);
    }
    Ok(())
}
