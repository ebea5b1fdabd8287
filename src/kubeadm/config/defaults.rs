//! The flags and volumes that kubeadm generates. Real kubeadm 1.31 and 1.34 judge the rows for their releases. What
//! differs from 1.35 on comes from the pull request of kubernetes/kubernetes that is named beside it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::arg_entries::last_value;
use super::version::KubeadmVersion;
use super::{dotted, given};
use crate::flags::Program;
use crate::flags::Program::{ApiServer, ControllerManager, Etcd, Kubelet, Scheduler};
use crate::value::scalar_text;

/// Settings of a ClusterConfiguration, and what kubeadm assumes where they are absent.
const SETTINGS: [(&str, &str); 10] = [
    ("apiServer.timeoutForControlPlane", "4m0s"),
    ("caCertificateValidityPeriod", "87600h0m0s"),
    ("certificateValidityPeriod", "8760h0m0s"),
    ("certificatesDir", "/etc/kubernetes/pki"),
    ("clusterName", "kubernetes"),
    ("encryptionAlgorithm", "RSA-2048"),
    ("etcd.local.dataDir", "/var/lib/etcd"),
    ("imageRepository", "registry.k8s.io"),
    ("networking.dnsDomain", "cluster.local"),
    ("networking.serviceSubnet", "10.96.0.0/12"),
];

/// The condition under which kubeadm generates a flag or a volume.
#[derive(Clone, Copy)]
enum When {
    Always,
    /// Each of these settings is given.
    Given(&'static [&'static str]),
    LocalEtcd,
    /// From this minor release of etcd 3 on.
    EtcdSince(u32),
    EtcdBefore(u32),
    /// Before this minor release of kubeadm.
    Before(u32),
    /// `extraArgs` has no flag of this name.
    Without(&'static str),
}

use crate::value::Version;
use When::{Always, Before, EtcdBefore, EtcdSince, Given, LocalEtcd, Without};

const EXTERNAL_ETCD_CLIENT: When = Given(&["etcd.external.certFile", "etcd.external.keyFile"]);
const POD_SUBNET: When = Given(&["networking.podSubnet"]);

