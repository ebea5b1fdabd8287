//! kube-apiserver fails on each command line that a flag rule speaks of, and starts on those that pass.

use serde_json::{Value, json};

use super::control_plane::ControlPlane;
use super::{container_in, free_port, pod, run_edits};
use crate::support::Folder;

/// The container after the edit, which must give exactly these findings unless their rules are skipped.
#[track_caller]
fn edited(plane: &ControlPlane, edit: &Value, findings: &[&str]) -> Value {
    let mut edits = plane.fill(&json!([edit]));
    let is_refused = findings.iter().any(|finding| finding.starts_with("error"));
    run_edits(&plane.pod(), edits.clone()).reports(is_refused.into(), findings);
    edits[0]["options"]["skip"] = findings.iter().filter_map(|finding| finding.split(' ').nth(1)).collect();
    container_in(&run_edits(&plane.pod(), edits).reports(0, &[]).stdout)
}

#[test]
#[ignore = "needs kube-apiserver, etcd and openssl"]
fn the_server_exits_at_each_command_line_that_a_rule_speaks_of() {
    const CONFLICT: &str = "error flag-conflict";
    const UNMOUNTED: &str = "error unmounted-path";
    const AUTHZ: &str = "--authorization-config={folder}/authz.yaml";
    const SIGNER: &str = "--service-account-signing-endpoint={folder}/tokens.csv";
    const ADMISSION: &str = "--admission-control=NodeRestriction";
    // The edit, our finding, and words of the server's last message.
    #[rustfmt::skip]
    let cases = [
        (json!({"set": ["--profilling=false"]}), "error unknown-flag", "unknown flag"),
        (json!({"set": ["-profiling=false"]}), "error unknown-flag", "unknown shorthand flag"),
        (json!({"set": ["--insecure-port=0"]}), "error unknown-flag", "unknown flag"),
        (json!({"set": ["--widget-polish-interval=5s"]}), "warning unknown-flag", "unknown flag"),
        (json!({"set": ["--profiling=no"]}), "error flag-value", "invalid argument"),
        (json!({"set": ["--profiling=false"], "spelling": "pair"}), "error flag-value", "does not take any arguments"),
        (json!({"set": ["--request-timeout=60"]}), "error flag-value", "missing unit"),
        (json!({"set": ["--audit-log-maxage"]}), "error flag-value", "needs an argument"),
        (json!({"addItems": ["--feature-gates=WatchList=yes"]}), "error flag-value", "invalid value"),
        (json!({"set": ["--advertise-address=127.0.0.1:443"]}), "error flag-value", "failed to parse IP"),
        (json!({"set": ["--tls-min-version=1.2"]}), "error flag-value", "unknown tls version"),
        (json!({"set": ["--authorization-mode=rbac"]}), "error flag-value", "not a valid mode"),
        (json!({"addItems": ["--enable-admission-plugins=AlwaysPullImage"]}), "error flag-value", "unknown"),
        (json!({"addItems": ["--disable-admission-plugins=Polish"]}), "warning flag-value", "unknown"),
        (json!({"set": [AUTHZ]}), CONFLICT, "--authorization-config can not be specified"),
        (
            json!({"remove": ["--authorization-mode=RBAC"], "set": [AUTHZ, "--authorization-webhook-version=v1"]}),
            CONFLICT, "--authorization-config can not be specified",
        ),
        (
            json!({"set": ["--authentication-config={folder}/authn.yaml", "--oidc-issuer-url={url}", "--oidc-client-id=a"]}),
            CONFLICT, "mutually exclusive",
        ),
        (json!({"set": [ADMISSION]}), CONFLICT, "mutually exclusive"),
        (
            json!({"remove": ["--enable-admission-plugins"], "set": [ADMISSION, "--disable-admission-plugins=Priority"]}),
            CONFLICT, "mutually exclusive",
        ),
        (json!({"set": [SIGNER]}), CONFLICT, "mutually exclusive"),
        (json!({"addItems": ["--disable-admission-plugins=NodeRestriction"]}), CONFLICT, "overlapped"),
        (json!({"add": ["--authorization-mode=Node,RBAC"]}), CONFLICT, "more than once"),
        // Outside a container, a file that does not exist is what one under no mount would be.
        (json!({"set": ["--encryption-provider-config={folder}-unmounted/keys.yaml"]}), UNMOUNTED, "no such file"),
        (json!({"set": ["--audit-policy-file={folder}-unmounted/policy.yaml"]}), UNMOUNTED, "no such file"),
        (json!({"add": ["--service-account-key-file={folder}-unmounted/next.pub"]}), UNMOUNTED, "no such file"),
    ];
    let plane = ControlPlane::new();
    for (edit, finding, reason) in cases {
        let Err(log) = plane.start(&edited(&plane, &edit, &[finding]), plane.port) else { panic!("it starts: {edit}") };
        assert!(log.contains(reason), "{edit}: {log}");
    }
}

