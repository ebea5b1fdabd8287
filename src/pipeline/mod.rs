//! Configs that run one after another. The function, the plugins and every command go through here, so this is the one
//! place that knows whose strictness and schemas are in force, and that checks the result.

mod after_patching;
mod doubts;
mod key_values;
mod kinds;
#[cfg(test)]
mod published;
mod references;
mod renames;
mod steps;

use std::sync::Arc;

use serde_json::Value;

pub(crate) use self::kinds::kind_names;
use self::kinds::kind_of;
use crate::check::function::Check;
use crate::diagnostics::{OptionPlace, Policy, Report, Rule};
use crate::function::{Declarations, EditLog, Files, Folder, Function, Kind, Load, Loader, Run, Schemas, Settings};
use crate::krm::{Document, Resources};
use crate::yaml::Dialect;

/// Every config is loaded before any is applied.
#[derive(Default)]
pub(crate) struct Pipeline {
    steps: Vec<Step>,
    /// The schemas that the configs so far have named. They serve the later ones.
    named_schemas: Declarations,
}

struct Step {
    function: Box<dyn Function>,
    policy: Policy,
    option_place: OptionPlace,
    declarations: Arc<Declarations>,
    written: Option<Document>,
}

/// Where a config stands.
#[derive(Clone, Copy)]
enum Position {
    Alone,
    /// Nobody wrote the config. It stands for a command's flags, or for kpt's keys and values.
    StandsFor(OptionPlace),
    /// In a Pipeline with these defaults.
    Step(Settings),
}

impl Pipeline {
    /// A Check without a config.
    pub(crate) fn of_check() -> Self {
        Self::of_check_by(Declarations::default())
    }

    /// As `of_check`, with the schemas and the release that a command's flags name.
    pub(crate) fn of_check_by(declarations: Declarations) -> Self {
        let declarations = Arc::new(declarations);
        let (policy, option_place) = (Policy::default(), OptionPlace::Flags);
        let check = Step { function: Box::new(Check), policy, option_place, declarations, written: None };
        Self { steps: vec![check], ..Self::default() }
    }

    /// Adds a config, and reads the files that it names. Returns the paths of those that are part of it, as patches
    /// are. Those among `items` are set apart, so that they are never targets.
    pub(crate) fn load(
        &mut self,
        config: &Document,
        folder: &dyn Folder,
        items: &mut Resources,
        report: &mut Report,
    ) -> Vec<String> {
        let Some(value) = report.ok(config.unambiguous_value(Dialect::Kubectl)) else { return Vec::new() };
        self.load_value(value, config, folder, items, report)
    }

    /// As `load`, for a `functionConfig`, which may be absent or be kpt's keys and values.
    pub(crate) fn load_function_config(
        &mut self,
        config: Option<Document>,
        folder: &dyn Folder,
        items: &mut Resources,
        report: &mut Report,
    ) {
        let is_key_values = config.as_ref().is_some_and(key_values::is_meant);
        let position = if is_key_values { Position::StandsFor(OptionPlace::KeyValue) } else { Position::Alone };
        if let Some((value, written)) = report.ok(key_values::config_of(config)) {
            self.load_at(position, value, &written, folder, items, report);
        }
    }

    /// As `load`, for a config that stands for something else that a person wrote. Findings point into that.
    pub(crate) fn load_value(
        &mut self,
        config: Value,
        written: &Document,
        folder: &dyn Folder,
        items: &mut Resources,
        report: &mut Report,
    ) -> Vec<String> {
        self.load_at(Position::Alone, config, written, folder, items, report)
    }

    /// As `load`, for a config that stands for a command's flags.
    pub(crate) fn load_flags(&mut self, config: Value, written: &Document, folder: &dyn Folder, report: &mut Report) {
        let position = Position::StandsFor(OptionPlace::Flags);
        self.load_at(position, config, written, folder, &mut Resources::default(), report);
    }

    fn load_at(
        &mut self,
        position: Position,
        config: Value,
        written: &Document,
        folder: &dyn Folder,
        items: &mut Resources,
        report: &mut Report,
    ) -> Vec<String> {
        let files = Files::new(folder, items);
        self.add(config, written, position, &files, report);
        let (paths, own_items) = files.parts_of_config();
        own_items.into_iter().for_each(|id| items.set_apart(id));
        paths
    }

    fn add(&mut self, config: Value, written: &Document, position: Position, files: &Files<'_>, report: &mut Report) {
        let Some(kind) = report.ok(kind_of(&config, written)) else { return };
        let option_place = match position {
            Position::StandsFor(place) => place,
            Position::Alone | Position::Step(_) => kinds::option_place(kind),
        };
        report.with_options_in(option_place, |report| {
            let loader = Loader::new(config, written, files, self.named_schemas.clone(), option_place, report);
            self.add_kind(kind, position, loader);
        });
    }

    fn add_kind(&mut self, kind: &Kind, position: Position, mut loader: Loader<'_>) {
        let own = loader.take_header();
        match (&kind.load, position) {
            (Load::Function(load), Position::Step(defaults)) => {
                self.add_function(*load, own.or(defaults).policy(), loader);
            }
            (Load::Function(load), _) => self.add_function(*load, own.policy(), loader),
            (Load::Steps, Position::Step(_)) => {
                let refusal = loader.document.error(Rule::InvalidConfig, "a Pipeline cannot be a step of a Pipeline");
                loader.report.add(refusal.help("list its steps in the outer one"));
            }
            (Load::Steps, _) => {
                let files = loader.files;
                let configs = steps::read(&mut loader, files);
                self.named_schemas = loader.declarations.for_later_configs();
                for step in configs {
                    self.add(step.config, &step.written, Position::Step(own), &step.files, loader.report);
                }
            }
        }
    }

    fn add_function(
        &mut self,
        load: fn(&mut Loader<'_>) -> Option<Box<dyn Function>>,
        policy: Policy,
        mut loader: Loader<'_>,
    ) {
        let function = loader.under(policy, load);
        self.named_schemas = loader.declarations.for_later_configs();
        let option_place = loader.option_place;
        let (declarations, written) = (Arc::new(loader.declarations), Some(loader.document.clone()));
        self.steps.extend(function.map(|function| Step { function, policy, option_place, declarations, written }));
    }

    /// Applies each config, and then reports what they have broken between them.
    pub(crate) fn apply(&self, resources: &mut Resources, report: &mut Report) {
        self.apply_logged(resources, &mut EditLog::default(), report);
    }

    /// As `apply`, for a caller that reads the log afterwards.
    pub(crate) fn apply_logged(&self, resources: &mut Resources, log: &mut EditLog, report: &mut Report) {
        for Step { function, policy, option_place, declarations, written } in &self.steps {
            if let Some(config) = written {
                log.begin_config(config, declarations, *option_place);
            }
            let schemas = &mut Schemas::new(Arc::clone(declarations));
            report.with_options_in(*option_place, |report| {
                report.under(policy, |report| function.apply(&mut Run::new(resources, report, schemas, log)));
            });
        }
        doubts::settle(log.doubts(), resources, report);
        after_patching::check(log, resources, report);
    }

    /// Runs what follows the configs, such as writing the result, as strictly as the last of them.
    pub(crate) fn finish<T>(&self, report: &mut Report, work: impl FnOnce(&mut Report) -> T) -> T {
        report.under(&self.steps.last().map(|step| step.policy).unwrap_or_default(), work)
    }
}
