//! Reading a config into its type, with errors that point at the key at fault.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::config_errors::ConfigError;
use super::{Declarations, Files, LastLine, Settings, header};
use crate::diagnostics::{Finding, OptionPlace, Policy, Remarks, Report, Rule};
use crate::krm::{Document, Target, TargetSpec};
use crate::parallel;
use crate::value::{FieldPath, Segment};

/// What a kind needs while it loads.
pub(crate) struct Loader<'a> {
    /// What findings point into.
    pub(crate) document: &'a Document,
    pub(crate) files: &'a Files<'a>,
    pub(crate) report: &'a mut Report,
    /// The schemas of earlier configs, and what this one adds.
    pub(crate) declarations: Declarations,
    pub(crate) option_place: OptionPlace,
    /// The config, or what is left of it to read.
    body: Value,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(
        body: Value,
        document: &'a Document,
        files: &'a Files<'a>,
        declarations: Declarations,
        option_place: OptionPlace,
        report: &'a mut Report,
    ) -> Self {
        Self { document, files, report, declarations, option_place, body }
    }

    /// A loader for a part of the same config, with a report of its own.
    pub(crate) fn reporting_to<'r>(&self, report: &'r mut Report) -> Loader<'r>
    where
        'a: 'r,
    {
        Loader::new(Value::Null, self.document, self.files, Declarations::default(), self.option_place, report)
    }

    /// Takes out the keys that every kind has.
    pub(crate) fn take_header(&mut self) -> Settings {
        let settings = self.parse().unwrap_or_default();
        if let Value::Object(fields) = &mut self.body {
            fields.retain(|key, _| !header::KEYS.contains(&key.as_str()));
        }
        settings
    }

    /// Runs `load` with `policy` in force too.
    pub(crate) fn under<T>(&mut self, policy: Policy, load: impl FnOnce(&mut Loader<'_>) -> T) -> T {
        let Self { document, files, report, declarations, option_place, body } = self;
        report.under(&policy, |report| {
            let mut inner =
                Loader::new(body.take(), document, files, std::mem::take(declarations), *option_place, report);
            let outcome = load(&mut inner);
            (*body, *declarations) = (inner.body, inner.declarations);
            outcome
        })
    }

    /// The elements of the config's list `key`, each with its place. In a config that was made from other text,
    /// that is the whole text.
    pub(crate) fn with_places<T>(&self, key: &str, elements: Vec<T>) -> Vec<(T, Document)> {
        let places = self.document.elements_of(key).into_iter().chain(std::iter::repeat(self.document.clone()));
        elements.into_iter().zip(places).collect()
    }

    /// Reads the files of the config's `schemas`.
    pub(crate) fn read_schemas(&mut self, paths: Option<Vec<String>>) {
        let mut own = Declarations::default();
        for (path, written) in self.with_places("schemas", paths.unwrap_or_default()) {
            let has_any = self.files.read(&path, &written, LastLine::End).and_then(|documents| own.add_file(documents));
            if self.report.ok(has_any) == Some(false) {
                let message = format!("{path} has no CustomResourceDefinition and no OpenAPI v2 definitions");
                self.report.add(written.error(Rule::InvalidConfig, message).help("name a file that does"));
            }
        }
        self.declarations.prefer(own);
    }

    /// The config as a `T`, which denies unknown fields. Every unknown key is reported, not just the first.
    pub(crate) fn parse<T: DeserializeOwned>(&mut self) -> Option<T> {
        /// Each one costs another pass over the config.
        const MOST_UNKNOWN_KEYS: usize = 20;
        for earlier_errors in 0..MOST_UNKNOWN_KEYS {
            let error = match serde_path_to_error::deserialize::<_, T>(&self.body) {
                Ok(config) => return Some(config).filter(|_| earlier_errors == 0),
                Err(error) => ConfigError::new(&error),
            };
            // A misspelt key that was taken out would only be missed again.
            if earlier_errors == 0 || !error.is_missing_key() {
                let finding = Finding::error(Rule::InvalidConfig, error.message(&self.body));
                self.report.add(finding.at(self.document.location_of(&error.path)).field(error.path.clone()));
            }
            let (Segment::Key(key), parent) = error.path.0.split_last().filter(|_| error.is_unknown_key())? else {
                break;
            };
            FieldPath(parent.to_vec()).find_mut(&mut self.body)?.as_object_mut()?.shift_remove(key);
        }
        None
    }

    /// Loads independent parts of the config on all cores. One that cannot be loaded is left out, so that the
    /// others can still report their own errors.
    pub(crate) fn each<T: Sync, R: Send>(
        &mut self,
        parts: &[T],
        load: impl Fn(&T, &mut Loader<'_>) -> Option<R> + Sync,
    ) -> Vec<R> {
        let Self { document, files, option_place, .. } = *self;
        let policy = self.report.policy();
        let outcomes = parallel::map(parts, |part| {
            let mut report = Report::default();
            let loaded = report.with_options_in(option_place, |report| {
                let mut loader =
                    Loader::new(Value::Null, document, files, Declarations::default(), option_place, report);
                loader.under(policy, |loader| load(part, loader))
            });
            (loaded, report)
        });
        let loaded = outcomes.into_iter().filter_map(|(loaded, report)| {
            self.report.extend(report.findings().into_iter().cloned());
            loaded
        });
        loaded.collect()
    }

    /// Reports remarks whose paths are places in `part`. Returns whether it is fit for use.
    pub(crate) fn accept(&mut self, part: &Document, remarks: Remarks) -> bool {
        let is_fit = !remarks.has_errors();
        self.report.extend(remarks.0.into_iter().map(|remark| part.locate(remark)));
        is_fit
    }

    /// Compiles the `target` of a config's entry.
    pub(crate) fn target(&mut self, entry: &Document, spec: TargetSpec) -> Option<Target> {
        let mut remarks = Remarks::default();
        let target = remarks.within_key("target", |remarks| Target::parse(spec, remarks));
        self.accept(entry, remarks);
        target
    }
}
