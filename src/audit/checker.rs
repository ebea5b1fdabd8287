//! Runs Check on a finished build, and on a resource as it was at some point of that build.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::post_renderers;
use crate::check;
use crate::diagnostics::{Finding, Report, ResourceRef, Severity};
use crate::function::{Declarations, Schemas};
use crate::krm::{Resource, Resources};
use crate::pipeline::Pipeline;
use crate::schema::KindSchema;

/// A finished build, with what Check finds in it.
pub(super) struct CheckedBuild {
    pub(super) resources: Resources,
    /// By the resource that they are about.
    findings: HashMap<Option<ResourceRef>, Vec<Finding>>,
    declarations: Arc<Declarations>,
}

impl CheckedBuild {
    pub(super) fn new(mut resources: Resources, declarations: Declarations) -> Self {
        let mut report = Report::default();
        Pipeline::of_check_by(declarations.clone()).apply(&mut resources, &mut report);
        let mut findings: HashMap<_, Vec<_>> = HashMap::new();
        for finding in report.findings().into_iter().filter(|finding| finding.severity != Severity::Info) {
            findings.entry(finding.resource.clone()).or_default().push(finding.clone());
        }
        Self { resources, findings, declarations: Arc::new(declarations) }
    }

    pub(super) fn has_findings(&self) -> bool {
        !self.findings.is_empty() || self.resources.iter().any(|(_, it)| !post_renderers::findings(it).is_empty())
    }

    /// With `None`, the findings that are about no resource.
    pub(super) fn findings_about(&self, resource: Option<&Resource>) -> &[Finding] {
        self.findings.get(&resource.map(ResourceRef::from)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn checker_for<'a>(&self, resource: &'a Resource) -> ResourceChecker<'a> {
        let schema = Schemas::new(Arc::clone(&self.declarations)).of(resource.identity(), &self.resources);
        ResourceChecker { resource, schema }
    }
}

/// Checks earlier values of one resource, by the schema that the finished build gives it.
pub(super) struct ResourceChecker<'a> {
    resource: &'a Resource,
    schema: Arc<KindSchema>,
}

impl ResourceChecker<'_> {
    pub(super) fn findings_in(&self, value: &Value) -> impl Iterator<Item = Finding> {
        let remarks = check::check(value, self.schema.root()).into_iter();
        remarks.map(|remark| self.resource.document().locate_about(remark, self.resource))
    }
}
