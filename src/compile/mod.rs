//! `compile`: configs turned into kustomize's own transformers, so that a build needs no plugin.
//!
//! `survey` finds the sources and the builds that run them. Each is built with a capture point before each config,
//! and `visits` runs the config on what was captured. `solve` finds transformers that do the same at every visit, `text`
//! writes them, and `builds` has the real kustomize show that they do.

mod address;
mod builds;
mod intent;
mod leftovers;
mod patch_builder;
mod plan;
mod secrets;
mod solve;
mod sources;
mod stored;
mod survey;
mod text;
mod translation;
mod visits;

use std::path::PathBuf;

use self::builds::{Builder, Top};
pub(crate) use self::plan::{FileChange, Plan};
use self::solve::Forms;
use self::sources::Source;
use self::survey::Survey;
use self::translation::Translation;
use crate::diagnostics::{Finding, Lines, Report};
use crate::function::Folder;
use crate::krm::Input;
use crate::kustomize::{Build, Disk, Flags, Kustomization, PrivateCopy, Progress, Scratch};

/// The configs under some folders.
pub(crate) struct Project<'a> {
    survey: Survey,
    disk: &'a dyn Disk,
}

/// What compiling needs besides the user's files.
pub(crate) struct Tools<'a> {
    pub(crate) scratch: &'a dyn Scratch,
    pub(crate) progress: &'a dyn Progress,
    /// The folder that the paths of a kustomization's configs start from.
    pub(crate) folder_of: &'a (dyn Fn(&Kustomization) -> Box<dyn Folder> + Sync),
    /// The flags of the build with the configs, and of the one without.
    pub(crate) plugin_flags: &'a Flags,
    pub(crate) stock_flags: &'a Flags,
}

impl<'a> Project<'a> {
    pub(crate) fn under(paths: &[PathBuf], disk: &'a dyn Disk) -> Result<Self, Finding> {
        Ok(Self { survey: Survey::of(paths, disk)?, disk })
    }

    /// A refusal for each compiled file that was edited by hand.
    pub(crate) fn edited(&self) -> impl Iterator<Item = Finding> {
        self.survey.sources.iter().filter(|source| source.is_edited()).map(|source| plan::edited(source, self.disk))
    }

    pub(crate) fn undo(&self) -> Result<Plan, Finding> {
        Plan::undoing(&self.survey.sources, self.disk)
    }

    /// Gives no plan if the report has why not.
    pub(crate) fn compile(mut self, tools: &Tools<'_>, report: &mut Report) -> Result<Option<Plan>, Finding> {
        self.survey.vet(self.disk, report);
        // A private copy holds what kustomizations name, and once they are compiled they do not name the sources.
        for (kustomization, text) in sources::relisted(&self.survey.sources, |listing| &listing.as_source)? {
            let input = Input::parse(kustomization.root.input().name(), text, Lines::OWN)?;
            self.survey.graph.replace(kustomization.reading(&input)?);
        }
        let Self { survey, disk } = &self;
        let (sources, tops) = (&survey.sources, survey.tops(*disk));
        let mut translations = load(sources, tools, report);
        if report.has_errors() {
            return Ok(None);
        }
        if tops.is_empty() {
            return Ok(Some(Plan::default()));
        }

        let copy = PrivateCopy::of(&survey.graph, *disk, tools.scratch)?;
        let builder = Builder { copy, tops: &tops, sources, disk: *disk, progress: tools.progress };
        for (kustomization, text) in sources::relisted(sources, |listing| &listing.as_compiled)? {
            builder.put(&kustomization.absolute_file(), &text)?;
        }
        let Some(meant) = rehearse(&mut translations, &builder, tools, report)? else { return Ok(None) };
        let Some(texts) = prove(&mut translations, &meant, &builder, tools, report)? else { return Ok(None) };
        Plan::compiling(sources, texts, tops.len(), *disk).map(Some)
    }
}

fn load<'a>(sources: &'a [Source], tools: &Tools<'_>, report: &mut Report) -> Vec<Translation<'a>> {
    let load = |(number, source): (usize, &'a Source)| {
        Some(Translation::load(source, number, &*(tools.folder_of)(source.home()?), report))
    };
    sources.iter().enumerate().filter_map(load).collect()
}

/// Builds with the configs, and runs each again here to see what it did. Returns each top's resources.
fn rehearse<'a>(
    translations: &mut [Translation<'a>],
    builder: &Builder<'a>,
    tools: &Tools<'_>,
    report: &mut Report,
) -> Result<Option<Vec<String>>, Finding> {
    let texts: Vec<_> = translations.iter().map(Translation::capturing).collect::<Result<_, _>>()?;
    let builds = builder.build("Building with the configs", &texts, |_| tools.plugin_flags)?;
    let pairs: Vec<(&Top<'_>, &Build)> = builder.tops.iter().zip(&builds).collect();
    for translation in translations {
        translation.rehearse(&pairs, report)?;
    }
    // A config's own refusal fails its build too, and says more.
    if !report.has_errors() {
        for (top, build) in &pairs {
            if let Err(failure) = &build.output {
                report.add(builds::not_built(top, failure));
            }
        }
    }
    Ok((!report.has_errors()).then(|| builds.into_iter().flat_map(|build| build.output).collect()))
}

/// The compiled files, once stock kustomize has made of them what is meant.
fn prove(
    translations: &mut [Translation<'_>],
    meant: &[String],
    builder: &Builder<'_>,
    tools: &Tools<'_>,
    report: &mut Report,
) -> Result<Option<Vec<String>>, Finding> {
    let (mut tried, mut mismatches) = (Vec::new(), Vec::new());
    loop {
        let texts: Vec<_> = translations.iter().filter_map(|translation| report.ok(translation.compiled())).collect();
        if report.has_errors() || texts == tried {
            report.extend(mismatches);
            return Ok(None);
        }
        let flags = |top: &Top<'_>| if top.needs_plugin { tools.plugin_flags } else { tools.stock_flags };
        let builds = builder.build("Building without them", &texts, flags)?;
        mismatches.clear();
        for ((top, meant), stock) in builder.tops.iter().zip(meant).zip(&builds) {
            if let Some(mismatch) = builds::mismatch(top, meant, stock)? {
                mismatches.push(mismatch);
                top.sources.iter().for_each(|index| translations[*index].forms = Forms::OperationsOnly);
            }
        }
        if mismatches.is_empty() {
            return Ok(Some(texts));
        }
        tried = texts;
    }
}
