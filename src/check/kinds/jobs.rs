//! Jobs and CronJobs.

use super::pods::check_reference;
use super::vocabulary::*;
use crate::check::forms::schedule::{KNOWN_ZONE, POSSIBLE_ZONE, fault_of_schedule};

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("CronJob Job JobTemplateSpec", &[required("spec", Any)]),
    ("Job", &[optional("metadata.name", JOB_NAME).when(|job| job.value_at("spec.manualSelector").is_some_and(|manual| !is_set(manual)))]),
    // The name and an index make the host name of each Pod.
    ("Job", &[optional("metadata.name", DNS_LABEL).when(|job| is_indexed(&job.field("spec")) && job["spec"]["completions"] != 0)]),
    ("Job", &[
        forbidden("spec.template.metadata.labels.job-name", "is not the Job's name", "remove it, as the server sets it").when(|job| {
            let label = &job["spec"]["template"]["metadata"]["labels"]["job-name"];
            !is_set(&job["spec"]["manualSelector"]) && job.field("metadata").known("name").is_some_and(|name| label != name)
        }),
    ]),
    ("CronJobSpec", &[
        required("schedule", Any),
        inspect("schedule", check_schedule),
        optional("timeZone", POSSIBLE_ZONE).even_if_empty(),
        optional("timeZone", KNOWN_ZONE).only(Warning),
        optional("concurrencyPolicy", Listed),
        optional("startingDeadlineSeconds", NOT_NEGATIVE),
        optional("successfulJobsHistoryLimit", NOT_NEGATIVE),
        optional("failedJobsHistoryLimit", NOT_NEGATIVE),
        required("jobTemplate", Any),
        forbidden("jobTemplate.spec.selector", "is made by the server for each Job", "remove it"),
        forbidden("jobTemplate.spec.manualSelector", "is not for a CronJob's Jobs", "remove it"),
    ]),
    ("JobSpec", &[
        required("template", Any),
        required("template.spec.restartPolicy", Choice(&["Never", "OnFailure"])).when(|job| job["template"]["spec"].is_object()),
        optional("parallelism", NOT_NEGATIVE),
        optional("completions", NOT_NEGATIVE),
        optional("activeDeadlineSeconds", NOT_NEGATIVE),
        optional("backoffLimit", NOT_NEGATIVE),
        optional("backoffLimitPerIndex", NOT_NEGATIVE),
        optional("maxFailedIndexes", NOT_NEGATIVE),
        optional("ttlSecondsAfterFinished", NOT_NEGATIVE),
        optional("completionMode", Listed).even_if_empty(),
        optional("podReplacementPolicy", Listed).even_if_empty(),
        optional("managedBy", PREFIXED_NAME).even_if_empty(),
        // A Job that sets neither count gets 1 for both, but a CronJob's template does not.
        required("completions", Any).when(|job| is_indexed(job) && (!job["parallelism"].is_null() || !job.is_held_by("Job"))),
        optional("parallelism", Range(0, 100_000)).when(is_indexed),
        required("backoffLimitPerIndex", Any).when(|job| is_indexed(job) && !job["maxFailedIndexes"].is_null()),
        forbidden("maxFailedIndexes", "is above completions", "lower it").when(|job| job.is_above("maxFailedIndexes", "completions")),
        required("selector", Any).when(|job| job["manualSelector"] == true && job.is_held_by("Job")),
        forbidden("selector", "is made by the server, unless manualSelector is true", "remove it")
            .when(|job| job.is_held_by("Job") && !is_set(&job["manualSelector"]) && selects_own_label(&job["selector"])),
    ]),
    ("PodFailurePolicy", &[at_most("rules", 20)]),
    ("PodFailurePolicyRule", &[
        required("action", Listed),
        any_of(&["onExitCodes", "onPodConditions"]),
        forbidden("action", "is FailIndex, but the Job has no backoffLimitPerIndex", "set that, or choose FailJob")
            .when(|rule| rule["action"] == "FailIndex" && rule.enclosing("JobSpec")["backoffLimitPerIndex"].is_null()),
    ]),
    ("PodFailurePolicyOnExitCodesRequirement", &[
        required("operator", Listed),
        required("values", Any),
        unique("values", &[]),
        inspect("values", check_exit_codes),
        inspect("containerName", check_container_name),
    ]),
    ("PodFailurePolicyOnPodConditionsPattern", &[
        required("type", LABEL_KEY),
        optional("status", Choice(&["True", "False", "Unknown"])),
    ]),
    ("SuccessPolicy", &[required("rules", Any)]),
    ("SuccessPolicyRule", &[
        any_of(&["succeededCount", "succeededIndexes"]).even_if_empty(),
        optional("succeededIndexes", INDEXES),
        optional("succeededCount", NOT_NEGATIVE),
        forbidden("succeededCount", "is above completions", "lower it").when(|rule| {
            rule.number("succeededCount").zip(rule.enclosing("JobSpec")["completions"].as_f64()).is_some_and(|(count, all)| count > all)
        }),
    ]),
];

const INDEXES: Form = Text(&Syntax::new(
    "a rising list of indexes",
    |text| {
        let indexes: Option<Vec<u32>> = text.split([',', '-']).map(|index| index.parse().ok()).collect();
        indexes.is_some_and(|indexes| indexes.is_sorted())
    },
    "write it as 0,2-4",
));

fn is_indexed(job: &Cursor<'_>) -> bool {
    job["completionMode"] == "Indexed"
}

/// A Job read back from a cluster selects by the labels that the server gave it.
fn selects_own_label(selector: &Value) -> bool {
    let is_the_servers =
        |key: &String| key.ends_with("controller-uid") || key.ends_with("job-name") || key.contains('$');
    selector["matchLabels"].as_object().is_some_and(|labels| !labels.keys().all(is_the_servers))
}

fn check_schedule(schedule: &Cursor<'_>, violations: &mut Violations<'_>) {
    if let Some(fault) = schedule.as_known().and_then(fault_of_schedule) {
        violations.invalid(schedule, fault);
    }
}

fn check_exit_codes(codes: &Cursor<'_>, violations: &mut Violations<'_>) {
    if !codes.elements().filter_map(|code| code.value.as_i64()).is_sorted() {
        violations.invalid(codes, Message::new("the exit codes are out of order", "list them from low to high"));
    }
    if codes.parent().is_some_and(|requirement| requirement["operator"] == "In") {
        for zero in codes.elements().filter(|code| code.value == 0) {
            violations.invalid(&zero, Message::new("0 is not the exit code of a failure", "remove it"));
        }
    }
}

fn check_container_name(name: &Cursor<'_>, violations: &mut Violations<'_>) {
    let pod = &name.enclosing("JobSpec")["template"]["spec"];
    if let Some(wanted) = name.value.as_str() {
        check_reference(name, wanted, pod, &["containers", "initContainers"], violations);
    }
}
