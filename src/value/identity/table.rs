//! The lists whose entries we can tell apart without a schema.
//!
//! A row goes by the name of the list and the fields of its entries, not by the kind of the resource. So `tolerations`
//! are known in a Deployment, in a custom resource, in a chart's values and in embedded text alike.

use serde_json::Value;

use super::EntryOrder;
use super::key::{Key, exact, lacking, optional, present};
use crate::value::path::look_up;

#[derive(Debug)]
pub(super) struct Row {
    /// The names of the field that holds the list.
    lists: Names,
    /// The row applies if some entry has one of these fields. They tell a Role's `rules` from an Ingress's.
    marks: Names,
    /// The sets of keys that identify an entry. An entry that the first set finds no counterpart for tries the next.
    pub(super) identities: Identities,
    pub(super) order: EntryOrder,
    /// A field without which an entry makes no sense beside others, so that one which lacks it is meant as a change.
    pub(super) needs: Option<&'static str>,
    /// A field without which an entry applies to everything, as a toleration without a `key` does.
    pub(super) scope: Option<&'static str>,
    /// Whether an entry is a string `name=value`, known by its name.
    pub(super) holds_assignments: bool,
}

type Names = &'static [&'static str];
type Identities = &'static [&'static [Key]];

const fn row(lists: Names, marks: Names, identities: Identities) -> Row {
    Row { lists, marks, identities, order: EntryOrder::Free, needs: None, scope: None, holds_assignments: false }
}

const fn ordered(lists: Names, marks: Names, identities: Identities) -> Row {
    Row { order: EntryOrder::Decides, ..row(lists, marks, identities) }
}

impl Row {
    const fn needing(self, field: &'static str) -> Self {
        Self { needs: Some(field), ..self }
    }

    const fn scoped_by(self, field: &'static str) -> Self {
        Self { scope: Some(field), ..self }
    }

    const fn run_in_turn(self) -> Self {
        Self { order: EntryOrder::Sequence, ..self }
    }
}

const NAME: &[Key] = &[exact("name")];
const BY_NAME: Identities = &[NAME];
const BY_WHOLE_VALUE: Identities = &[];

/// The rows for a list that is not in the table.
pub(super) static NAMED: Row = row(&[], &[], BY_NAME);
pub(super) static UNKNOWN: Row = row(&[], &[], BY_WHOLE_VALUE);

