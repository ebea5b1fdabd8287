//! What KubeadmSync refuses. Its results are under `tests/cases/kubeadm`.

use serde_json::json;

use crate::support::{Folder, Ran, config};

const V3: &str = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\n";
const TWO_ISSUERS: &str = "\
apiServer:
  extraArgs:
    service-account-issuer: https://first.example.com
    service-account-issuer: https://second.example.com
";

/// Has kubeadm's files for a config without settings in `generated`.
fn node(cluster: &str) -> Folder {
    let folder = Folder::copy_of("examples/kubeadm-export");
    folder.write("old.yaml", V3);
    folder.write("cluster.yaml", cluster);
    folder
}

fn sync(folder: &Folder, keys: &str) -> Ran {
    folder.write("sync.yaml", config("KubeadmSync", keys));
    folder.krm_patch_line("run -c sync.yaml generated")
}

fn in_config_map(cluster: &str) -> String {
    let data = json!({"ClusterConfiguration": cluster});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kubeadm-config"}, "data": data}).to_string()
}

#[test]
fn a_flag_that_a_map_gives_twice_is_refused_wherever_the_config_stands() {
    let plain = format!("{V3}{TWO_ISSUERS}");
    for cluster in [in_config_map(&plain), plain] {
        let folder = node(&cluster);
        sync(&folder, "config: cluster.yaml\n")
            .reports(1, &["error repeated-key"])
            .refusal(&["service-account-issuer"]);
        let waived = sync(&folder, "config: cluster.yaml\nskip: [repeated-key]\n").reports(0, &[]).stdout;
        assert!(waived.contains("second.example.com") && !waived.contains("first.example.com"));
        sync(&folder, "config: old.yaml\nprevious: cluster.yaml\n").reports(0, &[]);

        folder.write("generated/cluster.yaml", &cluster);
        sync(&folder, "").reports(1, &["error repeated-key"]);
        let edit = "edits: [{target: {kind: 'ConfigMap|ClusterConfiguration'}, component: apiServer, set: [--v=2]}]";
        folder.write("edit.yaml", config("Args", edit));
        folder.krm_patch_line("run -c edit.yaml cluster.yaml").reports(1, &["error repeated-key"]);
    }
}

#[test]
fn a_setting_that_was_removed_leaves_the_pod_or_is_refused() {
    let with_flag = format!("{V3}apiServer: {{extraArgs: {{profiling: 'false'}}}}\n");
    let folder = node(&with_flag);
    folder.write("sync.yaml", config("KubeadmSync", "config: cluster.yaml\n"));
    folder.krm_patch_line("run -c sync.yaml --in-place generated").reports(0, &[]);

    sync(&folder, "config: old.yaml\n").reports(1, &["error not-synced"]).refusal(&["--profiling", "`previous`"]);
    assert!(sync(&folder, "config: old.yaml\nskip: [not-synced]\n").success().contains("--profiling"));
    assert!(!sync(&folder, "config: old.yaml\nprevious: cluster.yaml\n").success().contains("--profiling"));

    folder.write("generated/cluster.yaml", &with_flag);
    let edit = "edits: [{target: {kind: ClusterConfiguration}, component: apiServer, remove: [--profiling]}]";
    folder.write("both.yaml", [config("Args", edit), config("KubeadmSync", "")].join("\n---\n"));
    assert!(!folder.krm_patch_line("run -c both.yaml generated").reports(0, &[]).stdout.contains("profiling"));
}

#[test]
fn a_changed_subnet_is_refused_with_or_without_previous() {
    for subnet in ["serviceSubnet", "podSubnet"] {
        let folder = node(&format!("{V3}networking: {{{subnet}: 10.7.0.0/16}}\n"));
        for keys in ["config: cluster.yaml\n", "config: cluster.yaml\nprevious: old.yaml\n"] {
            sync(&folder, keys).refusal(&[&format!("networking.{subnet}"), "[not-synced]"]);
            assert!(!sync(&folder, &format!("{keys}skip: [not-synced]\n")).success().contains("10.7.0.0"));
        }
    }
}

#[test]
fn a_flag_at_which_the_program_would_exit_is_not_synced() {
    for (entry, finding) in [
        ("profilling: 'false'", "error unknown-flag"),
        ("profiling: 'no'", "error flag-value"),
        ("audit-policy-file: /etc/audit.yaml", "error unmounted-path"),
        ("secure-port: '443'", "error probe-mismatch"),
    ] {
        let folder = node(&format!("{V3}apiServer: {{extraArgs: {{{entry}}}}}\n"));
        sync(&folder, "config: cluster.yaml\n").reports(1, &[finding]);
    }
}

#[test]
fn check_finds_a_flag_that_a_map_gives_twice() {
    node(&format!("{V3}{TWO_ISSUERS}")).krm_patch_line("check cluster.yaml").reports(1, &["error repeated-key"]);
}
