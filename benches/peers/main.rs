//! Measures krm-patch beside kustomize and yq, and against itself on ten times the input. It needs those two and
//! GNU time on PATH.
#![expect(clippy::print_stdout, reason = "the figures are this program's output")]

mod audit;
mod blame;
mod check;
mod diff;
mod embedded;
mod end_to_end;
mod hard;
mod workload;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use workload::{Patcher, Workload};

const BINARY: &str = env!("CARGO_BIN_EXE_krm-patch");

/// The commands of one comparison take turns, so that a busy spell slows them alike.
const ROUNDS: usize = 5;
/// In its turn a command runs at least once, and again until this has passed.
const TURN: Duration = Duration::from_millis(400);

struct Job {
    words: Vec<String>,
    stdin: PathBuf,
    /// The exit status that it must have.
    status: i32,
}

struct Figures {
    milliseconds: f64,
    mebibytes: f64,
}

impl Job {
    fn new(words: &[&str]) -> Self {
        Self { words: words.iter().map(ToString::to_string).collect(), stdin: "/dev/null".into(), status: 0 }
    }

    fn on_list(words: &[&str], workload: &Workload, file: PathBuf) -> Result<Self> {
        fs::write(&file, workload.resource_list())?;
        Ok(Self { stdin: file, ..Self::new(words) })
    }

    fn kustomize(workload: &Workload, folder: &Path, patcher: Patcher<'_>) -> Result<Self> {
        workload.write_kustomization(folder, patcher)?;
        let words = ["kustomize", "build", "--enable-alpha-plugins", "--enable-exec", &folder.display().to_string()];
        Ok(Self::new(&words))
    }

    fn run(&self, prefix: &[&str], stdout: Stdio) -> Result<std::process::Output> {
        let words: Vec<&str> = prefix.iter().copied().chain(self.words.iter().map(String::as_str)).collect();
        let output = Command::new(words[0]).args(&words[1..]).stdin(File::open(&self.stdin)?).stdout(stdout).output();
        let output = output.with_context(|| format!("cannot run {}", words[0]))?;
        ensure!(
            output.status.code() == Some(self.status),
            "{words:?} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(output)
    }

    fn peak_mebibytes(&self) -> Result<f64> {
        let report = String::from_utf8(self.run(&["time", "--format=%M"], Stdio::null())?.stderr)?;
        Ok(report.lines().last().unwrap_or_default().parse::<f64>()? / 1024.0)
    }
}

/// The median wall time and the peak resident memory of each job.
fn measure<const N: usize>(jobs: &[Job; N]) -> Result<[Figures; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..ROUNDS {
        for (job, times) in jobs.iter().zip(&mut times) {
            let turn = Instant::now();
            while turn.elapsed() < TURN {
                let start = Instant::now();
                job.run(&[], Stdio::null())?;
                times.push(start.elapsed());
            }
        }
    }
    let mut figures = times.map(|mut times| {
        times.sort();
        Figures { milliseconds: times[times.len() / 2].as_secs_f64() * 1000.0, mebibytes: 0.0 }
    });
    for (job, figures) in jobs.iter().zip(&mut figures) {
        figures.mebibytes = job.peak_mebibytes()?;
    }
    Ok(figures)
}

fn heading(title: &str, baseline: &str) {
    println!("\n| {title} | ms | MiB | time / {baseline} | memory / {baseline} |\n|---|--:|--:|--:|--:|");
}

fn row(name: &str, figures: &Figures, baseline: &Figures) {
    let Figures { milliseconds, mebibytes } = figures;
    let (time, memory) = (milliseconds / baseline.milliseconds, mebibytes / baseline.mebibytes);
    println!("| {name} | {milliseconds:.1} | {mebibytes:.1} | {time:.2} | {memory:.1} |");
}

fn against_peers(resources: usize, patches: usize, scratch: &Path) -> Result<()> {
    let workload = Workload::new(resources, patches, "");
    let jobs = [
        Job::on_list(&[BINARY], &workload, scratch.join("list.yaml"))?,
        Job::on_list(&["yq", "."], &workload, scratch.join("list.yaml"))?,
        Job::kustomize(&workload, &scratch.join("built-in"), Patcher::BuiltIn)?,
    ];
    let [ours, yq, kustomize] = measure(&jobs)?;
    let megabytes = workload.resource_list().len() as f64 / 1e6;
    heading(&format!("{resources} resources, {patches} patches, {megabytes:.2} MB"), "ours");
    row("`krm-patch`, the function alone", &ours, &ours);
    row("`yq .`", &yq, &ours);
    row("`kustomize build` with `patches:`", &kustomize, &ours);
    Ok(())
}

fn scaling(scratch: &Path) -> Result<()> {
    let targets = [
        ("untargeted", ""),
        ("targets by name", "target: {kind: Deployment, name: NAME}"),
        ("targets by pattern", "target: {kind: Deployment, name: '.*-NUMBER'}"),
        ("targets by label", "target: {labelSelector: app.kubernetes.io/name=NAME}"),
    ];
    let pairs =
        targets.map(|(name, target)| (name, [Workload::new(1000, 200, target), Workload::new(10_000, 2000, target)]));
    let one_list = ("one list of 10,000 elements", [1000, 10_000].map(Workload::one_list));
    heading("Ten times the input", "a tenth");
    for (name, [small, large]) in pairs.into_iter().chain([one_list]) {
        let small = Job::on_list(&[BINARY], &small, scratch.join("small.yaml"))?;
        let [small, large] = measure(&[small, Job::on_list(&[BINARY], &large, scratch.join("large.yaml"))?])?;
        row(name, &large, &small);
    }
    Ok(())
}

type Part = fn(&Path) -> Result<()>;

const PARTS: [(&str, Part); 11] = [
    ("peers", |scratch| against_peers(1000, 200, scratch)),
    ("small", |scratch| against_peers(30, 5, scratch)),
    ("check", check::against_yq),
    ("scaling", scaling),
    ("hard", hard::scaling),
    ("embedded", embedded::scaling),
    ("memory", hard::memory),
    ("builds", end_to_end::against_patches),
    ("audit", audit::against_builds),
    ("blame", blame::against_builds),
    ("diff", diff::against_builds),
];

/// Runs the parts that the arguments name, or all of them.
fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let scratch = tempfile::tempdir()?;
    let mut parts = PARTS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name));
    parts.try_for_each(|(_, part)| part(scratch.path()))
}
