//! What a run has to say: as lines for people, and as a ResourceList's `results`.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::{Identity, Location, Resource, secrets};
use crate::engines::remarks::{Remark, Severity};
use crate::field_path::FieldPath;

/// Boxed, since it is the error of most functions here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Finding(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Details {
    severity: Severity,
    /// The place in a config or a patch that is at fault or, failing that, in the resource.
    location: Option<Location>,
    resource: Option<Identity>,
    file: Option<PackageFile>,
    path: FieldPath,
    message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
struct PackageFile {
    path: String,
    index: usize,
}

impl Finding {
    pub(crate) fn new(severity: Severity, message: impl Into<String>) -> Self {
        let (path, message) = (FieldPath::default(), message.into());
        Self(Box::new(Details { severity, location: None, resource: None, file: None, path, message }))
    }

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// An engine's remark on a resource. This is where a Secret's values are held back.
    pub(crate) fn of_remark(remark: Remark, resource: &Resource) -> Self {
        let Remark { severity, path, message, quote, .. } = remark;
        let is_secret = secrets::is_secret(resource.identity()) && !secrets::is_public(&path);
        let message = match quote {
            Some(quote) if !is_secret => format!("{message} ({quote})"),
            _ => message,
        };
        Self::new(severity, message).field(if is_secret { secrets::public_part(path) } else { path }).about(resource)
    }

    pub(crate) fn at(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }

    pub(crate) fn field(mut self, path: FieldPath) -> Self {
        self.0.path = path;
        self
    }

    pub(crate) fn about(mut self, resource: &Resource) -> Self {
        self.0.resource = Some(resource.identity().clone());
        let index = resource.index_in_file().unwrap_or(0);
        self.0.file = resource.package_path().map(|path| PackageFile { path: path.to_owned(), index });
        self
    }

    pub(crate) fn severity(&self) -> Severity {
        self.0.severity
    }

    fn as_result(&self) -> FunctionResult<'_> {
        let Details { severity, location, resource, file, path, message } = &*self.0;
        FunctionResult {
            message: location.as_ref().map_or_else(|| message.clone(), |location| format!("{location}: {message}")),
            severity: *severity,
            resource_ref: resource.as_ref(),
            field: (!path.is_empty()).then(|| ResultField { path: path.to_string() }),
            file: file.as_ref(),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { location, resource, path, message, .. } = &*self.0;
        if let Some(location) = location {
            write!(f, "{location}: ")?;
        }
        if let Some(resource) = resource {
            write!(f, "{resource}: ")?;
        }
        if !path.is_empty() {
            write!(f, "{path}: ")?;
        }
        f.write_str(message)
    }
}

impl std::error::Error for Finding {}

/// An element of `results`, as the KRM functions specification has it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FunctionResult<'a> {
    message: String,
    severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource_ref: Option<&'a Identity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<ResultField>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a PackageFile>,
}

#[derive(Serialize)]
struct ResultField {
    path: String,
}

#[derive(Debug, Default)]
pub(crate) struct Report {
    findings: Vec<Finding>,
    /// Each changed field, if someone is going to read them.
    changes: Option<Vec<Finding>>,
    /// Whether the config that is running makes its warnings errors.
    pub(crate) strict: bool,
}

impl Report {
    pub(crate) fn record_changes(&mut self) {
        self.changes.get_or_insert_default();
    }

    pub(crate) fn records_changes(&self) -> bool {
        self.changes.is_some()
    }

    pub(crate) fn add(&mut self, mut finding: Finding) {
        if self.strict && finding.0.severity == Severity::Warning {
            finding.0.severity = Severity::Error;
            finding.0.message.push_str(" (an error, as the config is strict)");
        }
        self.findings.push(finding);
    }

    pub(crate) fn add_change(&mut self, change: Finding) {
        self.changes.iter_mut().for_each(|changes| changes.push(change.clone()));
    }

    /// The value, or nothing once its error is noted.
    pub(crate) fn ok<T>(&mut self, outcome: Result<T, Finding>) -> Option<T> {
        outcome.map_err(|finding| self.add(finding)).ok()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity() == Severity::Error)
    }

    /// Each finding once. Errors come first, since kpt shows only the first lines of stderr.
    pub(crate) fn findings(&self) -> Vec<&Finding> {
        let mut seen = HashSet::new();
        let mut findings: Vec<_> = self.findings.iter().filter(|finding| seen.insert(*finding)).collect();
        findings.sort_by_key(|finding| finding.severity());
        findings
    }

    /// A refused run changes nothing.
    pub(crate) fn changes(&self) -> &[Finding] {
        self.changes.as_deref().filter(|_| !self.has_errors()).unwrap_or_default()
    }

    pub(super) fn results(&self) -> Vec<serde_json::Value> {
        let all = self.findings().into_iter().chain(self.changes());
        all.filter_map(|finding| serde_json::to_value(finding.as_result()).ok()).collect()
    }
}
