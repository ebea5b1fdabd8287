//! The lists whose entries we can tell apart without a schema.
//!
//! A row goes by the name of the list and the fields of its entries, not by the kind of the resource. So `tolerations`
//! are known in a Deployment, in a custom resource, in a chart's values and in embedded text alike.

use serde_json::Value;

use super::key::{Key, exact, lacking, optional};
use crate::value::path::look_up;

pub(super) struct Row {
    /// The names of the field that holds the list.
    lists: &'static [&'static str],
    /// The row applies if some entry has one of these fields. They tell a Role's `rules` from an Ingress's.
    marks: &'static [&'static str],
    /// The sets of keys that identify an entry. An entry that the first set finds no counterpart for tries the next.
    pub(super) identities: &'static [&'static [Key]],
    /// Whether the position of an entry decides what it does, as when the first route that matches wins.
    pub(super) is_ordered: bool,
}

type Names = &'static [&'static str];

const fn row(lists: Names, marks: Names, identities: &'static [&'static [Key]]) -> Row {
    Row { lists, marks, identities, is_ordered: false }
}

const fn ordered(lists: Names, marks: Names, identities: &'static [&'static [Key]]) -> Row {
    Row { lists, marks, identities, is_ordered: true }
}

const NAME: &[Key] = &[exact("name")];
pub(super) const BY_NAME: &[&[Key]] = &[NAME];
pub(super) const BY_WHOLE_VALUE: &[&[Key]] = &[];

