//! One source on its way to a compiled file.

use std::collections::HashSet;

use super::invocation::ConfigInvocation;
use super::solve::Forms;
use super::sources::Source;
use super::targets::BuildTarget;
use super::text::{SEPARATOR, unwritable};
use super::{solve, sources, text};
use crate::diagnostics::{Finding, Report};
use crate::function::Folder;
use crate::krm::{Document, Resources};
use crate::kustomize::{Build, capture_point, compiled};
use crate::pipeline::Pipeline;
use crate::yaml;

/// It would have kustomize run another copy of this program, or skip the config without a word.
const FUNCTION_ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];

pub(super) struct Translation<'a> {
    source: &'a Source,
    parts: Vec<Part>,
    pub(super) forms: Forms,
}

/// A document of the source.
#[expect(clippy::large_enum_variant, reason = "there are few, and nearly all are configs")]
enum Part {
    Config(Config),
    /// Someone else's transformer, which is copied.
    Foreign(Document),
}

/// kustomize runs each config by itself, so each has its own pipeline and capture point.
struct Config {
    written: Document,
    pipeline: Pipeline,
    point: String,
    visits: Vec<ConfigInvocation>,
}

impl<'a> Translation<'a> {
    /// `number` sets it apart from the other sources.
    pub(super) fn load(source: &'a Source, number: usize, folder: &dyn Folder, report: &mut Report) -> Self {
        let mut parts = Vec::new();
        for written in sources::documents(&source.input) {
            if !sources::is_config(&written) {
                parts.push(Part::Foreign(written));
                continue;
            }
            let mut pipeline = Pipeline::default();
            pipeline.load(&written, folder, &mut Resources::default(), report);
            let point = format!("compile-{number}-{}", parts.len());
            parts.push(Part::Config(Config { written, pipeline, point, visits: Vec::new() }));
        }
        Self { source, parts, forms: Forms::Any }
    }

    /// The source, with each config run by the plugin and a capture point before it.
    pub(super) fn capturing(&self) -> Result<String, Finding> {
        let mut documents = Vec::new();
        for part in &self.parts {
            match part {
                Part::Foreign(written) => documents.push(copy_of(written)?),
                Part::Config(Config { written, point, .. }) => {
                    let mut config = written.value()?;
                    if let Some(annotations) =
                        config.pointer_mut("/metadata/annotations").and_then(|it| it.as_object_mut())
                    {
                        annotations.retain(|key, _| !FUNCTION_ANNOTATIONS.contains(&key.as_str()));
                    }
                    documents.extend([capture_point(point), yaml::to_text(&config).map_err(unwritable)?]);
                }
            }
        }
        Ok(documents.join(SEPARATOR))
    }

    /// Runs each config on all that reached it. A base sees the same under every overlay, so that counts once.
    pub(super) fn rehearse(&mut self, builds: &[(&BuildTarget, &Build)], report: &mut Report) -> Result<(), Finding> {
        let home = self.source.home().map(|home| &home.folder);
        for part in &mut self.parts {
            let Part::Config(config) = part else { continue };
            let mut seen = HashSet::new();
            for (target, build) in builds {
                for input in build.captured(&config.point) {
                    let input = input?;
                    if !seen.insert((input.source().text().to_owned(), target.copies_secrets)) {
                        continue;
                    }
                    let is_home = home == Some(&target.deployment.folder);
                    let mut visit =
                        ConfigInvocation::run(&config.pipeline, input, &target.deployment.name, is_home, report);
                    if target.copies_secrets {
                        visit.trace_secrets();
                    }
                    config.visits.push(visit);
                }
            }
        }
        Ok(())
    }

    /// The text of the compiled file.
    pub(super) fn compiled(&self) -> Result<String, Finding> {
        let home = self.source.home().map(|home| home.shown.clone()).unwrap_or_default();
        let mut documents = Vec::new();
        for part in &self.parts {
            match part {
                Part::Foreign(written) => documents.push(copy_of(written)?),
                Part::Config(Config { written, visits, .. }) => {
                    let solution = solve::solve(visits, self.forms)?;
                    documents.extend(text::documents(written, &solution, &home).map_err(unwritable)?);
                }
            }
        }
        let body: String = documents.iter().flat_map(|document| [SEPARATOR, document]).collect();
        Ok(compiled::sealed(&self.source.name, &body))
    }
}

fn copy_of(document: &Document) -> Result<String, Finding> {
    yaml::to_text(&document.value()?).map_err(unwritable)
}
