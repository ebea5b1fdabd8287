//! `audit` beside plain builds, on 200 kustomizations in three layers and on one wide layer. It builds on all cores, so
//! these tables have CPU time.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::{BINARY, Job};

const ROUNDS: usize = 3;

pub(crate) const COMMIT: &str =
    "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm all";

/// Of the wide layer. Each is a Deployment and a Service.
const WIDE_APPS: usize = 150;

const APPS: usize = 20;
const STAGES: [&str; 3] = ["dev", "staging", "prod"];
const REGIONS: [&str; 2] = ["east", "west"];

pub(crate) const WORKLOAD: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  selector:
    matchLabels: {app: NAME}
  template:
    metadata:
      labels: {app: NAME}
    spec:
      containers:
      - name: app
        image: app:1
        env: [{name: LEVEL, value: info}]
        envFrom: [{configMapRef: {name: settings}}]
        volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, emptyDir: {}}]
---
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec:
  selector: {app: NAME}
  ports: [{name: http, port: 80}]
";

const BASE: &str = "resources: [web.yaml, worker.yaml]\nconfigMapGenerator: [{name: settings, literals: [a=b]}]\n";

const STAGE: &str = "resources: [../base]\nnamespace: stage\npatches: [{path: web.yaml}, {path: worker.yaml}]\n";

/// Without a null in the place of `NULL`, it leaves the volume with two sources.
const STORAGE: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  template:
    spec:
      containers: [{name: app, env: [{name: LEVEL, value: warn}]}]
      volumes: [{name: data, NULLpersistentVolumeClaim: {claimName: NAME}}]
";

const REGION: &str = "\
resources: [../STAGE]
namePrefix: region-
patches:
- target: {kind: Deployment, name: web}
  patch: |
    - {op: add, path: /spec/replicas, value: 3}
- patch: |
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec: {type: LoadBalancer}
";

/// One patch of the whole repository has a fault.
pub(crate) fn write_repository(root: &Path) -> Result<()> {
    let write = |path: String, text: &str| {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(root)).and_then(|()| fs::write(&path, text))
    };
    for app in 0..APPS {
        write(format!("{app}/base/kustomization.yaml"), BASE)?;
        for name in ["web", "worker"] {
            write(format!("{app}/base/{name}.yaml"), &WORKLOAD.replace("NAME", name))?;
            for stage in STAGES {
                let null = if (app, stage, name) == (0, "prod", "web") { "" } else { "emptyDir: null, " };
                write(format!("{app}/{stage}/{name}.yaml"), &STORAGE.replace("NAME", name).replace("NULL", null))?;
            }
        }
        for stage in STAGES {
            write(format!("{app}/{stage}/kustomization.yaml"), STAGE)?;
            for region in REGIONS {
                write(format!("{app}/{stage}-{region}/kustomization.yaml"), &REGION.replace("STAGE", stage))?;
            }
        }
    }
    Ok(())
}

/// 300 resources, 40 strategic patches, and 20 JSON Patches that select by label. Ten resources have one of each.
fn write_wide_layer(root: &Path) -> Result<()> {
    let (mut resources, mut entries) = (Vec::new(), Vec::new());
    fs::create_dir_all(root)?;
    for number in 0..WIDE_APPS {
        let name = format!("app-{number}");
        resources
            .push(WORKLOAD.replacen("{name: NAME}", "{name: NAME, labels: {app: NAME}}", 1).replace("NAME", &name));
        if number % 5 == 0 || number % 15 == 1 {
            fs::write(
                root.join(format!("{name}.yaml")),
                STORAGE.replace("NAME", &name).replace("NULL", "emptyDir: null, "),
            )?;
            entries.push(format!("- path: {name}.yaml\n"));
        }
        if number % 15 == 0 || number % 15 == 2 {
            let patch = "'- {op: add, path: /spec/replicas, value: 3}'";
            entries.push(format!("- {{target: {{labelSelector: app={name}}}, patch: {patch}}}\n"));
        }
    }
    fs::write(root.join("all.yaml"), resources.join("---\n"))?;
    Ok(fs::write(root.join("kustomization.yaml"), format!("resources: [all.yaml]\npatches:\n{}", entries.concat()))?)
}

/// A script that runs in `root`, with the binary as `$0`.
pub(crate) fn shell(root: &Path, script: &str) -> Job {
    Job::new(&["sh", "-c", &format!(r#"cd "$1" && {script}"#), BINARY, &root.display().to_string()])
}

/// The median CPU seconds of a job and all its children. What it prints must end with `ending`.
pub(crate) fn cpu_seconds(job: &Job, ending: &str) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let output = job.run(&["time", "--format=%U %S"], Stdio::piped())?;
        let [said, timing] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        ensure!(said.ends_with(ending), "it said: {said}");
        let (user, system) = timing.lines().last().and_then(|line| line.split_once(' ')).context("no timing")?;
        times.push(user.parse::<f64>()? + system.parse::<f64>()?);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[ROUNDS / 2])
}

pub(crate) fn table(title: &str, rows: &[(&str, f64)]) {
    println!("\n| {title} | CPU seconds | time / builds |\n|---|--:|--:|");
    for (name, seconds) in rows {
        println!("| {name} | {seconds:.2} | {:.2} |", seconds / rows[0].1);
    }
}

pub(crate) fn against_builds(scratch: &Path) -> Result<()> {
    let root = &scratch.join("repository");
    write_repository(root)?;
    let change = "sed -i 's/value: 3/value: 4/' 0/prod-east/kustomization.yaml";
    shell(root, &format!("{COMMIT} && {change}")).run(&[], Stdio::null())?;
    let builds = shell(root, r#"for top in */*-*; do kustomize build "$top" || exit; done"#);
    let whole = shell(root, r#"{ "$0" audit 2>&1; test $? = 1; }"#);
    let since = shell(root, r#""$0" audit --since HEAD 2>&1"#);
    let rows = [
        ("`kustomize build` of the 120 top-level ones", cpu_seconds(&builds, "")?),
        ("`krm-patch audit`", cpu_seconds(&whole, "in 200 kustomizations: 1 error, 0 warnings, 0 advice.\n")?),
        (
            "`krm-patch audit --since`, after a change to one",
            cpu_seconds(&since, "in 3 kustomizations: nothing found.\n")?,
        ),
    ];
    table("200 kustomizations in three layers", &rows);

    let root = &scratch.join("wide");
    write_wide_layer(root)?;
    let summary = "60 patches in 1 kustomization: nothing found.\n";
    let rows = [
        ("`kustomize build`", cpu_seconds(&shell(root, "kustomize build"), "")?),
        ("`krm-patch audit`", cpu_seconds(&shell(root, r#""$0" audit 2>&1"#), summary)?),
    ];
    table("One layer of 300 resources and 60 patches", &rows);
    Ok(())
}