/// The first row that applies is taken.
#[rustfmt::skip]
static TABLE: &[Row] = &[
    // Pods
    row(&["containers", "volumes", "extraVolumes", "env", "extraEnv", "extraEnvs", "extraEnvVars",
        "imagePullSecrets", "sysctls", "httpHeaders"], &["name"], BY_NAME),
    row(&["initContainers"], &["name"], BY_NAME).run_in_turn(),
    row(&["volumeMounts", "extraVolumeMounts"], &["mountPath"], &[&[exact("mountPath")]]),
    row(&["volumeDevices"], &["devicePath"], &[&[exact("devicePath")]]),
    row(&["ports"], &["containerPort"], &[&[exact("containerPort"), optional("protocol").or("TCP")], NAME]),
    row(&["ports"], &["port"], &[&[exact("port"), optional("protocol").or("TCP")], NAME]).scoped_by("port"),
    row(&["hostAliases"], &["ip"], &[&[exact("ip")]]),
    row(&["topologySpreadConstraints"], &["topologyKey"], &[&[exact("topologyKey"), optional("whenUnsatisfiable")]]),
    row(&["tolerations"], &["key", "operator"], &[
        &[exact("key"), exact("effect"), optional("value"), optional("operator").or("Equal")],
    ]).scoped_by("key"),
    row(&["taints", "startupTaints"], &["key"], &[&[exact("key"), optional("effect")]]),
    row(&["preferredDuringSchedulingIgnoredDuringExecution"], &["weight"], &[
        &[exact("preference"), exact("podAffinityTerm")],
    ]),
    row(&["envFrom", "extraEnvFrom"], &["configMapRef", "secretRef"], &[
        &[exact("configMapRef.name"), exact("secretRef.name"), exact("prefix")],
    ]),
    row(&["sources"], &["configMap", "secret", "serviceAccountToken", "clusterTrustBundle", "downwardAPI"], &[&[
        exact("configMap.name"), exact("secret.name"), exact("serviceAccountToken.path"),
        exact("clusterTrustBundle.path"), exact("podCertificate.signerName"), present("downwardAPI"),
    ]]),
    row(&["items"], &["path"], &[&[exact("path")]]),
    row(&["matchExpressions", "matchFields", "requirements"], &["key"], &[&[exact("key"), optional("operator")]]),
    row(&["volumeClaimTemplates"], &["metadata"], &[&[exact("metadata.name")]]),

    // Other built-in kinds
    row(&["conditions"], &["type"], &[&[exact("type")]]),
    row(&["limits"], &["type"], &[&[exact("type")]]),
    row(&["rules"], &["verbs"], &[
        &[exact("resources"), exact("nonResourceURLs"), exact("apiGroups"), exact("resourceNames")],
    ]),
    row(&["subjects"], &["kind"], &[&[exact("name"), optional("kind"), optional("namespace")]]),
    row(&["rules"], &["host", "http"], &[&[exact("host").or("*")]]).needing("http"),
    row(&["paths"], &["path"], &[&[exact("path"), optional("pathType")], &[exact("path"), exact("backend")]])
        .scoped_by("path"),
    row(&["tls"], &["secretName", "hosts"], &[&[exact("secretName")], &[exact("hosts")]]),
    row(&["metrics"], &["resource", "containerResource", "pods", "object", "external"], &[&[
        exact("resource.name"), exact("containerResource.name"), exact("containerResource.container"),
        exact("pods.metric.name"), optional("pods.metric.selector"),
        exact("external.metric.name"), optional("external.metric.selector"),
        exact("object.metric.name"), optional("object.metric.selector"), optional("object.describedObject"),
    ]]),
    row(&["policies"], &["periodSeconds"], &[&[exact("type"), optional("periodSeconds")]]),

    // Helm charts' values
    row(&["hosts"], &["host"], &[&[exact("host"), optional("path")]]),
    row(&["extraObjects", "extraManifests", "extraDeploy"], &["metadata"], &[
        &[exact("metadata.name"), optional("kind"), optional("metadata.namespace")],
    ]),

    // Prometheus and its operator
    row(&["endpoints", "podMetricsEndpoints"], &["port", "targetPort", "portNumber"], &[
        &[exact("port"), exact("portNumber"), optional("targetPort"), optional("path").or("/metrics")],
        &[exact("targetPort"), optional("port"), optional("path").or("/metrics")],
    ]),
    row(&["rules"], &["alert", "record"], &[
        &[exact("alert"), exact("record"), optional("labels")],
        &[exact("alert"), exact("record"), lacking("expr")],
        &[exact("alert"), exact("record"), exact("expr")],
    ]).needing("expr"),
    row(&["remoteWrite", "remoteRead", "remote_write", "remote_read"], &["url", "name"], &[
        NAME, &[exact("url"), optional("name")],
    ]),
    row(&["scrape_configs"], &["job_name"], &[&[exact("job_name")]]),
    ordered(&["relabelings", "metricRelabelings", "writeRelabelConfigs", "relabel_configs", "metric_relabel_configs",
        "write_relabel_configs"], &[], BY_WHOLE_VALUE),
    ordered(&["routes"], &["receiver", "matchers", "match_re"], &[
        &[exact("matchers"), exact("match"), exact("match_re")],
        &[exact("receiver"), lacking("matchers"), lacking("match"), lacking("match_re")],
    ]),

    // Gateway API, Istio and other proxies
    row(&["parentRefs"], &["name"], &[&[
        exact("name"), exact("namespace"), optional("kind").or("Gateway"), optional("group"), optional("sectionName"),
        optional("port"),
    ]]),
    row(&["backendRefs"], &["name"], &[
        &[exact("name"), exact("namespace"), optional("kind").or("Service"), optional("group"), optional("port")],
        &[exact("name"), exact("namespace"), optional("kind").or("Service"), optional("group")],
    ]),
    row(&["filters"], &["requestHeaderModifier", "responseHeaderModifier", "requestRedirect", "urlRewrite",
        "requestMirror", "extensionRef", "cors"], &[
        &[exact("type"), exact("extensionRef"), exact("requestMirror.backendRef")],
    ]).run_in_turn(),
    ordered(&["rules"], &["backendRefs", "matches", "filters"], &[NAME, &[exact("matches").or("*"), optional("name")]]),
    ordered(&["http", "tcp", "tls"], &["route", "match", "redirect", "delegate", "directResponse"], &[
        NAME, &[exact("match").or("*"), optional("name")],
    ]),
    row(&["route"], &["destination"], &[
        &[exact("destination.host"), exact("destination.subset"), optional("destination.port")],
        &[exact("destination.host"), exact("destination.subset")],
    ]).needing("weight"),
    row(&["servers"], &["hosts"], &[&[exact("port.name")], &[exact("port.number"), optional("hosts")]]),
    row(&["portLevelSettings"], &["port"], &[&[exact("port.number")]]),
    row(&["routes"], &["middlewares", "services"], &[&[exact("match"), exact("conditions").or("*")]]),
    ordered(&["ingress"], &["service"], &[&[exact("hostname").or("*"), exact("path")]]),

    // Flux and Argo
    row(&["dependsOn"], &["name"], &[&[exact("name"), exact("namespace")]]),
    row(&["healthChecks"], &["kind"], &[&[exact("name"), optional("kind"), exact("namespace")]]),
    ordered(&["valuesFrom", "substituteFrom"], &["name"], &[
        &[exact("name"), optional("kind"), exact("valuesKey"), exact("targetPath")],
    ]),
    ordered(&["sources"], &["repoURL"], &[
        &[exact("repoURL"), optional("chart"), optional("path"), optional("ref")],
        &[exact("chart"), lacking("repoURL")],
        &[exact("ref"), lacking("repoURL")],
    ]),
    ordered(&["generators"], &["list", "clusters", "git", "matrix", "merge", "scmProvider", "pullRequest", "plugin"],
        BY_WHOLE_VALUE),
    ordered(&["patches"], &["patch"], BY_WHOLE_VALUE),
    ordered(&["steps"], &["setWeight", "pause"], BY_WHOLE_VALUE),
    row(&["ignoreDifferences"], &["kind"], BY_WHOLE_VALUE),
    row(&["destinations"], &["namespace"], BY_WHOLE_VALUE),

    // Cluster API, External Secrets, cert-manager, KEDA, Tekton, Knative, Strimzi, CloudNativePG, the vertical autoscaler
    row(&["files"], &["path"], &[&[exact("path"), exact("append")]]),
    row(&["data"], &["secretKey"], &[&[exact("secretKey")]]),
    row(&["solvers"], &["http01", "dns01"], &[&[present("http01"), present("dns01"), exact("selector")]]),
    row(&["triggers"], &["metadata"], &[
        NAME, &[exact("type"), optional("name"), optional("metadata").without_numbers()],
    ]),
    ordered(&["steps"], &["image", "script"], BY_NAME),
    row(&["traffic"], &["percent"], &[
        &[exact("revisionName"), exact("configurationName"), exact("latestRevision"), exact("tag")],
    ]),
    row(&["volumes"], &["id"], &[&[exact("id")]]),
    ordered(&["pg_hba"], &[], BY_WHOLE_VALUE),
    row(&["containerPolicies"], &["containerName"], &[&[exact("containerName")]]),

    // Settings as strings: `CreateNamespace=true`
    Row { holds_assignments: true, ..row(&["syncOptions", "images", "env", "featureGates"], &[], BY_WHOLE_VALUE) },
];

pub(super) fn row_for(list: &str, sides: [&[Value]; 2]) -> Option<&'static Row> {
    let is_marked = |row: &Row| {
        let mut entries = sides.into_iter().flatten();
        match row.marks {
            _ if row.holds_assignments => entries.all(Value::is_string),
            [] => true,
            marks => entries.any(|entry| marks.iter().any(|mark| look_up(entry, mark).is_some())),
        }
    };
    TABLE.iter().find(|row| row.lists.contains(&list) && is_marked(row))
}
