//! One node through several changes and releases, with real kubeadm at each step.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::kubeadm_node::{IPV4, dry_run_with, flags_of, kubeadm_config, pods_in};
use crate::support::{Folder, config, documents};

/// A program on the PATH, and its own version.
type Kubeadm = (&'static str, &'static str);
const OLDER: Kubeadm = ("kubeadm-1.31", "v1.31.4");
const NEWER: Kubeadm = ("kubeadm", "v1.34.3");

const STATIC_PODS: [&[&str]; 2] = [&["control-plane", "all"], &["etcd", "local"]];
const KUBELET: [&[&str]; 1] = [&["kubelet-start"]];

struct Node {
    /// Holds our configs, kubeadm's `cluster.yaml`, and `patches`.
    work: Folder,
    fields: Value,
}

impl Node {
    fn new(fields: Value) -> Self {
        Self { work: Folder::with(&[("patches/README.md", "")]), fields }
    }

    fn generate(&self, (program, version): Kubeadm, phases: &[&[&str]], is_patched: bool) -> Folder {
        let mut fields = self.fields.clone();
        fields["kubernetesVersion"] = version.into();
        let mut config = kubeadm_config("v1beta4", IPV4, &fields);
        self.work.write("cluster.yaml", &config);
        if is_patched {
            config.insert_str(0, &format!("patches: {{directory: {}}}\n", self.work.path().join("patches").display()));
        }
        dry_run_with(program, &config, phases)
    }

    #[track_caller]
    fn export(&self, manifests: &Folder, config: &str, flags: &[&str]) {
        self.work.write("edit.yaml", config);
        let manifests = manifests.path().to_str().unwrap();
        let arguments = ["kubeadm", "export", manifests, "-c", "edit.yaml", "-o", "patches", "--strict"];
        self.work.krm_patch(&[&arguments, flags].concat()).success();
    }

    #[track_caller]
    fn sync(&self, pods: &Folder, keys: &str, mode: &str) {
        self.work.write("sync.yaml", config("KubeadmSync", &format!("config: cluster.yaml\n{keys}")));
        self.work.krm_patch(&["run", "-c", "sync.yaml", mode, pods.path().to_str().unwrap()]).success();
    }
}

fn api_server_edit(edit: &str) -> String {
    config("Args", &format!("edits:\n- {{target: {{name: kube-apiserver}}, {edit}}}\n"))
}

fn kubelet_edit(field: &str) -> String {
    config("KubeadmPatches", &format!("files:\n  kubeletconfiguration.yaml: '{field}'\n"))
}

fn values<'a>(pod: &'a Value, flag: &str) -> Vec<&'a str> {
    flags_of(pod).into_iter().filter(|(name, _)| *name == flag).map(|(_, value)| value).collect()
}

/// The Pods with their flags in the order of their names, which changes nothing for the programs. The older
/// kubeadm orders `env` anew in each run, so its variables are sorted too.
fn sorted_pods(folder: &Folder, kubeadm: Kubeadm) -> Vec<Value> {
    let mut pods: Vec<Value> = pods_in(folder).into_values().collect();
    for pod in &mut pods {
        let container = &mut pod["spec"]["containers"][0];
        let words = container["command"].as_array_mut().unwrap();
        words.sort_by_key(|word| word.as_str().unwrap().split('=').next().map(str::to_owned));
        if let (OLDER, Some(Value::Array(variables))) = (kubeadm, container.get_mut("env")) {
            variables.sort_by_key(|variable| variable["name"].to_string());
        }
    }
    pods
}

