//! KubeadmSync against real kubeadm: syncing Pods to a config equals generating them from it.

use serde_json::{Value, json};

use crate::known_flags::known_flags;
use crate::kubeadm_node::{IPV4, flags_of, kubeadm_config, pods_in, static_pods};
use crate::support::{Folder, config, documents, project};

/// A config, and the Pods that kubeadm generates from it.
struct Generated {
    config: String,
    pods: Folder,
}

impl Generated {
    fn from(version: &str, address: &str, fields: &Value) -> Self {
        let config = kubeadm_config(version, address, fields);
        Self { pods: static_pods(&config), config }
    }

    /// `keys` are those of the KubeadmSync. From some fixtures kubeadm itself makes Pods that would not work.
    #[track_caller]
    fn assert_syncs_to(&self, wanted: &Self, keys: &str) {
        let sync = config(
            "KubeadmSync",
            &format!("{keys}skip: [flag-order, probe-mismatch, repeated-flag, unmounted-path]\n"),
        );
        let configs = Folder::with(&[("sync.yaml", &sync), ("old.yaml", &self.config), ("new.yaml", &wanted.config)]);
        let run = |pods: &Folder, mode: &str| {
            configs.krm_patch(&["run", "-c", "sync.yaml", mode, pods.path().to_str().unwrap()]).success();
        };
        let pods = Folder::with(&[]);
        self.pods.files().iter().for_each(|(path, text)| pods.write(path, text));
        run(&pods, "--in-place");
        for (synced, generated) in pods_in(&pods).values().zip(pods_in(&wanted.pods).values()) {
            assert!(synced == generated, "{synced:#}\nis not\n{generated:#}\nfor\n{}", wanted.config);
        }
        run(&pods, "--exit-code");
        run(&wanted.pods, "--exit-code");
    }
}

const WITH_PREVIOUS: &str = "config: new.yaml\nprevious: old.yaml\n";

#[test]
#[ignore = "needs kubeadm"]
fn syncing_from_any_config_to_any_other_equals_generating() {
    let fixtures = documents(&std::fs::read_to_string(project("tests/fixtures/kubeadm-sync.yaml")).unwrap());
    let generated: Vec<_> = (fixtures.iter())
        .map(|fixture| Generated::from(fixture["version"].as_str().unwrap(), IPV4, &fixture["fields"]))
        .collect();
    let plain = Generated::from("v1beta4", IPV4, &json!({}));
    for to in generated.iter().chain([&plain]) {
        plain.assert_syncs_to(to, "config: new.yaml\n");
        generated.iter().for_each(|from| from.assert_syncs_to(to, WITH_PREVIOUS));
    }
}

/// Dropping an entry brings back the table's default, or removes the flag if the table has none. So dropping
/// one for every flag that exists shows that the table has no more and no less than kubeadm generates.
#[test]
#[ignore = "needs kubeadm"]
fn the_table_of_defaults_is_what_kubeadm_generates() {
    let ipv6 = json!({
        "certificatesDir": "/srv/pki/",
        "clusterName": "other",
        "networking": {"podSubnet": "fd00:1::/56", "serviceSubnet": "fd00:2::/112", "dnsDomain": "cluster.example"},
        "etcd": {"local": {"dataDir": "/srv/etcd"}},
    });
    let endpoints = ["https://192.0.2.20:2379", "https://192.0.2.21:2379"];
    let external =
        json!({"endpoints": endpoints, "caFile": "/z/ca.crt", "certFile": "/e/a.crt", "keyFile": "/e/keys/a.key"});
    for (address, fields) in [
        (IPV4, json!({})),
        ("2001:db8::10", ipv6),
        (IPV4, json!({"kubernetesVersion": "v1.33.2"})),
        (IPV4, json!({"etcd": {"external": external}})),
        (IPV4, json!({"etcd": {"external": {"endpoints": ["http://192.0.2.20:2379"]}}})),
    ] {
        let plain = Generated::from("v1beta4", address, &fields);
        // Either of these tells the node's name while the other is overridden.
        for spared in ["name", "initial-cluster"] {
            let overridden = overriding_everything(&plain, fields.clone(), spared);
            Generated::from("v1beta4", address, &overridden).assert_syncs_to(&plain, WITH_PREVIOUS);
        }
    }
}

fn overriding_everything(plain: &Generated, mut fields: Value, spared: &str) -> Value {
    for (program, pod) in pods_in(&plain.pods) {
        let section = match program.as_str() {
            "kube-apiserver" => &mut fields["apiServer"],
            "kube-controller-manager" => &mut fields["controllerManager"],
            "kube-scheduler" => &mut fields["scheduler"],
            _ => &mut fields["etcd"]["local"],
        };
        let names = known_flags(&program).into_keys().chain(flags_of(&pod).into_iter().map(|(name, _)| name));
        // A number, since kubeadm reads `node-cidr-mask-size-ipv6` as one.
        section["extraArgs"] =
            names.filter(|name| *name != spared).map(|name| json!({"name": name, "value": "64"})).collect();
        if program != "etcd" {
            let volumes =
                pod["spec"]["volumes"].as_array().unwrap().iter().map(|volume| volume["name"].as_str().unwrap());
            section["extraVolumes"] = volumes
                .map(|name| json!({"name": name, "hostPath": "/other", "mountPath": format!("/{name}")}))
                .collect();
        }
    }
    fields
}

#[test]
#[ignore = "needs kpt"]
fn under_kpt_both_configs_may_be_config_maps_in_the_package() {
    let folder = Folder::copy_of("examples/kubeadm-sync");
    let expected = folder.krm_patch(&["run", "-c", "sync.yaml", "manifests"]).success();
    for file in ["kubeadm-config.yaml", "previous-config.yaml"] {
        let data = json!({"ClusterConfiguration": folder.read(file)});
        let holder =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kubeadm-config"}, "data": data});
        folder.write(file, serde_yaml::to_string(&holder).unwrap());
    }
    folder.write("sync.yaml", config("KubeadmSync", "previous: previous-config.yaml\n"));
    folder.run("kpt", &["fn", "eval", "--exec", "krm-patch", "--fn-config", "sync.yaml"]).success();
    assert_eq!(documents(&folder.read("manifests/kube-scheduler.yaml")), documents(&expected));
}
