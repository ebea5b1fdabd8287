//! A temporary folder, and the user's kustomize run in it with this program as its plugin.

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::errors::finding_of;
use super::temporary::{Temporary, uninterrupted};
use super::{disk, git, install, variables};
use crate::diagnostics::{Finding, Report, Rule};
use crate::kustomize::{CAPTURE_KIND, CAPTURE_SCRIPT, CAPTURE_VARIABLE, File, Flags, PluginFinding, Ran, Scratch};

const PRIVATE: u32 = 0o700;

/// The file, among a build's captures, to which this program as a plugin appends its findings.
const FINDINGS: &str = "findings";

/// The file, among a build's captures, that `NO_DOCKER` leaves.
const WANTED_CONTAINER: &str = "wanted-container";

/// Stands in for docker. A remote base may name a container, and we see no config of such a base before it runs.
const NO_DOCKER: &str = "#!/bin/sh\n: >\"$KRM_PATCH_CAPTURE/wanted-container\"\nexit 1\n";

/// How far kustomize's heap may grow between collections, in percent. Go's own 100 makes a build a quarter slower.
const GO_HEAP_GROWTH: &str = "400";

/// The first that is installed builds.
const BUILDERS: [[&str; 2]; 2] = [["kustomize", "build"], ["kubectl", "kustomize"]];

pub(super) struct TemporaryFolder {
    whole: Temporary,
    root: PathBuf,
    plugins: PathBuf,
    /// The PATH of a build, unless the user allows containers.
    path_without_docker: Option<OsString>,
}

impl TemporaryFolder {
    pub(super) fn new(flags: &Flags) -> Result<Self> {
        let whole = Temporary::private_folder().map_err(unwritable)?;
        let real = whole.path().canonicalize().map_err(unwritable)?;
        let (root, plugins) = (real.join("mirror"), real.join("plugins"));

        let capture = uninterrupted(|| install::link_kustomize_plugins(&plugins))?
            .join(CAPTURE_KIND.to_lowercase())
            .join(CAPTURE_KIND);
        write_file(&capture, &File { text: CAPTURE_SCRIPT.to_owned(), mode: Some(PRIVATE) }).map_err(unwritable)?;
        if flags.has_user_enabled_plugins() {
            link_other_plugins(&plugins).map_err(unwritable)?;
            return Ok(Self { whole, root, plugins, path_without_docker: None });
        }
        let programs = real.join("bin");
        write_file(&programs.join("docker"), &File { text: NO_DOCKER.to_owned(), mode: Some(PRIVATE) })
            .map_err(unwritable)?;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([programs].into_iter().chain(env::split_paths(&inherited)));
        Ok(Self { whole, root, plugins, path_without_docker: Some(path.context("TMPDIR cannot be put on PATH")?) })
    }

    fn run(&self, folder: &Path, flags: &Flags) -> Result<Ran> {
        let own = tempfile::tempdir_in(self.whole.path()).map_err(unwritable)?;
        let own_path = own.path().canonicalize().map_err(unwritable)?;
        let captures = own_path.join("captures");
        fs::create_dir(&captures).map_err(unwritable)?;

        let run = |[program, subcommand]: [&str; 2]| {
            git::child_process(program)
                .arg(subcommand)
                .args(flags.words())
                .arg(folder)
                .env(install::KUSTOMIZE_VARIABLE, &self.plugins)
                .env(CAPTURE_VARIABLE, &captures)
                .env_remove(variables::LOG)
                .env("GOGC", env::var_os("GOGC").unwrap_or_else(|| GO_HEAP_GROWTH.into()))
                .envs(flags.is_unrestricted().then_some((variables::LOAD_RESTRICTOR, "none")))
                // When a plugin fails, kustomize leaves its copy of the config behind.
                .env("TMPDIR", &own_path)
                .envs(self.path_without_docker.iter().map(|path| ("PATH", path)))
                .output()
        };
        let is_absent = |ran: &io::Result<_>| ran.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound);
        let Some(ran) = BUILDERS.into_iter().map(run).find(|ran| !is_absent(ran)) else {
            let message = "kustomize is not on PATH, nor is kubectl, so nothing can be built";
            bail!(Finding::error(Rule::NotBuilt, message).help("install one of them, then run this again"));
        };
        let ran = ran.context("cannot run kustomize")?;
        let stdout = if ran.status.success() {
            Ok(String::from_utf8(ran.stdout).context("kustomize's output is not UTF-8 text")?)
        } else {
            Err(ran.status.to_string())
        };
        let stderr = String::from_utf8_lossy(&ran.stderr).into_owned();
        let mut captures = texts_in(&captures)?;
        let findings = captures.remove(FINDINGS).unwrap_or_default();
        let wanted_container = captures.remove(WANTED_CONTAINER).is_some();
        Ok(Ran { stdout, stderr, wanted_container, findings, captures })
    }
}

impl Scratch for TemporaryFolder {
    fn root(&self) -> &Path {
        &self.root
    }

    fn make_folder(&self, path: &Path) -> Result<(), Finding> {
        uninterrupted(|| fs::create_dir_all(path)).map_err(unwritable)
    }

    fn copy(&self, original: &Path, path: &Path) -> Result<(), Finding> {
        if fs::File::open(original).is_ok() {
            fs::copy(original, path).map_err(unwritable)?;
        }
        Ok(())
    }

