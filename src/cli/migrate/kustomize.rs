//! Runs the user's kustomize on the scratch copy, with this program as its plugin.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::component::{self, Files};
use super::scratch::Scratch;
use crate::cli::arguments::LoadRestrictor;
use crate::cli::terminal::LOG_VARIABLE;
use crate::cli::{disk, install};
use crate::krm::{API_VERSION, Input};

const ENABLE_PLUGINS: &str = "--enable-alpha-plugins";
const UNRESTRICTED: &str = "LoadRestrictionsNone";

/// A plugin that saves the resources which reach it, and ends the build.
const CAPTURE_SCRIPT: &str = "#!/bin/sh\ncommand -p cat >\"$KRM_PATCH_CAPTURE\"\nexit 1\n";

pub(super) fn capturing_component() -> Files {
    component::running(format!("apiVersion: {API_VERSION}\nkind: Capture\nmetadata:\n  name: capture\n"))
}

/// The flags of `kustomize build`.
pub(super) struct Flags(pub(super) Vec<String>);

impl Flags {
    pub(super) fn new(given: &[String], restrictor: LoadRestrictor) -> Result<Self> {
        let is_diverting =
            |flag: &&String| ["-o", "--output", "-h"].iter().any(|it| flag.starts_with(it)) || *flag == "--help";
        if let Some(flag) = given.iter().find(is_diverting) {
            bail!("with {flag} kustomize prints no build to compare; leave it out");
        }
        let mut flags = Self(vec![ENABLE_PLUGINS.to_owned()]);
        flags.0.extend(given.iter().filter(|flag| *flag != ENABLE_PLUGINS).cloned());
        if restrictor != flags.restrictor() && restrictor == LoadRestrictor::None {
            flags.0.extend(["--load-restrictor", UNRESTRICTED].map(str::to_owned));
        }
        Ok(flags)
    }

    pub(super) fn restrictor(&self) -> LoadRestrictor {
        let is_lifted = self.0.iter().any(|flag| flag.ends_with(UNRESTRICTED));
        if is_lifted { LoadRestrictor::None } else { LoadRestrictor::RootOnly }
    }
}

pub(super) struct Build {
    /// The resources, or why there are none.
    pub(super) output: Result<String, String>,
    /// What this program said as a plugin, in any layer.
    pub(super) messages: String,
}

pub(super) struct Kustomize<'a> {
    scratch: &'a Scratch,
    flags: &'a Flags,
}

impl<'a> Kustomize<'a> {
    pub(super) fn new(scratch: &'a Scratch, flags: &'a Flags) -> Result<Self> {
        let plugins = scratch.beside("plugins");
        let capture = install::link_kustomize_plugins(&plugins)?.join("capture");
        fs::create_dir(&capture)
            .and_then(|()| fs::write(capture.join("Capture"), CAPTURE_SCRIPT))
            .and_then(|()| fs::set_permissions(capture.join("Capture"), fs::Permissions::from_mode(0o700)))
            .and_then(|()| link_other_plugins(&plugins))
            .context("cannot set up the plugins in the temporary folder; check TMPDIR")?;
        Ok(Self { scratch, flags })
    }

    pub(super) fn build(&self) -> Result<Build> {
        let log = self.scratch.beside("log");
        fs::write(&log, "")?;
        let ran = Command::new("kustomize")
            .arg("build")
            .args(&self.flags.0)
            .arg(&self.scratch.copy)
            .env(install::KUSTOMIZE_VARIABLE, self.scratch.beside("plugins"))
            .env("KRM_PATCH_CAPTURE", self.scratch.beside("captured"))
            .env(LOG_VARIABLE, &log)
            // When a plugin fails, kustomize leaves its copy of the config behind.
            .env("TMPDIR", self.scratch.beside(""))
            .stdin(Stdio::null())
            .output();
        ensure!(
            !ran.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound),
            "kustomize is not on PATH, so the builds cannot be compared; install it, then run this again"
        );
        let ran = ran.context("cannot run kustomize")?;
        let messages = self.scratch.as_if_original(&disk::read_file(&log)?);
        let output = if ran.status.success() {
            Ok(String::from_utf8(ran.stdout).context("kustomize's output is not UTF-8 text")?)
        } else {
            let stderr = self.scratch.as_if_original(&String::from_utf8_lossy(&ran.stderr));
            let ours = messages.lines().find_map(|line| line.strip_prefix("error: ")).map(str::to_owned);
            Err(ours.or_else(|| cause(&stderr)).unwrap_or_else(|| format!("kustomize ended with {}", ran.status)))
        };
        Ok(Build { output, messages })
    }

    /// Builds as far as `capturing_component`. Gives the resources there, or why the build did not get there.
    pub(super) fn capture(&self) -> Result<Result<Input, String>> {
        let (build, captured) = (self.build()?, self.scratch.beside("captured"));
        if captured.exists() {
            return disk::parse_file(&captured).map(Ok);
        }
        Ok(Err(build.output.err().unwrap_or_else(|| "kustomize ran no plugin".to_owned())))
    }
}

/// kustomize looks in one plugin folder only, so ours must offer what the user's has.
fn link_other_plugins(plugins: &Path) -> std::io::Result<()> {
    let Some(theirs) = install::kustomize_roots().find_map(|root| root.canonicalize().ok()) else { return Ok(()) };
    for group in fs::read_dir(theirs)?.flatten() {
        let link = plugins.join(group.file_name());
        if !link.exists() {
            symlink(group.path(), link)?;
        }
    }
    Ok(())
}

/// kustomize's error, up to where it starts to quote a patch or a generator's literals, which may be a Secret's.
fn cause(stderr: &str) -> Option<String> {
    /// These errors go on with names alone.
    const HARMLESS: [&str; 6] = [
        "json: unknown field ",
        "fieldPath ",
        "unable to find field ",
        "nothing selected by ",
        "no matches for Id ",
        "no resource matches strategic merge patch ",
    ];
    let line = stderr.lines().find(|line| line.starts_with("Error: ") || line.starts_with("panic: "))?;
    let line = line.trim_start_matches("Error: ");
    Some(match line.split_once(['`', '"', '[', '{']) {
        Some((start, _)) if !HARMLESS.iter().any(|words| start.contains(words)) => format!("{start}..."),
        _ => line.to_owned(),
    })
}
