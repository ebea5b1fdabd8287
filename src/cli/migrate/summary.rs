//! What `migrate` tells its user.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::component::Component;
use super::kustomize::Flags;
use super::project::Project;
use crate::cli::install::quoted;

pub(super) const NOT_BUILT_ALONE: &str =
    "Nothing was compared: a Component cannot be built alone. Compare the builds of the kustomizations that list it.\n";

pub(super) const DRY_RUN: &str = "Dry run: nothing was written.\nWould move";
pub(super) const DONE: &str = "Moved";

pub(super) fn nothing_to_move(project: &Project) -> String {
    let file = project.file();
    format!("Nothing to migrate: {} has no patches or patchesStrategicMerge.\n{}", file.display(), left_alone(project))
}

fn left_alone(project: &Project) -> &'static str {
    if project.kustomization.has_json_6902() {
        "patchesJson6902 stays where it is, since it runs later in the build.\n"
    } else {
        ""
    }
}

pub(super) fn only_builds_after(failure: &str) -> String {
    format!("Nothing was compared: the build fails before the migration, and succeeds after it.\nBefore: {failure}\n")
}

pub(super) fn fails_below(project: &Project, failure: &str) -> String {
    format!(
        "the build of {} fails before it gets to the patches: {failure}; run kustomize build for its whole message. \
         Give any flags that it needs after `--`; if a patch in a base or a Component is at fault, migrate that first",
        project.dir.display()
    )
}

pub(super) fn fails_anyway(project: &Project, failure: &str) -> String {
    format!(
        "the build of {} fails with or without the migration: {failure}; run kustomize build for its whole message, \
         and mend that first. Give any flags that it needs after `--`",
        project.dir.display()
    )
}

pub(super) fn fails_after(project: &Project, failure: &str) -> String {
    format!(
        "the build of {} would fail after the migration: {failure}; change the step that counts on what \
         kustomize's merge made of a patch",
        project.dir.display()
    )
}

/// The plugin's messages that no layer gave before.
pub(super) fn new_messages(before: &str, after: &str) -> String {
    let mut seen: HashSet<_> = before.lines().collect();
    let new: String = after.lines().filter(|line| seen.insert(line)).map(|line| format!("{line}\n")).collect();
    if new.is_empty() { new } else { format!("\n{new}") }
}

/// `verb` is `DONE` or `DRY_RUN`.
pub(super) fn moved(verb: &str, project: &Project, component: &Component) -> String {
    let patches = match component.entries.len() {
        1 => "1 patch".to_owned(),
        count => format!("{count} patches"),
    };
    let (from, to) = (project.file(), project.dir.join(&component.name));
    let mut text = format!("\n{verb} {patches} from {} into the Component {}.\n", from.display(), to.display());
    text.push_str(left_alone(project));
    let unmatched = component.entries.iter().filter(|entry| entry.value["options"]["allowNoTargetMatch"] == true);
    let places: Vec<_> = unmatched.map(|entry| entry.written.location().to_string()).collect();
    if !project.kustomization.is_component() {
        text.extend(
            places.iter().map(|at| format!("{at}: the target matches nothing, so it gets allowNoTargetMatch.\n")),
        );
    } else if !places.is_empty() {
        text.push_str(
            "Each target gets allowNoTargetMatch, since what it matches depends on who lists the Component.\n",
        );
    }
    if let Some(schema) = &component.schema {
        text.push_str(&format!("{} is a copy of the openapi file; keep the two in step.\n", to.join(schema).display()));
    }
    text
}

pub(super) fn next_steps(project: &Project, flags: &Flags, unused: &BTreeSet<PathBuf>) -> String {
    let flags = flags.0.iter().map(|flag| quoted(Path::new(flag))).collect::<Vec<_>>().join(" ");
    let (which, dir) = if project.kustomization.is_component() {
        ("each kustomization that lists this one", "DIR".to_owned())
    } else {
        ("this, and each overlay on it,", quoted(&project.dir))
    };
    let mut text = format!(
        "\nNext steps:\n\
         1. Install the plugin wherever you build:\n     krm-patch install kustomize\n\
         2. Build {which} with:\n     kustomize build {flags} {dir}\n"
    );
    if !unused.is_empty() {
        text.push_str(
            "3. These patch files are now unused here. The Component has copies, so edit those and delete:\n",
        );
    }
    for real in unused {
        text.push_str(&match real.strip_prefix(&project.root) {
            Ok(inside) => format!("     {}\n", project.dir.join(inside).display()),
            Err(_) => format!("     {} (unless another kustomization uses it)\n", real.display()),
        });
    }
    text
}
