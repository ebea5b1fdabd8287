//! Fields that the API server accepts only beside certain values of another field, the discriminator.

use serde_json::{Map, Value};

use super::placeholders::is_unresolved_text;
use crate::value::scalar_text;

/// A field that needs a certain value beside it, as `rollingUpdate` needs `type: RollingUpdate`.
pub(crate) struct Dependent {
    /// The built-in type that has the fields.
    pub(crate) owner: &'static str,
    /// The list in whose elements `field` stands, when it is not the owner's own.
    pub(crate) list: Option<&'static str>,
    pub(crate) field: &'static str,
    /// The values of `field` that the row is about. Empty means any.
    pub(super) values: &'static [&'static str],
    pub(crate) discriminator: &'static str,
    /// What the discriminator means when it is absent.
    default: &'static str,
    fit: Fit,
    /// A list that makes the field fit whenever it has elements.
    excused_by: Option<&'static str>,
    pub(crate) loss: Loss,
}

#[derive(Clone, Copy)]
enum Fit {
    Needs(&'static [&'static str]),
    NotWith(&'static [&'static str]),
    NeedsNumber,
}

/// What it means to drop the field when a patch changes the discriminator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loss {
    Harmless,
    /// Why the author should hear of it.
    Notable(&'static str),
    /// Why the author must ask for it.
    Dangerous(&'static str),
}

const fn row(owner: &'static str, field: &'static str, on: (&'static str, &'static str), fit: Fit) -> Dependent {
    let (discriminator, default) = on;
    let loss = Loss::Harmless;
    Dependent { owner, list: None, field, values: &[], discriminator, default, fit, excused_by: None, loss }
}

const fn service(field: &'static str, fit: Fit) -> Dependent {
    row("ServiceSpec", field, ("type", "ClusterIP"), fit)
}

const fn indexed_job(field: &'static str) -> Dependent {
    row("JobSpec", field, ("completionMode", "NonIndexed"), Needs(&["Indexed"]))
}

const fn headless(field: &'static str) -> Dependent {
    let loss = Loss::Notable("the Service is no longer headless, and an existing one must be deleted first");
    Dependent { values: &["None"], loss, ..service(field, NotWith(&["NodePort", "LoadBalancer", "ExternalName"])) }
}

const fn requirement(owner: &'static str) -> Dependent {
    row(owner, "values", ("operator", ""), NotWith(&["Exists", "DoesNotExist"]))
}

const fn metric(source: &'static str, kind: &'static [&'static str]) -> Dependent {
    row("MetricSpec", source, ("type", ""), Needs(kind))
}

use Fit::{Needs, NeedsNumber, NotWith};

#[rustfmt::skip]
pub(super) static DEPENDENTS: &[Dependent] = &[
    row("DeploymentStrategy", "rollingUpdate", ("type", "RollingUpdate"), Needs(&["RollingUpdate"])),
    row("StatefulSetUpdateStrategy", "rollingUpdate", ("type", "RollingUpdate"), Needs(&["RollingUpdate"])),
    row("SeccompProfile", "localhostProfile", ("type", ""), Needs(&["Localhost"])),
    row("AppArmorProfile", "localhostProfile", ("type", ""), Needs(&["Localhost"])),
    Dependent { list: Some("ports"), ..service("nodePort", NotWith(&["ClusterIP"])) },
    service("externalTrafficPolicy", NotWith(&["ExternalName"])),
    Dependent { excused_by: Some("externalIPs"), ..service("externalTrafficPolicy", NotWith(&["ClusterIP"])) },
    service("loadBalancerClass", Needs(&["LoadBalancer"])),
    service("allocateLoadBalancerNodePorts", Needs(&["LoadBalancer"])),
    Dependent {
        loss: Loss::Dangerous("the node ports would be open to every address"),
        ..service("loadBalancerSourceRanges", NotWith(&["NodePort"]))
    },
    Dependent {
        loss: Loss::Notable("this allow-list no longer applies"),
        ..service("loadBalancerSourceRanges", NotWith(&["ClusterIP", "ExternalName"]))
    },
    service("healthCheckNodePort", Needs(&["LoadBalancer"])),
    row("ServiceSpec", "healthCheckNodePort", ("externalTrafficPolicy", "Cluster"), Needs(&["Local"])),
    headless("clusterIP"),
    headless("clusterIPs"),
    service("clusterIP", NotWith(&["ExternalName"])),
    service("clusterIPs", NotWith(&["ExternalName"])),
    service("ipFamilies", NotWith(&["ExternalName"])),
    service("ipFamilyPolicy", NotWith(&["ExternalName"])),
    row("IngressClassParametersReference", "namespace", ("scope", "Cluster"), Needs(&["Namespace"])),
    row("CustomResourceConversion", "webhook", ("strategy", "None"), Needs(&["Webhook"])),
    row("PriorityLevelConfigurationSpec", "limited", ("type", ""), Needs(&["Limited"])),
    row("PriorityLevelConfigurationSpec", "exempt", ("type", ""), Needs(&["Exempt"])),
    row("LimitResponse", "queuing", ("type", ""), Needs(&["Queue"])),
    indexed_job("backoffLimitPerIndex"),
    indexed_job("maxFailedIndexes"),
    indexed_job("successPolicy"),
    row("TopologySpreadConstraint", "minDomains", ("whenUnsatisfiable", ""), Needs(&["DoNotSchedule"])),
    Dependent {
        values: &["Enabled", "IfPossible"],
        ..row("VolumeMount", "recursiveReadOnly", ("readOnly", "false"), Needs(&["true"]))
    },
];

/// Rows about lists that a strategic patch replaces whole, so that only Check has a use for them.
static UNMERGED_DEPENDENTS: &[Dependent] = &[
    row("Toleration", "value", ("operator", "Equal"), NotWith(&["Exists"])),
    row("Toleration", "tolerationSeconds", ("effect", ""), Needs(&["NoExecute"])),
    requirement("LabelSelectorRequirement"),
    requirement("NodeSelectorRequirement"),
    requirement("ScopedResourceSelectorRequirement"),
    metric("resource", &["Resource"]),
    metric("containerResource", &["ContainerResource"]),
    metric("pods", &["Pods"]),
    metric("object", &["Object"]),
    metric("external", &["External"]),
    row("NetworkPolicyPort", "endPort", ("port", ""), NeedsNumber),
    row("Subject", "user", ("kind", ""), Needs(&["User"])),
    row("Subject", "group", ("kind", ""), Needs(&["Group"])),
    row("Subject", "serviceAccount", ("kind", ""), Needs(&["ServiceAccount"])),
    row("ExactDeviceRequest", "count", ("allocationMode", "ExactCount"), Needs(&["ExactCount"])),
    row("CustomResourceDefinitionVersion", "deprecationWarning", ("deprecated", "false"), Needs(&["true"])),
];

/// Fields in which the API server cannot tell 0 from nothing.
const ZERO_IS_UNSET: [&str; 3] = ["nodePort", "healthCheckNodePort", "count"];

pub(crate) fn all_dependents() -> impl Iterator<Item = &'static Dependent> {
    DEPENDENTS.iter().chain(UNMERGED_DEPENDENTS)
}

/// The rows of `owner` that a merge by key can break.
pub(crate) fn dependents(owner: &str) -> impl Iterator<Item = &'static Dependent> {
    DEPENDENTS.iter().filter(move |row| row.owner == owner)
}