#[test]
#[ignore = "needs kube-apiserver, etcd and openssl"]
fn the_server_starts_on_what_the_rules_pass_and_answers_its_probe() {
    let common = json!([
        "--profiling=0",
        "--contention-profiling=False",
        "--request-timeout=1m30s",
        "--goaway-chance=0.001",
        "--audit_log_maxsize=100",
        "--audit-log-path=-",
        "--apiserver-count=1",
        "--tls-min-version=VersionTLS12",
        "--feature-gates=WatchList=1",
        "--disable-admission-plugins=Priority",
    ]);
    let with_files = ["--authorization-config={folder}/authz.yaml", "--authentication-config={folder}/authn.yaml"];
    let plane = ControlPlane::new();
    for edit in [
        json!({"remove": ["--authorization-mode"], "set": common, "add": ["--authorization-mode=RBAC", "--authorization-mode=Node"]}),
        json!({"remove": ["--authorization-mode"], "set": with_files, "spelling": "pair"}),
    ] {
        let _server = plane.start(&edited(&plane, &edit, &[]), plane.port).unwrap();
        assert_eq!(plane.get(plane.port, "/livez", None), Some(200), "{edit}");
    }
}

#[test]
#[ignore = "needs kube-apiserver"]
fn each_admission_plugin_and_authorizer_in_the_servers_help_is_known() {
    let help = Folder::with(&[]).run("kube-apiserver", &["--help"]).success();
    for (flag, before_list) in
        [("--enable-admission-plugins ", "plugins: "), ("--authorization-mode strings", "list of: ")]
    {
        let line = help.lines().find(|line| line.trim_start().starts_with(flag)).unwrap();
        let items = line.split_once(before_list).unwrap().1.split('.').next().unwrap().replace(' ', "");
        let word = format!("{}={items}", flag.split(' ').next().unwrap());
        let resource = pod("app", json!({"command": ["kube-apiserver", word]})).to_string();
        Folder::with(&[]).krm_patch_on(&resource, &["check", "--strict"]).success();
    }
}

#[test]
#[ignore = "needs kube-apiserver, etcd and openssl"]
fn a_probe_that_does_not_follow_a_flag_fails() {
    let (plane, other_port) = (ControlPlane::new(), free_port());
    let edit = json!({"set": [format!("--secure-port={other_port}"), "--anonymous-auth=false"]});
    let _server = plane.start(&edited(&plane, &edit, &["error probe-mismatch"; 2]), other_port).unwrap();
    assert_eq!(plane.get(plane.port, "/livez", None), None);
    assert_eq!(plane.get(other_port, "/livez", None), Some(401));
}

#[test]
#[ignore = "needs kube-apiserver, etcd and openssl"]
fn a_token_stays_valid_when_an_audience_is_added_and_not_when_it_is_set() {
    const ACCOUNTS: &str = "/api/v1/namespaces/kube-system/serviceaccounts";
    let plane = ControlPlane::new();
    let token = {
        let _server = plane.start(&plane.pod()["spec"]["containers"][0], plane.port).unwrap();
        plane.create(ACCOUNTS, &json!({"metadata": {"name": "app"}}));
        let request = plane.create(&format!("{ACCOUNTS}/app/token"), &json!({}));
        request["status"]["token"].as_str().unwrap_or_else(|| panic!("{request}")).to_owned()
    };
    for (operation, status) in [("addItems", 200), ("set", 401)] {
        let edit = json!({"prepend": ["--service-account-issuer={url}/new"], operation: ["--api-audiences=vault"]});
        let _server = plane.start(&edited(&plane, &edit, &[]), plane.port).unwrap();
        assert_eq!(plane.get(plane.port, "/api", Some(&token)), Some(status), "{operation}");
    }
}