#[test]
#[ignore = "needs kubeadm in two versions"]
fn three_changes_and_a_newer_kubeadm_leave_every_change_in_force() {
    let node = Node::new(json!({}));
    let encrypt = "set: [--encryption-provider-config=/etc/kubernetes/pki/encryption.yaml]";
    node.export(&node.generate(OLDER, &STATIC_PODS, false), &api_server_edit(encrypt), &[]);
    let rotate = "add: [--service-account-key-file=/etc/kubernetes/pki/next.pub]";
    node.export(&node.generate(OLDER, &STATIC_PODS, false), &api_server_edit(rotate), &["--keep"]);
    // From the node's own files, which have the first two changes.
    let admit = "addItems: [--enable-admission-plugins=AlwaysPullImages], remove: [--enable-bootstrap-token-auth]";
    node.export(&node.generate(OLDER, &STATIC_PODS, true), &api_server_edit(admit), &["--keep"]);
    node.export(&node.generate(OLDER, &KUBELET, true), &kubelet_edit("maxPods: 200"), &[]);
    node.export(&node.generate(OLDER, &KUBELET, true), &kubelet_edit("protectKernelDefaults: true"), &["--keep"]);

    for kubeadm in [OLDER, NEWER] {
        let pods = node.generate(kubeadm, &STATIC_PODS, true);
        let server = &pods_in(&pods)["kube-apiserver"];
        assert!(server["spec"]["containers"][0]["image"].as_str().unwrap().ends_with(kubeadm.1));
        assert_eq!(values(server, "encryption-provider-config"), ["/etc/kubernetes/pki/encryption.yaml"]);
        let keys = values(server, "service-account-key-file");
        assert_eq!(keys, ["/etc/kubernetes/pki/sa.pub", "/etc/kubernetes/pki/next.pub"]);
        assert_eq!(values(server, "enable-admission-plugins"), ["NodeRestriction", "AlwaysPullImages"]);
        assert!(values(server, "enable-bootstrap-token-auth").is_empty());
        node.sync(&pods, "patches: patches", "--exit-code");

        let files = node.generate(kubeadm, &KUBELET, true).files();
        let (_, kubelet) = files.iter().find(|(path, _)| path.rsplit('/').next() == Some("config.yaml")).unwrap();
        let kubelet = &documents(kubelet)[0];
        assert_eq!((&kubelet["maxPods"], &kubelet["protectKernelDefaults"]), (&json!(200), &json!(true)));
    }
}

#[test]
#[ignore = "needs kubeadm in two versions"]
fn syncing_with_patches_equals_generating_with_them() {
    let fields = |plugins: &str, level: &str, address: &str| {
        json!({
            "apiServer": {
                "extraArgs": [{"name": "enable-admission-plugins", "value": plugins}, {"name": "v", "value": level}],
                "extraEnvs": [{"name": "GOGC", "value": level}, {"name": "LEVEL", "value": level}],
            },
            "scheduler": {"extraArgs": [{"name": "bind-address", "value": address}]},
        })
    };
    for kubeadm in [OLDER, NEWER] {
        let mut node = Node::new(fields("NodeRestriction", "2", "127.0.0.1"));
        let edit = "addItems: [--enable-admission-plugins=AlwaysPullImages], remove: [--allow-privileged]";
        node.export(&node.generate(kubeadm, &STATIC_PODS, false), &api_server_edit(edit), &[]);
        let variable = "spec: {containers: [{name: kube-apiserver, env: [{name: GOGC, value: '50'}]}]}";
        node.work.write("patches/kube-apiserver5.yaml", variable);
        let volume = "[{op: add, path: /spec/volumes/-, value: {name: scratch, emptyDir: {}}}]";
        node.work.write("patches/kube-scheduler+json.yaml", volume);
        let pods = node.generate(kubeadm, &STATIC_PODS, true);

        node.fields = fields("NodeRestriction,PodNodeSelector", "4", "0.0.0.0");
        let wanted = node.generate(kubeadm, &STATIC_PODS, true);
        node.sync(&pods, "patches: patches", "--in-place");
        assert_eq!(sorted_pods(&pods, kubeadm), sorted_pods(&wanted, kubeadm));
        node.sync(&pods, "patches: patches", "--exit-code");
        node.sync(&wanted, "patches: patches", "--exit-code");
    }
}

/// Dropping an entry brings back the table's default for that release.
#[test]
#[ignore = "needs kubeadm 1.31"]
fn the_defaults_and_the_sorting_of_an_older_release_are_what_it_generates() {
    let plain = Node::new(json!({})).generate(OLDER, &STATIC_PODS, false);
    let entries = |program: &str| {
        let pod = &pods_in(&plain)[program];
        let generated = flags_of(pod).into_iter().map(|(name, _)| name).filter(|name| *name != "name");
        let names = generated.chain(["feature-gates", "watch-progress-notify-interval"]);
        json!({"extraArgs": names.map(|name| json!({"name": name, "value": "64"})).collect::<Value>()})
    };
    let mut node = Node::new(json!({
        "apiServer": entries("kube-apiserver"),
        "controllerManager": entries("kube-controller-manager"),
        "scheduler": entries("kube-scheduler"),
        "etcd": {"local": entries("etcd")},
    }));
    let pods = node.generate(OLDER, &STATIC_PODS, false);
    node.work.write("previous.yaml", node.work.read("cluster.yaml"));
    let keys = ["z.pub", "a.pub"].map(|file| json!({"name": "service-account-key-file", "value": file}));
    node.fields = json!({"apiServer": {"extraArgs": keys}});
    let wanted = node.generate(OLDER, &STATIC_PODS, false);
    node.sync(&pods, "previous: previous.yaml", "--in-place");
    assert_eq!(pods_in(&pods), pods_in(&wanted));
}

