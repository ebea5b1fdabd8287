//! One source on its way to a compiled file.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::config_files::ConfigFiles;
use super::invocation::ConfigInvocation;
use super::plan::CompiledFile;
use super::solve::{Forms, Solution};
use super::source_guard::SourceGuard;
use super::sources::{Listing, Source};
use super::targets::BuildTarget;
use super::transformer::{SEPARATOR, Transformer, unwritable};
use super::{indexes, solve, source_guard, sources};
use crate::diagnostics::{Finding, Report, Rule};
use crate::krm::{Document, Identity, Resources};
use crate::kustomize::capture::LayerFolder;
use crate::kustomize::{Build, Disk, capture_point, compiled};
use crate::pipeline::Pipeline;
use crate::yaml;

/// It would have kustomize run another copy of this program, or skip the config without a word.
const FUNCTION_ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];

pub(super) struct Translation<'a> {
    source: &'a Source,
    /// The first listing. The config's paths start from its kustomization.
    home: &'a Listing,
    files: ConfigFiles<'a>,
    parts: Vec<Part>,
    pub(super) forms: Forms,
}

/// A document of the source.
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
    invocations: Vec<ConfigInvocation>,
}

impl<'a> Translation<'a> {
    /// `number` sets it apart from the other sources.
    pub(super) fn load(
        source: &'a Source,
        home: &'a Listing,
        number: usize,
        disk: &'a dyn Disk,
        report: &mut Report,
    ) -> Self {
        if let Some(other) = source.listings.iter().find(|other| other.as_source != home.as_source) {
            let message = format!("{} lists this config by another path", home.kustomization.file().display());
            report.add(other.entry.error(Rule::NotCompilable, message).help("put it in a Component that both list"));
        }
        let files = ConfigFiles::new(LayerFolder { real: &home.kustomization.folder, disk });
        let mut parts = Vec::new();
        for written in sources::documents(&source.input) {
            if !sources::is_config(&written) {
                parts.push(Part::Foreign(written));
                continue;
            }
            let mut pipeline = Pipeline::default();
            pipeline.load(&written, &files, &mut Resources::default(), report);
            let point = format!("compile-{number}-{}", parts.len());
            parts.push(Part::Config(Config { written, pipeline, point, invocations: Vec::new() }));
        }
        Self { source, home, files, parts, forms: Forms::Any }
    }