    fn link(&self, target: &Path, path: &Path) -> Result<(), Finding> {
        symlink(target, path).map_err(unwritable)
    }

    fn write(&self, path: &Path, file: &File) -> Result<(), Finding> {
        // Writing through a link would change the user's own file.
        if path.symlink_metadata().is_ok() {
            fs::remove_file(path).map_err(unwritable)?;
        }
        write_file(path, file).map_err(unwritable)
    }

    fn remove(&self, folder: &Path) {
        // Whatever stays goes with the whole temporary folder.
        drop(fs::remove_dir_all(folder));
    }

    fn run_kustomize(&self, folder: &Path, flags: &Flags) -> Result<Ran, Finding> {
        self.run(folder, flags).map_err(finding_of)
    }

    fn git_remotes(&self, checkout: &Path) -> Vec<String> {
        git::remotes(checkout)
    }

    fn ignored_by_git(&self, paths: &[PathBuf]) -> HashSet<PathBuf> {
        git::ignored(paths)
    }
}

/// Hands the findings to the command whose build runs this process as a plugin, if there is one.
pub(super) fn relay_findings(report: &Report) {
    let Some(captures) = variables::path(CAPTURE_VARIABLE) else { return };
    let lines: String = report.findings().into_iter().map(PluginFinding::to_line).collect();
    let file = fs::File::options().create(true).append(true).open(captures.join(FINDINGS));
    // Without them, that command gives kustomize's own error.
    drop(file.and_then(|mut file| file.write_all(lines.as_bytes())));
}

fn unwritable(error: io::Error) -> Finding {
    Finding::error(Rule::FileAccess, format!("cannot write to a temporary folder: {error}")).help("check TMPDIR")
}

/// Makes the folders above it too.
fn write_file(path: &Path, file: &File) -> io::Result<()> {
    // Else this could make the temporary folder anew, just after a signal had it removed.
    uninterrupted(|| fs::create_dir_all(path.parent().unwrap_or(path)))?;
    fs::write(path, &file.text)?;
    file.mode.map_or(Ok(()), |mode| fs::set_permissions(path, Permissions::from_mode(mode)))
}

fn texts_in(folder: &Path) -> Result<BTreeMap<String, String>> {
    let mut texts = BTreeMap::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        texts.insert(file.file_name().to_string_lossy().into_owned(), disk::read_file(&file.path())?);
    }
    Ok(texts)
}

/// kustomize looks in one plugin folder only, so ours must offer what the user's has.
fn link_other_plugins(plugins: &Path) -> io::Result<()> {
    let Some(theirs) = install::kustomize_roots().find_map(|root| root.canonicalize().ok()) else { return Ok(()) };
    for group in fs::read_dir(theirs)?.flatten() {
        let link = plugins.join(group.file_name());
        if !link.exists() {
            symlink(group.path(), link)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::arguments::LoadRestrictor;
    use crate::cli::machine::Machine;
    use crate::kustomize::{Deployment, Kustomization};

    const FILES: [(&str, &str); 10] = [
        ("base/kustomization.yaml", "Resources: [pod.yaml]\n"),
        ("base/pod.yaml", ""),
        ("prod/kustomization.yaml", "resources: [../base]\ntransformers: [config.yaml]\n"),
        ("prod/config.yaml", "apiVersion: example.com/v1\nkind: Plugin\ndirectory: patches\n"),
        ("prod/patches/etcd.yaml", ""),
        ("prod/patches/.git", ""),
        ("prod/charts/app/Chart.yaml", ""),
        ("prod/videos/large", ""),
        ("prod/.git/HEAD", ""),
        ("other/kustomization.yaml", ""),
    ];

    #[test]
    fn a_private_copy_holds_what_builds_name_and_never_writes_through_a_link() {
        let repository = tempfile::tempdir().unwrap();
        let top = repository.path().canonicalize().unwrap();
        for (path, text) in FILES {
            write_file(&top.join(path), &text.to_owned().into()).unwrap();
        }
        let machine = Machine::new(&[], LoadRestrictor::RootOnly).unwrap();
        let session = machine.session();
        let prod = Deployment::plain(&Kustomization::read(&top.join("prod"), session.disk).unwrap());
        let workspace = session.workspace(&prod).unwrap();

        let copy = fs::read_dir(session.scratch.root()).unwrap().next().unwrap().unwrap().path();
        let twin = copy.join(top.strip_prefix("/").unwrap());
        let is_copied = |path: &&str| twin.join(path).canonicalize().is_ok_and(|real| real.starts_with(&twin));
        let left_out: Vec<_> = FILES.map(|(path, _)| path).into_iter().filter(|path| !is_copied(path)).collect();
        assert_eq!(left_out, ["prod/patches/.git", "prod/videos/large", "prod/.git/HEAD", "other/kustomization.yaml"]);
        assert!(twin.join("prod/videos/large").exists() && !twin.join("prod/.git").exists());

        let overlay = |path| workspace.write(&top.join(path), "new".to_owned());
        overlay("base/pod.yaml").unwrap();
        overlay("prod/videos/large").unwrap_err();
        assert_eq!(fs::read_to_string(twin.join("base/pod.yaml")).unwrap(), "new");
        for (path, text) in FILES {
            assert_eq!(fs::read_to_string(top.join(path)).unwrap(), text);
        }
    }
}