impl Dependent {
    /// The discriminator's value in `owner`, or its default.
    pub(crate) fn mode(&self, owner: &Map<String, Value>) -> String {
        let written = owner.get(self.discriminator).and_then(scalar_text).filter(|text| !text.is_empty());
        written.unwrap_or_else(|| self.default.to_owned())
    }

    /// Whether `owner` sets the field where its discriminator leaves no room for it.
    pub(crate) fn is_broken_in(&self, owner: &Map<String, Value>) -> bool {
        owner.contains_key(self.list.unwrap_or(self.field))
            && self.is_ruled_out(owner)
            && self.holders(owner).into_iter().any(|holder| self.is_set_in(holder))
    }

    /// Whether the discriminator in `owner` leaves no room for the field, be it there or not.
    pub(crate) fn is_ruled_out(&self, owner: &Map<String, Value>) -> bool {
        let mode = self.mode(owner);
        let fits = match self.fit {
            Needs(modes) => modes.contains(&mode.as_str()),
            NotWith(modes) => !modes.contains(&mode.as_str()),
            NeedsNumber => owner.get(self.discriminator).is_some_and(Value::is_number),
        };
        let excuse = self.excused_by.and_then(|list| owner.get(list)?.as_array());
        !fits && !is_unresolved_text(&mode) && excuse.is_none_or(Vec::is_empty)
    }

    /// Whether `holder`, the owner or an element of `list`, sets the field.
    pub(crate) fn is_set_in(&self, holder: &Map<String, Value>) -> bool {
        let value = match holder.get(self.field) {
            Some(Value::Array(list)) => list.first(),
            other => other,
        };
        match value {
            None | Some(Value::Null) => false,
            Some(Value::String(text)) if self.values.is_empty() => !text.is_empty(),
            Some(Value::String(text)) => self.values.contains(&text.as_str()),
            Some(Value::Number(number)) if ZERO_IS_UNSET.contains(&self.field) => number.as_i64() != Some(0),
            Some(_) => self.values.is_empty(),
        }
    }

    /// The maps in `owner` that may have the field.
    pub(crate) fn holders<'a>(&self, owner: &'a Map<String, Value>) -> Vec<&'a Map<String, Value>> {
        match self.list {
            None => vec![owner],
            Some(list) => {
                owner.get(list).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_object).collect()
            }
        }
    }

    /// Why the field does not fit in `owner`: "rollingUpdate needs type: RollingUpdate, but type is Recreate".
    pub(crate) fn misfit(&self, owner: &Map<String, Value>) -> String {
        let Self { field, discriminator, .. } = self;
        let field = match self.values {
            [] => (*field).to_owned(),
            values => format!("{field}: {}", values.join(" or ")),
        };
        let mode = Some(self.mode(owner)).filter(|mode| !mode.is_empty()).unwrap_or_else(|| "not set".to_owned());
        match self.fit {
            Needs(modes) => {
                format!("{field} needs {discriminator}: {}, but {discriminator} is {mode}", modes.join(" or "))
            }
            NotWith(_) => format!("{field} does not go with {discriminator}: {mode}"),
            NeedsNumber => format!("{field} needs a number in {discriminator}, but {discriminator} is {mode}"),
        }
    }
}