/// The first row that applies is taken.
#[rustfmt::skip]
static TABLE: &[Row] = &[
    // Pods
    row(&["containers", "initContainers", "volumes", "extraVolumes", "env", "extraEnv", "extraEnvs", "extraEnvVars",
        "imagePullSecrets", "sysctls", "httpHeaders"], &["name"], BY_NAME),
    row(&["volumeMounts", "extraVolumeMounts"], &["mountPath"], &[&[exact("mountPath")]]),
    row(&["volumeDevices"], &["devicePath"], &[&[exact("devicePath")]]),
    row(&["ports"], &["containerPort"], &[&[exact("containerPort"), optional("protocol").or("TCP")], NAME]),
    row(&["ports"], &["port"], &[&[exact("port"), optional("protocol").or("TCP")], NAME]),
    row(&["hostAliases"], &["ip"], &[&[exact("ip")]]),
    row(&["topologySpreadConstraints"], &["topologyKey"], &[&[exact("topologyKey"), optional("whenUnsatisfiable")]]),
    row(&["tolerations"], &["key", "operator"], &[
        &[exact("key"), exact("effect"), optional("value"), optional("operator").or("Equal")],
    ]),
    row(&["envFrom", "extraEnvFrom"], &["configMapRef", "secretRef"], &[
        &[exact("configMapRef.name"), exact("secretRef.name"), exact("prefix")],
    ]),
    row(&["sources"], &["configMap", "secret", "serviceAccountToken", "clusterTrustBundle"], &[&[
        exact("configMap.name"), exact("secret.name"), exact("serviceAccountToken.path"),
        exact("clusterTrustBundle.path"),
    ]]),
    row(&["items"], &["path"], &[&[exact("path")]]),
    row(&["matchExpressions", "matchFields"], &["key"], &[&[exact("key"), optional("operator")]]),
    row(&["volumeClaimTemplates"], &["metadata"], &[&[exact("metadata.name")]]),

    // Other built-in kinds
    row(&["conditions"], &["type"], &[&[exact("type")]]),
    row(&["limits"], &["type"], &[&[exact("type")]]),
    row(&["rules"], &["verbs"], &[
        &[exact("resources"), exact("nonResourceURLs"), exact("apiGroups"), exact("resourceNames")],
    ]),
    row(&["subjects"], &["kind"], &[&[exact("name"), optional("kind"), optional("namespace")]]),
    row(&["rules"], &["host", "http"], &[&[exact("host").or("*")]]),
    row(&["paths"], &["path"], &[&[exact("path"), optional("pathType")]]),
    row(&["tls"], &["secretName", "hosts"], &[&[exact("secretName")], &[exact("hosts")]]),
    row(&["metrics"], &["resource", "containerResource", "pods", "object", "external"], &[&[
        exact("resource.name"), exact("containerResource.name"), exact("containerResource.container"),
        exact("pods.metric.name"), optional("pods.metric.selector"),
        exact("external.metric.name"), optional("external.metric.selector"),
        exact("object.metric.name"), optional("object.metric.selector"), optional("object.describedObject"),
    ]]),
    row(&["policies"], &["periodSeconds"], &[&[exact("type"), optional("periodSeconds")]]),

    // Prometheus and its operator
    row(&["endpoints", "podMetricsEndpoints"], &["port", "targetPort", "portNumber"], &[
        &[exact("port"), exact("portNumber"), optional("targetPort"), optional("path").or("/metrics")],
        &[exact("targetPort"), optional("port"), optional("path").or("/metrics")],
    ]),
    row(&["rules"], &["alert", "record"], &[
        &[exact("alert"), exact("record"), optional("labels")],
        &[exact("alert"), exact("record"), lacking("expr")],
    ]),
    row(&["remoteWrite", "remoteRead", "remote_write", "remote_read"], &["url", "name"], &[
        NAME, &[exact("url"), optional("name")],
    ]),
    row(&["scrape_configs"], &["job_name"], &[&[exact("job_name")]]),
    ordered(&["relabelings", "metricRelabelings", "writeRelabelConfigs", "relabel_configs", "metric_relabel_configs",
        "write_relabel_configs"], &[], BY_WHOLE_VALUE),
    ordered(&["routes"], &["receiver", "matchers", "match_re"], &[&[exact("matchers"), exact("match"), exact("match_re")]]),

    // Gateway API and Istio
    row(&["parentRefs"], &["name"], &[&[
        exact("name"), exact("namespace"), optional("kind").or("Gateway"), optional("group"), optional("sectionName"),
        optional("port"),
    ]]),
    row(&["backendRefs"], &["name"], &[&[
        exact("name"), exact("namespace"), optional("kind").or("Service"), optional("group"), optional("port"),
    ]]),
    ordered(&["rules"], &["backendRefs", "matches", "filters"], &[NAME, &[exact("matches").or("*"), optional("name")]]),
    ordered(&["http", "tcp", "tls"], &["route", "match", "redirect", "delegate", "directResponse"], &[
        NAME, &[exact("match").or("*"), optional("name")],
    ]),
    row(&["route"], &["destination"], &[
        &[exact("destination.host"), exact("destination.subset"), optional("destination.port")],
    ]),

    // Flux and Argo
    row(&["dependsOn"], &["name"], &[&[exact("name"), exact("namespace")]]),
    row(&["healthChecks"], &["kind"], &[&[exact("name"), optional("kind"), exact("namespace")]]),
    ordered(&["valuesFrom", "substituteFrom"], &["name"], &[
        &[exact("name"), optional("kind"), exact("valuesKey"), exact("targetPath")],
    ]),
    ordered(&["sources"], &["repoURL"], &[&[exact("repoURL"), optional("chart"), optional("path"), optional("ref")]]),
    ordered(&["generators"], &["list", "clusters", "git", "matrix", "merge", "scmProvider", "pullRequest", "plugin"],
        BY_WHOLE_VALUE),
    ordered(&["patches"], &["patch"], BY_WHOLE_VALUE),
    ordered(&["steps"], &["setWeight", "pause"], BY_WHOLE_VALUE),
    row(&["ignoreDifferences"], &["kind"], BY_WHOLE_VALUE),

    // Cluster API and External Secrets
    row(&["files"], &["path"], &[&[exact("path"), exact("append")]]),
    row(&["data"], &["secretKey"], &[&[exact("secretKey")]]),
];

pub(super) fn row_for(list: &str, sides: [&[Value]; 2]) -> Option<&'static Row> {
    let is_marked = |row: &Row| {
        let mut entries = sides.into_iter().flatten();
        row.marks.is_empty() || entries.any(|entry| row.marks.iter().any(|mark| look_up(entry, mark).is_some()))
    };
    TABLE.iter().find(|row| row.lists.contains(&list) && is_marked(row))
}