/// In a value, `{...}` is a setting of the document, or one of the names in `KubeadmDefaults::placeholder`.
const FLAGS: &[(Program, &str, &str, When)] = &[
    (ApiServer, "advertise-address", "{address}", Always),
    (ApiServer, "allow-privileged", "true", Always),
    (ApiServer, "authorization-mode", "Node,RBAC", Without("authorization-config")),
    (ApiServer, "client-ca-file", "{pki}/ca.crt", Always),
    (ApiServer, "enable-admission-plugins", "NodeRestriction", Always),
    (ApiServer, "enable-bootstrap-token-auth", "true", Always),
    (ApiServer, "etcd-cafile", "{pki}/etcd/ca.crt", LocalEtcd),
    (ApiServer, "etcd-cafile", "{etcd.external.caFile}", Given(&["etcd.external.caFile"])),
    (ApiServer, "etcd-certfile", "{pki}/apiserver-etcd-client.crt", LocalEtcd),
    (ApiServer, "etcd-certfile", "{etcd.external.certFile}", EXTERNAL_ETCD_CLIENT),
    (ApiServer, "etcd-keyfile", "{pki}/apiserver-etcd-client.key", LocalEtcd),
    (ApiServer, "etcd-keyfile", "{etcd.external.keyFile}", EXTERNAL_ETCD_CLIENT),
    (ApiServer, "etcd-servers", "{etcdServers}", Always),
    (ApiServer, "kubelet-client-certificate", "{pki}/apiserver-kubelet-client.crt", Always),
    (ApiServer, "kubelet-client-key", "{pki}/apiserver-kubelet-client.key", Always),
    (ApiServer, "kubelet-preferred-address-types", "InternalIP,ExternalIP,Hostname", Always),
    (ApiServer, "proxy-client-cert-file", "{pki}/front-proxy-client.crt", Always),
    (ApiServer, "proxy-client-key-file", "{pki}/front-proxy-client.key", Always),
    (ApiServer, "requestheader-allowed-names", "front-proxy-client", Always),
    (ApiServer, "requestheader-client-ca-file", "{pki}/front-proxy-ca.crt", Always),
    (ApiServer, "requestheader-extra-headers-prefix", "X-Remote-Extra-", Always),
    (ApiServer, "requestheader-group-headers", "X-Remote-Group", Always),
    (ApiServer, "requestheader-username-headers", "X-Remote-User", Always),
    (ApiServer, "secure-port", "{port}", Always),
    (ApiServer, "service-account-issuer", "https://kubernetes.default.svc.{networking.dnsDomain}", Always),
    (ApiServer, "service-account-key-file", "{pki}/sa.pub", Always),
    (ApiServer, "service-account-signing-key-file", "{pki}/sa.key", Always),
    (ApiServer, "service-cluster-ip-range", "{networking.serviceSubnet}", Always),
    (ApiServer, "tls-cert-file", "{pki}/apiserver.crt", Always),
    (ApiServer, "tls-private-key-file", "{pki}/apiserver.key", Always),
    (ControllerManager, "allocate-node-cidrs", "true", POD_SUBNET),
    (ControllerManager, "authentication-kubeconfig", "/etc/kubernetes/controller-manager.conf", Always),
    (ControllerManager, "authorization-kubeconfig", "/etc/kubernetes/controller-manager.conf", Always),
    (ControllerManager, "bind-address", "127.0.0.1", Always),
    (ControllerManager, "client-ca-file", "{pki}/ca.crt", Always),
    (ControllerManager, "cluster-cidr", "{networking.podSubnet}", POD_SUBNET),
    (ControllerManager, "cluster-name", "{clusterName}", Always),
    (ControllerManager, "cluster-signing-cert-file", "{pki}/ca.crt", Always),
    (ControllerManager, "cluster-signing-key-file", "{pki}/ca.key", Always),
    (ControllerManager, "controllers", "*,bootstrapsigner,tokencleaner", Always),
    (ControllerManager, "kubeconfig", "/etc/kubernetes/controller-manager.conf", Always),
    (ControllerManager, "leader-elect", "true", Always),
    (ControllerManager, "requestheader-client-ca-file", "{pki}/front-proxy-ca.crt", Always),
    (ControllerManager, "root-ca-file", "{pki}/ca.crt", Always),
    (ControllerManager, "service-account-private-key-file", "{pki}/sa.key", Always),
    (ControllerManager, "service-cluster-ip-range", "{networking.serviceSubnet}", POD_SUBNET),
    (ControllerManager, "use-service-account-credentials", "true", Always),
    (Scheduler, "authentication-kubeconfig", "/etc/kubernetes/scheduler.conf", Always),
    (Scheduler, "authorization-kubeconfig", "/etc/kubernetes/scheduler.conf", Always),
    (Scheduler, "bind-address", "127.0.0.1", Always),
    (Scheduler, "kubeconfig", "/etc/kubernetes/scheduler.conf", Always),
    (Scheduler, "leader-elect", "true", Always),
    (Etcd, "advertise-client-urls", "https://{host}:2379", Always),
    (Etcd, "cert-file", "{pki}/etcd/server.crt", Always),
    (Etcd, "client-cert-auth", "true", Always),
    (Etcd, "data-dir", "{etcd.local.dataDir}", Always),
    (Etcd, "experimental-initial-corrupt-check", "true", EtcdBefore(6)),
    (Etcd, "experimental-watch-progress-notify-interval", "5s", EtcdBefore(6)),
    (Etcd, "feature-gates", "InitialCorruptCheck=true", EtcdSince(6)),
    (Etcd, "initial-advertise-peer-urls", "https://{host}:2380", Always),
    (Etcd, "initial-cluster", "{members}", Always),
    (Etcd, "key-file", "{pki}/etcd/server.key", Always),
    (Etcd, "listen-client-urls", "https://{loopback}:2379,https://{host}:2379", Always),
    (Etcd, "listen-metrics-urls", "http://{loopback}:2381", Always),
    (Etcd, "listen-peer-urls", "https://{host}:2380", Always),
    (Etcd, "name", "{name}", Always),
    (Etcd, "peer-cert-file", "{pki}/etcd/peer.crt", Always),
    (Etcd, "peer-client-cert-auth", "true", Always),
    (Etcd, "peer-key-file", "{pki}/etcd/peer.key", Always),
    (Etcd, "peer-trusted-ca-file", "{pki}/etcd/ca.crt", Always),
    (Etcd, "snapshot-count", "10000", Always),
    (Etcd, "trusted-ca-file", "{pki}/etcd/ca.crt", Always),
    (Etcd, "watch-progress-notify-interval", "5s", EtcdSince(6)),
    (Kubelet, "container-runtime-endpoint", "{nodeRegistration.criSocket}", Before(34)),
    (Kubelet, "hostname-override", "{nodeRegistration.name}", Given(&["nodeRegistration.name"])),
    // PR 133778
    (Kubelet, "pod-infra-container-image", "{pauseImage}", Before(35)),
    (Kubelet, "register-with-taints", "{taints}", Given(&["discovery", "nodeRegistration.taints"])),
];

