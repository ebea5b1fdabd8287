//! The plugin folder that Helm 4 runs as a post-renderer.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use serde_json::json;

use super::git::child_process;
use super::{disk, terminal, variables};
use crate::diagnostics::{Finding, Rule, Severity};

pub(super) const VARIABLE: &str = "HELM_PLUGINS";
pub(super) const PLUGIN: &str = "krm-patch";
pub(super) const MANIFEST: &str = "plugin.yaml";

const HELM_3_FLAGS: &str = "--post-renderer krm-patch --post-renderer-args run --post-renderer-args --config=CONFIG";

pub(super) fn plugins_folder() -> Option<PathBuf> {
    // The variable may be a list of folders.
    let first_listed = variables::path(VARIABLE).and_then(|list| env::split_paths(&list).next());
    first_listed.or_else(|| Some(data_home()?.join("plugins")))
}

fn data_home() -> Option<PathBuf> {
    let in_home = if cfg!(target_os = "macos") { "Library/helm" } else { ".local/share/helm" };
    variables::path("HELM_DATA_HOME")
        .or_else(|| Some(variables::path("XDG_DATA_HOME")?.join("helm")))
        .or_else(|| Some(variables::path("HOME")?.join(in_home)))
}

pub(super) fn manifest() -> Result<String> {
    // Helm splits the command at spaces before it expands variables, so the program's own path cannot stand there.
    let command = format!("${{HELM_PLUGIN_DIR}}/{PLUGIN}");
    Ok(serde_yaml::to_string(&json!({
        "apiVersion": "v1",
        "type": "postrenderer/v1",
        "name": PLUGIN,
        "version": env!("CARGO_PKG_VERSION"),
        "runtime": "subprocess",
        "runtimeConfig": {"platformCommand": [{"command": command, "args": ["post-render"]}]},
    }))?)
}

/// Both versions look in one folder, and Helm 3 loads no plugin at all once it meets a manifest that it cannot parse.
/// Every post-renderer's is such a one.
pub(super) fn spare_helm_3(folder: &Path) -> Result<(), Finding> {
    let is_only_helm = is_helm_3("helm");
    if !is_only_helm && !is_helm_3("helm3") {
        return Ok(());
    }
    let harm = format!("a plugin for Helm 4 in {} stops Helm 3 from loading any plugin", folder.display());
    let own_folder = format!("give Helm 4 a folder of its own, with --dir and {VARIABLE}");
    if is_only_helm {
        let hint = format!("Helm 3 needs none, as it takes {HELM_3_FLAGS}; or {own_folder}");
        return Err(Finding::error(Rule::Usage, format!("helm is Helm 3, and {harm}")).help(hint));
    }
    if holds_helm_3_plugin(folder) {
        return Err(Finding::error(Rule::Usage, format!("helm3 has plugins, and {harm}")).help(own_folder));
    }
    terminal::warn(
        Finding::new(Severity::Warning, Rule::Usage, harm).help(format!("if helm3 needs one, {own_folder}")),
    );
    Ok(())
}

fn is_helm_3(program: &str) -> bool {
    let version = child_process(program).args(["version", "--short"]).output();
    version.is_ok_and(|version| version.stdout.starts_with(b"v3."))
}

fn holds_helm_3_plugin(folder: &Path) -> bool {
    let plugins = fs::read_dir(folder).into_iter().flatten().flatten();
    let manifests = plugins.filter_map(|plugin| disk::parse_file(&plugin.path().join(MANIFEST)).ok());
    manifests.filter_map(|manifest| manifest.documents().next()).any(|plugin| plugin.get("apiVersion").is_none())
}