#[test]
#[ignore = "needs kubeadm in two versions"]
fn a_flag_of_the_kubelet_cannot_be_removed_exactly_where_its_release_generates_it() {
    for kubeadm in [OLDER, NEWER] {
        let node = Node::new(json!({}));
        let files = node.generate(kubeadm, &KUBELET, false).files();
        let (_, generated) = files.iter().find(|(path, _)| path.ends_with("kubeadm-flags.env")).unwrap();
        for flag in ["--container-runtime-endpoint", "--pod-infra-container-image", "--node-labels"] {
            let edit =
                format!("edits:\n- {{target: {{kind: InitConfiguration}}, component: kubelet, remove: [{flag}]}}");
            node.work.write("edit.yaml", config("Args", &edit));
            let ran = node.work.krm_patch(&["run", "-c", "edit.yaml", "cluster.yaml"]);
            assert_eq!(ran.stderr.contains("[kubeadm-default]"), generated.contains(flag), "{flag} in {}", kubeadm.1);
        }
    }
}

/// The patch that is often posted to give etcd more space and a further address for metrics.
const POSTED_PATCH: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: etcd}
spec:
  containers:
  - name: etcd
    command: [/usr/local/bin/etcd]
    args: [--quota-backend-bytes=4294967296, '--listen-metrics-urls=http://192.0.2.10:2381']
";

#[test]
#[ignore = "needs kubeadm in two versions"]
fn the_help_for_the_posted_etcd_patch_adds_its_flags_for_good() {
    for name in ["patches/etcd0+strategic.yaml", "patches/etcd0+merge.yaml"] {
        let node = Node::new(json!({}));
        let etcd = |kubeadm, is_patched| {
            pods_in(&node.generate(kubeadm, &STATIC_PODS[1..], is_patched)).remove("etcd").unwrap()
        };
        let work = &node.work;
        work.write("manifests/etcd.yaml", serde_yaml::to_string(&etcd(OLDER, false)).unwrap());
        work.write(name, POSTED_PATCH);
        assert!(values(&etcd(OLDER, true), "data-dir").is_empty());

        work.write("node.yaml", config("KubeadmPatches", "directory: patches\n"));
        let refusal = work.krm_patch_line("run -c node.yaml --in-place manifests").refusal(&["[lost-flags]"]);
        let after = |words: &str| refusal.split_once(words).unwrap().1;
        let quoted = |words: &str| after(words).split('`').nth(1).unwrap();
        work.write(after("save this as ").split(':').next().unwrap(), quoted("save this as "));
        std::fs::remove_file(work.path().join(after("then delete ").split(',').next().unwrap())).unwrap();
        for command in [quoted("then delete "), quoted("to make it now")] {
            work.run("sh", &["-c", command]).success();
        }

        let now = documents(&work.read("manifests/etcd.yaml")).remove(0);
        for (pod, kubeadm) in [(now, OLDER), (etcd(OLDER, true), OLDER), (etcd(NEWER, true), NEWER)] {
            let plain = etcd(kubeadm, false);
            let mut wanted = flags_of(&plain);
            wanted.retain(|(name, _)| *name != "listen-metrics-urls");
            wanted.push(("listen-metrics-urls", "http://127.0.0.1:2381,http://192.0.2.10:2381"));
            wanted.push(("quota-backend-bytes", "4294967296"));
            assert_eq!(BTreeSet::from_iter(flags_of(&pod)), BTreeSet::from_iter(wanted), "{name}, {}", kubeadm.1);
            assert_eq!(pod["spec"]["containers"][0]["image"], plain["spec"]["containers"][0]["image"]);
        }
    }
}
