//! The controllers that keep Pods running, and their disruption budgets.

use super::conflicts::is_zero;
use super::vocabulary::*;

const RETENTION: Form = Choice(&["Retain", "Delete"]);

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("DaemonSet Deployment ReplicaSet ReplicationController StatefulSet", &[required("spec", Any)]),
    ("DaemonSetSpec DeploymentSpec ReplicaSetSpec ReplicationControllerSpec StatefulSetSpec", &[
        required("template", Any),
        optional("minReadySeconds", NOT_NEGATIVE),
        optional("template.spec.restartPolicy", Choice(&["Always"])),
        forbidden("template.spec.activeDeadlineSeconds", "is for Pods that end", "remove it, or use a Job"),
    ]),
    ("DeploymentSpec ReplicaSetSpec ReplicationControllerSpec StatefulSetSpec", &[optional("replicas", NOT_NEGATIVE)]),
    ("DaemonSetSpec DeploymentSpec", &[optional("revisionHistoryLimit", NOT_NEGATIVE)]),
    ("ReplicationControllerSpec", &[
        required("selector", Any).when(|spec| spec.value_at("template.metadata.labels").is_some_and(Value::is_null)),
    ]),

    ("DeploymentSpec", &[
        optional("progressDeadlineSeconds", POSITIVE),
        forbidden("minReadySeconds", "is not below progressDeadlineSeconds, which is 600 unless set", "raise the deadline")
            .when(|spec| spec.number("minReadySeconds").zip(spec.number_or("progressDeadlineSeconds", 600.0))
                .is_some_and(|(ready, deadline)| ready >= deadline && deadline > 0.0)),
    ]),
    ("DaemonSetUpdateStrategy DeploymentStrategy StatefulSetUpdateStrategy", &[optional("type", Listed)]),
    ("RollingUpdateDeployment", &[
        optional("maxSurge", COUNT_OR_PERCENT).even_if_empty(),
        optional("maxUnavailable", COUNT_OR_SHARE).even_if_empty(),
    ]),
    ("RollingUpdateDaemonSet", &[
        optional("maxSurge", COUNT_OR_SHARE).when(is_rolling),
        optional("maxUnavailable", COUNT_OR_SHARE).when(is_rolling),
        forbidden("maxUnavailable", "and maxSurge, which is 0 unless set, are both 0", "raise one of them").when(|update| {
            is_rolling(update) && is_zero(&update["maxUnavailable"]) && (update["maxSurge"].is_null() || is_zero(&update["maxSurge"]))
        }),
    ]),

    ("StatefulSetSpec", &[
        optional("serviceName", DNS_LABEL),
        optional("podManagementPolicy", Listed),
        optional("ordinals.start", NOT_NEGATIVE),
        optional("persistentVolumeClaimRetentionPolicy.whenDeleted", RETENTION),
        optional("persistentVolumeClaimRetentionPolicy.whenScaled", RETENTION),
    ]),
    ("RollingUpdateStatefulSetStrategy", &[
        optional("partition", NOT_NEGATIVE),
        // The server drops it while its feature gate is off.
        optional("maxUnavailable", COUNT_OR_SHARE).only(Warning),
    ]),

    ("PodDisruptionBudgetSpec", &[
        optional("minAvailable", COUNT_OR_SHARE).even_if_empty(),
        optional("maxUnavailable", COUNT_OR_SHARE).even_if_empty(),
        optional("unhealthyPodEvictionPolicy", Listed).even_if_empty(),
    ]),
];

fn is_rolling(update: &Cursor<'_>) -> bool {
    update.parent().is_some_and(|strategy| strategy.has("type", &["", "RollingUpdate"]))
}