/// A directory of the node, mounted at the same path.
pub(crate) struct DefaultVolume {
    components: &'static [Program],
    pub(crate) name: &'static str,
    path: &'static str,
    pub(crate) path_type: &'static str,
    pub(crate) read_only: bool,
    when: When,
}

const fn certificates(name: &'static str, path: &'static str) -> DefaultVolume {
    let components = &[ApiServer, ControllerManager];
    DefaultVolume { components, name, path, path_type: "DirectoryOrCreate", read_only: true, when: Always }
}

const fn kubeconfig(components: &'static [Program], path: &'static str) -> DefaultVolume {
    DefaultVolume { components, name: "kubeconfig", path, path_type: "FileOrCreate", read_only: true, when: Always }
}

pub(crate) const FLEX_VOLUME: &str = "flexvolume-dir";
pub(crate) const FLEX_VOLUME_FLAG: &str = "flex-volume-plugin-dir";

/// The generated volumes that `extraVolumes` can replace. etcd has no `extraVolumes`.
const VOLUMES: [DefaultVolume; 11] = [
    certificates("ca-certs", "/etc/ssl/certs"),
    certificates("etc-ca-certificates", "/etc/ca-certificates"),
    DefaultVolume { when: Before(31), ..certificates("etc-pki", "/etc/pki") },
    certificates("etc-pki-ca-trust", "/etc/pki/ca-trust"),
    certificates("etc-pki-tls-certs", "/etc/pki/tls/certs"),
    certificates("k8s-certs", "{certificatesDir}"),
    certificates("usr-local-share-ca-certificates", "/usr/local/share/ca-certificates"),
    certificates("usr-share-ca-certificates", "/usr/share/ca-certificates"),
    kubeconfig(&[ControllerManager], "/etc/kubernetes/controller-manager.conf"),
    kubeconfig(&[Scheduler], "/etc/kubernetes/scheduler.conf"),
    // PR 136423
    DefaultVolume {
        components: &[ControllerManager],
        read_only: false,
        when: Before(36),
        ..certificates(FLEX_VOLUME, "{flexVolumes}")
    },
];

/// The API server has one such volume for each folder of an external etcd's certificates, with a number after the name.
static ETCD_CERTIFICATES: DefaultVolume = certificates("etcd-certs-", "");