    /// The source, with each config run by the plugin and a capture point before it. `skipped` are the rules that
    /// the command line turns off.
    pub(super) fn capturing(&self, skipped: &[&str]) -> Result<CompiledFile, Finding> {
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
                    let own = config["skip"].as_array().cloned().unwrap_or_default();
                    config["skip"] = own.into_iter().chain(skipped.iter().copied().map(Into::into)).collect();
                    documents.extend([capture_point(point), yaml::to_text(&config).map_err(unwritable)?]);
                }
            }
        }
        Ok(CompiledFile { text: documents.join(SEPARATOR), generator: None })
    }

    /// Runs each config on all that reached it. A base sees the same under every overlay, so that counts once.
    pub(super) fn rehearse(&mut self, builds: &[(&BuildTarget, &Build)], report: &mut Report) -> Result<(), Finding> {
        for part in &mut self.parts {
            let Part::Config(config) = part else { continue };
            let mut seen = HashSet::new();
            for (BuildTarget { deployment, public_text, .. }, build) in builds {
                for input in build.captured(&config.point) {
                    let input = input?;
                    if !seen.insert(input.source().text().to_owned()) {
                        continue;
                    }
                    let (invocation, own) = ConfigInvocation::run(
                        &config.pipeline,
                        input,
                        &deployment.name,
                        Arc::clone(public_text),
                        &report.policy(),
                    );
                    let is_home = deployment.folder == self.home.kustomization.folder;
                    let findings = own.findings().into_iter().cloned();
                    report.extend(findings.map(|finding| if is_home { finding } else { invocation.in_build(finding) }));
                    config.invocations.push(invocation);
                }
            }
        }
        Ok(())
    }

    /// `ignored` are the real paths that git ignores.
    pub(super) fn compiled(&self, ignored: &HashSet<PathBuf>, disk: &dyn Disk) -> Result<CompiledFile, Finding> {
        let (mut documents, mut solutions) = (Vec::new(), Vec::new());
        for part in &self.parts {
            match part {
                Part::Foreign(written) => documents.push(copy_of(written)?),
                Part::Config(Config { written, invocations, .. }) => {
                    let home = &self.home.kustomization.shown;
                    let solution = solve::solve(invocations, &self.files, home, self.forms)?;
                    documents.extend(texts_of(&solution.transformers, &name_of(written))?);
                    solutions.push(solution);
                }
            }
        }
        let guard = self.source_guard(&solutions, ignored, disk)?;
        let first_config = sources::documents(&self.source.input).into_iter().find(sources::is_config);
        let name = first_config.as_ref().map(name_of).unwrap_or_default();
        documents.extend(texts_of(&guard.transformers(), &format!("{name}-source"))?);

        let reached: Vec<_> = solutions.into_iter().flat_map(|solution| solution.reached).collect();
        if let Some(stored) = &self.source.stored {
            let name = disk.shown(&self.source.compiled);
            indexes::refuse_turned(&reached, stored, compiled::is_first_format(stored), &name.to_string_lossy())?;
        }
        let mut body = indexes::header_lines(&reached);
        body.extend(documents.iter().flat_map(|document| [SEPARATOR, document]));
        Ok(CompiledFile { text: compiled::sealed(&self.source.name, &body), generator: Some(guard.generator()) })
    }

    /// Guards the source and each file that it read, but for the patch files that kustomize reads for itself.
    fn source_guard(
        &self,
        solutions: &[Solution],
        ignored: &HashSet<PathBuf>,
        disk: &dyn Disk,
    ) -> Result<SourceGuard<'_>, Finding> {
        let is_only_referenced = |path: &String| {
            solutions.iter().any(|it| it.referenced_files.contains(path))
                && !solutions.iter().any(|it| it.copied_files.contains(path))
        };
        let Listing { kustomization, as_source, entry, .. } = self.home;
        let mut texts = BTreeMap::new();
        for path in self.files.paths().into_iter().filter(|path| !is_only_referenced(path)).chain([as_source.clone()]) {
            let file = kustomization.folder.join(&path);
            if disk.real_path(&file).is_some_and(|real| ignored.contains(&real))
                && !ignored.contains(&self.source.compiled)
            {
                let message = format!("git ignores {path}, and the compiled file would hold its text");
                return Err(entry
                    .error(Rule::NotCompilable, message)
                    .help("list that patch under the kustomization's own `patches:`")
                    .help("if it is no secret, commit it"));
            }
            texts.insert(path, disk.read(&file)?.text);
        }
        let config = match &self.parts[..] {
            [Part::Config(config)] if self.forms < Forms::Plainest => Some(&config.written),
            _ => None,
        };
        if config.is_some() {
            texts.remove(as_source);
        }
        Ok(SourceGuard { path: as_source, name: self.config_map_name(), config, texts })
    }

    /// A Component's sources are in the build together with those of the kustomization that lists it.
    fn config_map_name(&self) -> String {
        let mut words: Vec<_> = sources::documents(&self.source.input).iter().map(name_of).collect();
        let Listing { kustomization, as_source, .. } = self.home;
        words.push(as_source.clone());
        let component = kustomization.folder.file_name().filter(|_| kustomization.is_component());
        words.extend(component.map(|name| name.to_string_lossy().into_owned()));
        source_guard::config_map_name(&words)
    }
}

/// These parts set a config apart from the others in its list, and so they do its transformers.
fn name_of(config: &Document) -> String {
    let Identity { kind, name, namespace, .. } = Identity::of_document(config);
    let parts: Vec<_> = [kind.to_lowercase(), namespace, name].into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("-")
}

fn texts_of(transformers: &[Transformer], name: &str) -> Result<Vec<String>, Finding> {
    let text = |(number, transformer): (usize, &Transformer)| transformer.text(&format!("{name}-{number}"));
    (1..).zip(transformers).map(text).collect::<Result<_, _>>().map_err(unwritable)
}

fn copy_of(document: &Document) -> Result<String, Finding> {
    yaml::to_text(&document.value()?).map_err(unwritable)
}
