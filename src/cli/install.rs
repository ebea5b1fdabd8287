//! Puts the plugin links where kustomize looks, or the plugin folder where Helm 4 does.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::arguments::Tool;
use super::temporary::Temporary;
use super::{helm, terminal, variables};
use crate::diagnostics::{Finding, Rule};
use crate::krm::API_VERSION;
use crate::pipeline;

pub(super) const KUSTOMIZE_VARIABLE: &str = "KUSTOMIZE_PLUGIN_HOME";

pub(super) fn install(tool: Tool, dir: Option<PathBuf>) -> Result<()> {
    let (root, variable) = match tool {
        Tool::Kustomize => (kustomize_root(), KUSTOMIZE_VARIABLE),
        Tool::Helm => (helm::plugins_folder(), helm::VARIABLE),
    };
    if let (Tool::Helm, None, Some(shared)) = (&tool, &dir, &root) {
        helm::spare_helm_3(shared)?;
    }
    let setting = dir.as_deref().map(std::path::absolute).transpose()?;
    let setting = setting.map(|dir| format!("  export {variable}={}\n", quoted(&dir))).unwrap_or_default();
    let root = dir
        .or(root)
        .ok_or_else(|| Finding::error(Rule::Usage, format!("neither {variable} nor HOME is set")).help("pass --dir"))?;
    let (what, usage, hidden) = match tool {
        Tool::Kustomize => (
            format!("the kustomize plugin in {}", link_kustomize_plugins(&root)?.display()),
            "  kustomize build --enable-alpha-plugins DIR\n  kubectl kustomize --enable-alpha-plugins DIR\n",
            "Without a terminal, as in CI, kustomize hides a plugin's warnings when the build succeeds",
        ),
        Tool::Helm => (
            format!("the Helm 4 plugin in {}", write_helm_plugin(&root)?.display()),
            "  helm template CHART --post-renderer krm-patch --post-renderer-args CONFIG\n",
            "Without a terminal, as in CI, Helm hides all of a plugin's messages, errors too",
        ),
    };
    terminal::print(&format!(
        "Installed {what}. Use it with:\n\n{setting}{usage}\n{hidden}.\n\
         Set {}=FILE to read them there, and put `strict: true` in a config to make its warnings errors.\n",
        variables::LOG
    ))
}

pub(super) fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    shlex::try_quote(&text).map_or_else(|_| text.clone(), Into::into)
}

/// Where kustomize looks for plugins. It uses the first of these that exists.
pub(super) fn kustomize_roots() -> impl Iterator<Item = PathBuf> {
    let places =
        [("XDG_CONFIG_HOME", "kustomize/plugin"), ("HOME", ".config/kustomize/plugin"), ("HOME", "kustomize/plugin")];
    variables::path(KUSTOMIZE_VARIABLE)
        .into_iter()
        .chain(places.into_iter().filter_map(|(name, below)| Some(variables::path(name)?.join(below))))
}

/// An existing folder comes before a new one, which would hide its plugins.
fn kustomize_root() -> Option<PathBuf> {
    variables::path(KUSTOMIZE_VARIABLE)
        .or_else(|| kustomize_roots().find(|root| root.is_dir()))
        .or_else(|| kustomize_roots().next())
}

fn this_program() -> Result<PathBuf> {
    env::current_exe().and_then(fs::canonicalize).context("cannot find this program's own file")
}

/// Makes one link to this program for each kind. Returns the folder that holds them.
pub(super) fn link_kustomize_plugins(root: &Path) -> Result<PathBuf> {
    let folder = root.join(API_VERSION);
    for kind in pipeline::kind_names() {
        link_to_this_program(&folder.join(kind.to_lowercase()).join(kind))?;
    }
    Ok(folder)
}

fn link_to_this_program(link: &Path) -> Result<()> {
    let program = this_program()?;
    if let Ok(existing) = link.symlink_metadata() {
        let in_the_way = Finding::error(Rule::FileAccess, format!("{} exists and is not a link", link.display()));
        ensure!(existing.is_symlink(), in_the_way.help("remove it first"));
    }
    if fs::read_link(link).is_ok_and(|target| target == program) {
        return Ok(());
    }
    put_in_place(link, |staged| symlink(&program, staged))
}

fn write_helm_plugin(root: &Path) -> Result<PathBuf> {
    let folder = root.join(helm::PLUGIN);
    link_to_this_program(&folder.join(helm::PLUGIN))?;
    let (file, manifest) = (folder.join(helm::MANIFEST), helm::manifest()?);
    if !fs::read_to_string(&file).is_ok_and(|text| text == manifest) {
        put_in_place(&file, |staged| File::create_new(staged)?.write_all(manifest.as_bytes()))?;
    }
    Ok(folder)
}

/// In one step, since another install may be doing the same, and a build may be using what is there.
fn put_in_place(path: &Path, make: impl FnMut(&Path) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let staged = fs::create_dir_all(folder).and_then(|()| Temporary::hidden_in(folder, make));
    let placed = staged.and_then(|((), staged)| fs::rename(staged.path(), path));
    placed.with_context(|| format!("cannot make {}", path.display()))
}
