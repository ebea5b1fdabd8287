//! What we know of widely used custom resources without their CRDs, or beyond them.

use super::declared::Declared;
use super::groups::{ListedGroup, OneOfEnforcement};

struct KnownGroup {
    api_group: &'static str,
    kinds: &'static [&'static str],
    path: &'static str,
    members: &'static [&'static str],
    enforcement: OneOfEnforcement,
}

/// Each row names the project's own source for it.
const GROUPS: [KnownGroup; 10] = [
    // prometheus-operator, the comment on the type `StorageSpec`.
    KnownGroup {
        api_group: "monitoring.coreos.com",
        kinds: &["Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler"],
        path: "spec/storage",
        members: &["emptyDir", "ephemeral", "volumeClaimTemplate"],
        enforcement: OneOfEnforcement::Accepted,
    },
    // Flux's helm-controller, the CEL rule on the type `HelmReleaseSpec`.
    KnownGroup {
        api_group: "helm.toolkit.fluxcd.io",
        kinds: &["HelmRelease"],
        path: "spec",
        members: &["chart", "chartRef"],
        enforcement: OneOfEnforcement::Refused,
    },
    // Flux's source-controller, the comments in `GitRepositoryRef` (api/v1/gitrepository_types.go).
    KnownGroup {
        api_group: "source.toolkit.fluxcd.io",
        kinds: &["GitRepository"],
        path: "spec/ref",
        members: &["commit", "name", "semver", "tag", "branch"],
        enforcement: OneOfEnforcement::Ranked,
    },
    // Flux's source-controller, the comments in `OCIRepositoryRef`.
    KnownGroup {
        api_group: "source.toolkit.fluxcd.io",
        kinds: &["OCIRepository"],
        path: "spec/ref",
        members: &["digest", "semver", "tag"],
        enforcement: OneOfEnforcement::Ranked,
    },
    // Argo Rollouts, `ValidateRolloutStrategy` (pkg/apis/rollouts/validation/validation.go), which its controller runs.
    KnownGroup {
        api_group: "argoproj.io",
        kinds: &["Rollout"],
        path: "spec/strategy",
        members: &["blueGreen", "canary"],
        enforcement: OneOfEnforcement::Accepted,
    },
    // cert-manager, `ValidateIssuerConfig` (internal/apis/certmanager/validation/issuer.go), which its webhook runs.
    KnownGroup {
        api_group: "cert-manager.io",
        kinds: &["Issuer", "ClusterIssuer"],
        path: "spec",
        members: &["acme", "ca", "selfSigned", "vault", "venafi"],
        enforcement: OneOfEnforcement::Refused,
    },
    // cert-manager, `ValidateACMEChallengeSolverDNS01`, in the same file.
    KnownGroup {
        api_group: "cert-manager.io",
        kinds: &["Issuer", "ClusterIssuer"],
        path: "spec/acme/solvers/*/dns01",
        members: &[
            "acmeDNS",
            "akamai",
            "azureDNS",
            "cloudDNS",
            "cloudflare",
            "digitalocean",
            "rfc2136",
            "route53",
            "webhook",
        ],
        enforcement: OneOfEnforcement::Refused,
    },
    // Argo CD, `GetDestinationCluster`, which its controller runs.
    KnownGroup {
        api_group: "argoproj.io",
        kinds: &["Application"],
        path: "spec/destination",
        members: &["server", "name"],
        enforcement: OneOfEnforcement::Accepted,
    },
    // Istio, `validateHTTPRouteConflict`, which its webhook runs.
    KnownGroup {
        api_group: "networking.istio.io",
        kinds: &["VirtualService"],
        path: "spec/http/*",
        members: &["route", "redirect", "directResponse", "delegate"],
        enforcement: OneOfEnforcement::Refused,
    },
    // Istio, the `oneOf` in the CRD.
    KnownGroup {
        api_group: "networking.istio.io",
        kinds: &["DestinationRule"],
        path: "spec/trafficPolicy/loadBalancer",
        members: &["simple", "consistentHash"],
        enforcement: OneOfEnforcement::Refused,
    },
];

/// Where Cluster API's kinds hold a kubeadm config.
const KUBEADM_CONFIGS: [(&str, &str, &str); 4] = [
    ("bootstrap.cluster.x-k8s.io", "KubeadmConfig", "spec"),
    ("bootstrap.cluster.x-k8s.io", "KubeadmConfigTemplate", "spec/template/spec"),
    ("controlplane.cluster.x-k8s.io", "KubeadmControlPlane", "spec/kubeadmConfigSpec"),
    ("controlplane.cluster.x-k8s.io", "KubeadmControlPlaneTemplate", "spec/template/spec/kubeadmConfigSpec"),
];

/// These are maps until v1beta1, and lists of `name` and `value` from v1beta2.
const ARGUMENT_LISTS: [&str; 6] = [
    "clusterConfiguration/apiServer/extraArgs",
    "clusterConfiguration/controllerManager/extraArgs",
    "clusterConfiguration/scheduler/extraArgs",
    "clusterConfiguration/etcd/local/extraArgs",
    "initConfiguration/nodeRegistration/kubeletExtraArgs",
    "joinConfiguration/nodeRegistration/kubeletExtraArgs",
];

pub(super) fn declared_for(group: &str, kind: &str) -> Declared {
    let mut declared = Declared::default();
    for row in GROUPS.iter().filter(|row| row.api_group == group && row.kinds.contains(&kind)) {
        let members = row.members.iter().map(|member| (*member).to_owned()).collect();
        declared.at(row.path.split('/')).groups.push(ListedGroup { members, enforcement: row.enforcement });
    }
    for (.., config) in KUBEADM_CONFIGS.iter().filter(|row| (row.0, row.1) == (group, kind)) {
        // Cluster API's webhook refuses a file with both.
        let members = vec!["content".to_owned(), "contentFrom".to_owned()];
        let file = declared.at(config.split('/').chain(["files", "*"]));
        file.groups.push(ListedGroup { members, enforcement: OneOfEnforcement::Refused });
        for list in ARGUMENT_LISTS {
            declared.at(config.split('/').chain(list.split('/'))).holds_arguments = true;
        }
    }
    declared
}
