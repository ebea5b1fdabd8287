//! What `migrate` tells its user.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cli::install::quoted;
use crate::cli::unified_diff;
use crate::diagnostics::{Escaped, counted};
use crate::kustomize::{Comparison, Difference, Flags, Kustomization};
use crate::migrate::{Migration, MigrationPlan, PatchedLayer, Trial, TrialVerdict};

const NOT_BUILT_ALONE: &str = "Nothing was compared: no deployment here uses this Component. Compare the builds of the kustomizations that list it.\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tense {
    DryRun,
    Done,
}

pub(super) fn nothing_to_move(layers: &[Kustomization], dir: &Path) -> String {
    match layers {
        [only] => {
            let (file, note) = (only.file(), left_alone(only));
            format!("Nothing to migrate: {} has no patches or patchesStrategicMerge.\n{note}", file.display())
        }
        _ => format!(
            "Nothing to migrate: no kustomization below {} has patches or patchesStrategicMerge.\n",
            dir.display()
        ),
    }
}

/// What the plan does to each deployment. With several, or under `--recursive`, each has a heading.
pub(super) fn comparison(plan: &MigrationPlan<'_>, is_recursive: bool) -> Result<String> {
    let heading =
        |name: &str| if is_recursive || plan.trials.len() > 1 { format!("\n{name}:\n") } else { String::new() };
    let mut text = String::new();
    for migration in plan.migrations.iter().filter(|migration| !migration.is_compared) {
        text += &(heading(&migration.kustomization.shown.to_string_lossy()) + NOT_BUILT_ALONE);
    }
    for one in &plan.trials {
        text += &(heading(&one.deployment_name) + &trial(one)?);
    }
    Ok(text)
}

pub(super) fn staying(layers: &[PatchedLayer<'_>]) -> String {
    let patches = layers.iter().flat_map(|layer| &layer.patches);
    let reasons = patches.filter_map(|patch| Some((patch.entry.written.location(), patch.stays.as_ref()?)));
    reasons.map(|(at, reason)| format!("{at}: the patch stays where it is, as {}.\n", Escaped(reason))).collect()
}

fn left_alone(kustomization: &Kustomization) -> &'static str {
    if kustomization.has_json_6902() {
        "patchesJson6902 stays where it is, since it runs later in the build.\n"
    } else {
        ""
    }
}

fn trial(Trial { verdict, new_findings, .. }: &Trial) -> Result<String> {
    let mut text = match verdict {
        TrialVerdict::Compared(Comparison::Identical) => {
            "No difference: the build is byte-identical before and after.\n".to_owned()
        }
        TrialVerdict::Compared(Comparison::Reordered) => {
            "No resource differs, but the build lists them in another order.\n".to_owned()
        }
        TrialVerdict::Compared(Comparison::Different(differences)) => diffs(differences)?,
        TrialVerdict::OnlyBuildsAfter(failure) => format!(
            "Nothing was compared: the build fails before the migration, and succeeds after it.\nBefore: {failure}\n"
        ),
    };
    if !new_findings.is_empty() {
        text.push('\n');
        text.extend(new_findings.iter().map(|finding| format!("{finding}\n")));
    }
    Ok(text)
}

fn diffs(differences: &[Difference]) -> Result<String> {
    let mut text = match differences.len() {
        1 => "1 resource differs (- before, + after):\n".to_owned(),
        count => format!("{count} resources differ (- before, + after):\n"),
    };
    for Difference { name, before, after } in differences {
        text.push('\n');
        text.push_str(&unified_diff::of_text(name, before, after)?);
    }
    Ok(text)
}

pub(super) fn moved(tense: Tense, migrations: &[Migration<'_>], files: impl Iterator<Item = PathBuf>) -> String {
    let (mut text, verb) = match tense {
        Tense::DryRun => ("Dry run: nothing was written.\n".to_owned(), "Would move"),
        Tense::Done => (String::new(), "Moved"),
    };
    text.extend(migrations.iter().map(|migration| moved_patches(verb, migration)));
    text.extend(files.map(|file| format!("{verb} the file {} with its patch.\n", file.display())));
    text
}

fn moved_patches(verb: &str, Migration { kustomization, component, .. }: &Migration<'_>) -> String {
    let patches = counted(component.patches.len(), "patch");
    let (from, to) = (kustomization.file(), kustomization.shown.join(&component.name));
    let mut text = format!("{verb} {patches} from {} into the Component {}.\n", from.display(), to.display());
    text.push_str(left_alone(kustomization));
    let unmatched = component.patches.iter().filter(|patch| patch.may_match_nothing());
    let places: Vec<_> = unmatched.map(|patch| patch.written.location().to_string()).collect();
    if !kustomization.is_component() {
        text.extend(
            places.iter().map(|at| format!("{at}: the target matches nothing, so it gets allowNoTargetMatch.\n")),
        );
    } else if !places.is_empty() {
        text.push_str(
            "Each target gets allowNoTargetMatch, since what it matches depends on who lists the Component.\n",
        );
    }
    for patch in component.patches.iter().filter(|patch| !patch.waived.is_empty()) {
        let rules: Vec<_> = patch.waived.iter().map(|rule| rule.name()).collect();
        let (at, rules) = (patch.written.location(), rules.join(", "));
        text += &format!("{at}: an option keeps kustomize's result, and a comment says what to look at [{rules}].\n");
    }
    if let Some(schema) = &component.schema {
        text.push_str(&format!("{} is a copy of the openapi file; keep the two in step.\n", to.join(schema).display()));
    }
    text
}

/// `migrated` is the one kustomization, if there was only one. `folder` is the real path of `dir`.
pub(super) fn next_steps<'a>(
    migrated: Option<&Kustomization>,
    dir: &Path,
    folder: &Path,
    flags: &Flags,
    unused: impl ExactSizeIterator<Item = &'a Path>,
) -> String {
    let flags = flags.words().iter().map(|flag| quoted(Path::new(flag))).collect::<Vec<_>>().join(" ");
    let top = migrated.filter(|it| !it.is_component()).map_or("DIR".to_owned(), |it| quoted(&it.shown));
    let mut text = format!(
        "\nEach build that uses these patches now needs one of two things.\n\
         Where you can run a plugin, install it and enable it:\n     \
         krm-patch install kustomize\n     kustomize build {flags} {top}\n\
         Flux, a stock Argo CD and `kubectl apply -k` run none. For those, run this at the top of the repository,\n\
         and commit what it writes:\n     krm-patch compile\n"
    );
    if unused.len() > 0 {
        text.push_str("\nThese patch files are now unused here. The Component has copies, so edit those and delete:\n");
    }
    for real in unused {
        text.push_str(&match real.strip_prefix(folder) {
            Ok(inside) => format!("     {}\n", dir.join(inside).display()),
            Err(_) => format!("     {} (unless another kustomization uses it)\n", real.display()),
        });
    }
    text
}
