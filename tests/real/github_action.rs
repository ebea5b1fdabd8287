//! The script behind `action.yml`, on a local archive and with the variables that the action and a runner set.

use std::path::Path;

use crate::support::web::WEB;
use crate::support::{BINARY, Folder, Ran, documents, project};

const BOTH_SOURCES: &str = "\
resources: [web.yaml]
patches:
- target: {name: web}
  patch: |
    - op: add
      path: /spec/template/spec/volumes
      value: [{name: data, emptyDir: {}, secret: {secretName: data}}]
";

struct Job {
    checkout: Folder,
    /// Holds the archive, and the files that the runner reads afterwards.
    runner: Folder,
    checksum: String,
}

impl Job {
    fn new() -> Self {
        let checkout =
            Folder::with(&[("my app/web.yaml", WEB), ("my app/kustomization.yaml", "resources: [web.yaml]\n")]);
        let commit = "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base";
        checkout.run("sh", &["-c", commit]).success();
        let runner = Folder::with(&[("path", ""), ("summary", "")]);
        let binaries = Path::new(BINARY).parent().unwrap().to_str().unwrap();
        runner.run("tar", &["-c", "-I", "gzip -1", "-f", "release.tar.gz", "-C", binaries, "krm-patch"]).success();
        let checksum = runner.run("sha256sum", &["release.tar.gz"]).success().split(' ').next().unwrap().to_owned();
        Self { checkout, runner, checksum }
    }

    /// Sets just the variables that `action.yml` names, so that the two cannot drift apart.
    fn run(&self, checksum: &str, since: &str) -> Ran {
        let action = documents(&std::fs::read_to_string(project("action.yml")).unwrap()).remove(0);
        let step = &action["runs"]["steps"][0];
        let url = format!("file://{}/release.tar.gz", self.runner.path().display());
        let mut command = self.checkout.command("bash", &["-c", step["run"].as_str().unwrap()]);
        for (variable, expression) in step["env"].as_object().unwrap() {
            let value = match expression.as_str().unwrap().trim_matches(['$', '{', '}', ' ']) {
                "inputs.sha256" => checksum,
                "inputs.url" => &url,
                "inputs.paths" => "my app\n",
                "inputs.since" => since,
                _ => "",
            };
            command.env(variable, value);
        }
        // Only the installed binary may be found.
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")]).env("GITHUB_ACTION_PATH", project(""));
        let files = [("RUNNER_TEMP", ""), ("GITHUB_PATH", "path"), ("GITHUB_STEP_SUMMARY", "summary")];
        Ran::of(command.envs(files.map(|(variable, name)| (variable, self.runner.path().join(name)))))
    }
}

#[test]
#[ignore = "needs kustomize, git and curl"]
fn the_action_installs_audits_and_writes_the_diff() {
    let job = Job::new();
    let refused = job.run(&"0".repeat(64), "HEAD");
    assert!(refused.status == Some(1) && refused.stdout.contains("checksum"), "{refused:?}");
    assert_eq!(job.runner.read("path"), "");

    job.checkout.write("my app/web.yaml", WEB.replace("replicas: 1", "replicas: 4"));
    job.run(&job.checksum, &"0".repeat(40)).success();
    assert_eq!(job.runner.read("summary"), "");
    assert!(Path::new(job.runner.read("path").trim()).join("krm-patch").is_file());

    assert!(!job.run(&job.checksum, "HEAD").success().contains("::error"));
    assert!(job.runner.read("summary").contains("spec.replicas"), "{}", job.runner.read("summary"));

    job.checkout.write("my app/kustomization.yaml", BOTH_SOURCES);
    let failed = job.run(&job.checksum, "HEAD");
    assert!(failed.status == Some(1) && failed.stdout.contains("::error file=my app/kustomization.yaml"), "{failed:?}");
    assert!(job.runner.read("summary").contains("volumes"), "{}", job.runner.read("summary"));
}