/// What kubeadm knows of the node and the cluster besides its config. A field that is None is unknown to us.
#[derive(Clone, Debug, Default)]
pub(crate) struct NodeContext {
    /// The node's advertise address and bind port.
    pub(crate) address: Option<String>,
    pub(crate) port: Option<String>,
    /// The node's name in etcd, and the members that it knew when it joined.
    pub(crate) name: Option<String>,
    pub(crate) members: Option<String>,
    pub(crate) etcd_version: Option<String>,
    /// The release to assume if the document has no `kubernetesVersion`.
    pub(crate) release: Option<KubeadmVersion>,
    /// The flags that kind writes into the document before its patches apply.
    pub(crate) from_kind: Vec<DefaultFlag>,
    /// Cluster API and kind fill in the subnets from elsewhere.
    pub(crate) has_other_subnets: bool,
}

/// Says what kubeadm generates from one document, before `extraArgs` and `extraVolumes` apply.
#[derive(Clone, Copy)]
pub(crate) struct KubeadmDefaults<'a> {
    pub(crate) document: &'a Value,
    pub(crate) context: &'a NodeContext,
}

/// A flag that kubeadm generates unless `extraArgs` has one of its name.
#[derive(Clone, Debug)]
pub(crate) struct DefaultFlag {
    pub(crate) name: &'static str,
    /// None where it depends on what we do not know.
    pub(crate) value: Option<String>,
}

