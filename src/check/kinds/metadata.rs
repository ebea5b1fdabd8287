//! What every resource has: a type, a name, labels and annotations.

use super::vocabulary::*;
use crate::diagnostics::Severity;
use crate::schema::{SchemaTrust, is_cluster_scoped, split_api_version};

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("ObjectMeta", &[
        optional("labels", LABELS),
        optional("annotations", ANNOTATIONS),
        inspect("annotations", check_size),
        optional("finalizers", LABEL_KEY).when(is_of_resource),
        optional("finalizers", FINALIZER).when(|metadata| is_of_resource(metadata) && is_in_oldest_groups(metadata)),
        inspect("ownerReferences", check_controllers).when(is_of_resource),
    ]),
    ("OwnerReference", &[
        required("apiVersion", Any).when(is_of_resource),
        required("kind", Any).when(is_of_resource),
        required("name", Any).when(is_of_resource),
        required("uid", Any).when(is_of_resource),
    ]),
];

/// The kinds whose names have another form than `DNS_NAME`.
#[rustfmt::skip]
const NAMES: &[(Form, &[&str])] = &[
    (DNS_LABEL, &["Namespace", "Service", "StatefulSet"]),
    (CRON_JOB_NAME, &["CronJob"]),
    (PATH_SEGMENT, &[
        "APIService", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding", "ClusterTrustBundle",
        "Event", "IPAddress", "LeaseCandidate", "PodDisruptionBudget", "Role", "RoleBinding", "StorageVersion",
    ]),
];

const FINALIZER: Form = Text(&Syntax::new(
    "a finalizer with a domain as its prefix",
    |text| text.contains('/') || matches!(text, "kubernetes" | "orphan" | "foregroundDeletion"),
    "write it as example.com/name",
));

const MOST_ANNOTATION_BYTES: usize = 256 << 10;

/// The server reads only the labels and annotations of a template's metadata.
fn is_of_resource(place: &Cursor<'_>) -> bool {
    place.is_in_own_metadata()
}

fn is_in_oldest_groups(place: &Cursor<'_>) -> bool {
    place.resource().has("apiVersion", &["v1", "apps/v1", "batch/v1"])
}

fn check_size(annotations: &Cursor<'_>, violations: &mut Violations<'_>) {
    let size = |key: &str| key.len() + annotations.known(key).map_or(0, str::len);
    if annotations.keys().map(size).sum::<usize>() > MOST_ANNOTATION_BYTES {
        violations.invalid(annotations, Message::new("the annotations are over 256 KiB", "move data to a ConfigMap"));
    }
}

fn check_controllers(owners: &Cursor<'_>, violations: &mut Violations<'_>) {
    let mut controllers = owners.elements().filter(|owner| owner["controller"] == true);
    let Some(first) = controllers.next() else { return };
    // The server drops an exact repeat.
    for second in controllers.filter(|other| other.value != first.value) {
        violations.add(Rule::Conflict, &second, "more than one owner is the controller".to_owned(), "keep one");
    }
}

/// These apply to custom resources too, which have no type to hang a row on.
pub(crate) fn check_identity(resource: &Cursor<'_>, violations: &mut Violations<'_>) {
    let metadata = resource.field("metadata");
    let (Some(api_version), Some(kind)) = (resource.text("apiVersion"), resource.text("kind")) else {
        return check_type_fields(resource, violations);
    };
    let is_builtin = resource.schema.trust() == SchemaTrust::Builtin;
    // A list or a review is not stored, and so has no name.
    let is_stored =
        if is_builtin { metadata.is("ObjectMeta") && !kind.ends_with("Review") } else { resource.is_defined() };
    if !is_stored || !(metadata.value.is_object() || metadata.value.is_null()) {
        return;
    }
    let special = NAMES.iter().find(|(_, kinds)| is_builtin && kinds.contains(&kind));
    // The server makes up a name for a LimitRange.
    if !resource.is("LimitRange") || metadata.text("name").is_some() {
        check_name(&metadata, special.map_or(DNS_NAME, |(form, _)| *form), violations);
    }

    // The server clears the namespace of a kind that has none, and we know the scope of built-in kinds alone.
    if metadata.text("namespace").is_some() && !is_cluster_scoped(split_api_version(api_version).0, kind) {
        let severity = if is_builtin { Severity::Error } else { Warning };
        violations.at_most(severity, |violations| DNS_LABEL.check(&metadata.field("namespace"), violations));
    }
}

/// Other files stand among manifests, such as a chart's values. What has a name in `metadata` is taken for a resource.
fn check_type_fields(resource: &Cursor<'_>, violations: &mut Violations<'_>) {
    if !resource["metadata"]["name"].is_string() || resource.has("kind", &["Kustomization", "Component"]) {
        return;
    }
    for field in ["apiVersion", "kind"].into_iter().filter(|field| resource.has(field, &[""])) {
        let fault = Message::new(format!("{field} is required, but missing"), "set it, or check its spelling");
        violations.add_message(Severity::Error, Rule::Required, &resource.field(field), fault);
    }
}

fn check_name(metadata: &Cursor<'_>, form: Form, violations: &mut Violations<'_>) {
    /// The server cuts `generateName` to this length, and adds five letters and digits.
    const LONGEST_PREFIX: usize = 58;
    if !metadata.has("name", &[""]) {
        form.check(&metadata.field("name"), violations);
    } else if metadata.has("generateName", &[""]) {
        report_missing(&metadata.field("name"), Any, violations);
    } else if let Some(prefix) = metadata.known("generateName") {
        let generated: String = prefix.chars().take(LONGEST_PREFIX).chain("xxxxx".chars()).collect();
        if let Some(fault) = form.fault_of_text(&generated) {
            violations.invalid(&metadata.field("generateName"), fault);
        }
    }
}