impl KubeadmDefaults<'_> {
    pub(crate) fn flags(self, component: Program) -> Vec<DefaultFlag> {
        let generated = FLAGS.iter().filter(|(owner, _, _, when)| *owner == component && self.holds(*when, component));
        let generated = generated.map(|(_, name, template, _)| DefaultFlag { name, value: self.expand(template) });
        generated.chain(self.context.from_kind.iter().cloned()).collect()
    }

    pub(crate) fn release(self) -> KubeadmVersion {
        let named = given(self.field("kubernetesVersion")).and_then(KubeadmVersion::parse);
        named.or(self.context.release).unwrap_or(KubeadmVersion::ASSUMED)
    }

    fn volumes(self, component: Program) -> impl Iterator<Item = &'static DefaultVolume> {
        VOLUMES
            .iter()
            .filter(move |volume| volume.components.contains(&component) && self.holds(volume.when, component))
    }

    /// The default volume of this name, and its path.
    pub(crate) fn volume(self, component: Program, name: &str) -> Option<(&'static DefaultVolume, String)> {
        if let Some(index) = name.strip_prefix(ETCD_CERTIFICATES.name).filter(|_| component == ApiServer) {
            let folder = self.external_etcd_folders().into_iter().nth(index.parse().ok()?)?;
            return Some((&ETCD_CERTIFICATES, folder));
        }
        let volume = self.volumes(component).find(|volume| volume.name == name)?;
        Some((volume, self.expand(volume.path)?))
    }

    /// The folders of an external etcd's certificates that no other mount covers, in order.
    fn external_etcd_folders(self) -> BTreeSet<String> {
        let files = ["caFile", "certFile", "keyFile"].map(|key| given(&self.document["etcd"]["external"][key]));
        let folders: Vec<&str> = files.iter().filter_map(|file| Some((*file)?.rsplit_once('/')?.0)).collect();
        let mounted: Vec<String> = self.volumes(ApiServer).filter_map(|volume| self.expand(volume.path)).collect();
        let is_covered = |folder: &str| {
            mounted.iter().any(|path| folder.starts_with(path))
                || folders.iter().any(|other| folder != *other && folder.starts_with(other))
        };
        folders.iter().filter(|folder| !is_covered(folder)).map(ToString::to_string).collect()
    }

    pub(crate) fn has_external_etcd(self) -> bool {
        !self.field("etcd.external").is_null()
    }

    /// The setting with this dotted name, or null.
    pub(crate) fn field(&self, path: &str) -> &Value {
        dotted(self.document, path)
    }

    fn holds(self, when: When, component: Program) -> bool {
        let is_given = |path: &&str| {
            let value = self.field(path);
            given(value).is_some() || value.is_object() || value.as_array().is_some_and(|list| !list.is_empty())
        };
        match when {
            Always => true,
            Given(paths) => paths.iter().all(is_given),
            LocalEtcd => !self.has_external_etcd(),
            EtcdSince(minor) => self.etcd_minor() >= minor,
            EtcdBefore(minor) => self.etcd_minor() < minor,
            Before(minor) => self.release().minor < minor,
            Without(name) => last_value(self.document, component, name).is_none(),
        }
    }

    /// kubeadm deploys etcd 3.6 from 1.34 on, and from 1.36 on writes its flags whatever the tag (PR 135701).
    fn etcd_minor(self) -> u32 {
        let tag = self.context.etcd_version.as_deref().or(given(self.field("etcd.local.imageTag")));
        let of_tag = tag.and_then(Version::parse).map(|version| version.minor);
        match self.release().minor {
            36.. => 6,
            34.. => of_tag.unwrap_or(6),
            _ => of_tag.unwrap_or(5),
        }
    }

    fn expand(self, template: &str) -> Option<String> {
        let mut text = String::new();
        for part in template.split('{') {
            match part.split_once('}') {
                Some((name, rest)) => text.extend([self.placeholder(name)?.as_str(), rest]),
                None => text.push_str(part),
            }
        }
        Some(text)
    }

    fn placeholder(self, name: &str) -> Option<String> {
        let NodeContext { address, port, members, has_other_subnets, .. } = self.context;
        match name {
            "address" => address.clone(),
            "host" => address.as_ref().map(|ip| if ip.contains(':') { format!("[{ip}]") } else { ip.clone() }),
            "port" => port.clone(),
            "name" => self.context.name.clone(),
            "members" => members.clone(),
            "loopback" => Some(if self.is_ipv6() { "[::1]" } else { "127.0.0.1" }.to_owned()),
            "pki" => Some(self.placeholder("certificatesDir")?.trim_end_matches('/').to_owned()),
            "etcdServers" if self.has_external_etcd() => {
                let endpoints = self.field("etcd.external.endpoints").as_array()?;
                Some(endpoints.iter().filter_map(scalar_text).collect::<Vec<_>>().join(","))
            }
            "etcdServers" => last_value(self.document, Etcd, "advertise-client-urls")
                .or_else(|| self.expand("https://{loopback}:2379")),
            "flexVolumes" => last_value(self.document, ControllerManager, FLEX_VOLUME_FLAG)
                .or_else(|| Some("/usr/libexec/kubernetes/kubelet-plugins/volume/exec".to_owned())),
            "networking.serviceSubnet" if *has_other_subnets => given(self.field(name)).map(str::to_owned),
            setting => given(self.field(setting)).or_else(|| assumed(setting)).map(str::to_owned),
        }
    }

    /// Whether the node's address or, if that is unknown, the first service subnet is IPv6. kubeadm needs them to agree.
    fn is_ipv6(self) -> bool {
        let subnet = given(self.field("networking.serviceSubnet")).and_then(|subnets| subnets.split(',').next());
        self.context.address.as_deref().or(subnet).is_some_and(|address| address.contains(':'))
    }
}

/// The value that kubeadm assumes for an absent setting, such as `networking.dnsDomain`.
pub(crate) fn assumed(setting: &str) -> Option<&'static str> {
    SETTINGS.iter().find(|(name, _)| *name == setting).map(|(_, value)| *value)
}

/// Whether only some releases generate this flag. The kubeadm that wrote a Pod may not be the config's release.
pub(crate) fn varies_by_release(component: Program, flag: &str) -> bool {
    let is_by_release = |when: &When| matches!(when, EtcdSince(_) | EtcdBefore(_) | Before(_));
    FLAGS.iter().any(|(owner, name, _, when)| *owner == component && *name == flag && is_by_release(when))
}

/// Whether any release generates a volume of this name for the API server, the controller manager or the scheduler.
pub(crate) fn is_default_volume(name: &str) -> bool {
    VOLUMES.iter().any(|volume| volume.name == name) || name.starts_with(ETCD_CERTIFICATES.name)
}
