//! Patch's switches and Check's rules, with a real API server as the judge.

use serde_json::{Value, json};

use crate::api_server::ApiServer;
use crate::rule_cases::{self, Judged, Switch};
use crate::support::{Folder, Ran, documents};

/// Runs every case, so that one run shows all that fail.
fn assert_all<T>(cases: &[T], run: impl Fn(&T) -> Result<(), String>) {
    assert!(!cases.is_empty());
    let failures: Vec<String> = cases.iter().filter_map(|case| run(case).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn both_agree(Judged { resource, refusal, rules }: &Judged) -> Result<(), String> {
    let resource = resource.to_string();
    match (ApiServer::shared().dry_run(&resource), refusal) {
        (Ok(()), None) => {}
        (Err(message), Some(texts)) if texts.iter().all(|text| message.contains(text)) => {}
        (verdict, _) => return Err(format!("{resource}\nthe server gave {verdict:?}, not {refusal:?}")),
    }
    let ran = Folder::with(&[]).krm_patch_on(&resource, &["check"]);
    let names_the_rules = rules.iter().all(|rule| ran.stderr.contains(&format!("[{rule}]")));
    if ran.status == Some(refusal.is_some().into()) && names_the_rules {
        return Ok(());
    }
    Err(format!("{resource}\nCheck should find {rules:?}, but gave {ran:?}"))
}

fn patched(base: &Value, patch: &Value) -> Result<String, String> {
    // Some switches drop a field that matters, such as an allow-list, and are refused unless that is meant.
    let options = json!({"allowNameChange": true, "skip": ["dropped-field"]});
    let entry = json!({"patch": patch.to_string(), "target": {"kind": base["kind"]}, "options": options});
    let config = json!({"apiVersion": "krm-patch.dev/v1", "kind": "Patch", "patches": [entry]});
    let folder = Folder::with(&[("config.json", &config.to_string())]);
    let Ran { status, stdout, stderr } = folder.krm_patch_on(&base.to_string(), &["run", "-c", "config.json"]);
    if status == Some(0) { Ok(stdout) } else { Err(stderr) }
}

/// Whether all that `part` sets is in `whole`, so that a result is not valid just by ignoring the patch.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (_, Value::Object(fields)) => whole.is_object() && fields.iter().all(|(key, field)| holds(&whole[key], field)),
        (Value::Array(list), Value::Array(wanted)) => wanted.iter().all(|one| list.iter().any(|any| holds(any, one))),
        _ => whole == part,
    }
}

fn stays_valid(switch: &Switch) -> Result<(), String> {
    let (base, patch) = switch.base_and_patch();
    let server = ApiServer::shared();
    server.dry_run(&base.to_string()).map_err(|message| format!("{base}\nis refused before patching: {message}"))?;
    let result = patched(&base, &patch).map_err(|message| format!("{base}\n{patch}\n{message}"))?;
    if !holds(&documents(&result)[0], &patch) {
        return Err(format!("{result}\nlacks some of {patch}"));
    }
    server.dry_run(&result).map_err(|message| format!("{result}\nis refused after patching: {message}"))
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn the_server_accepts_each_switch_that_a_patch_makes() {
    assert_all(&rule_cases::switches(), stays_valid);
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn check_and_the_server_agree_on_each_switch_left_half_made() {
    assert_all(&rule_cases::unswitched(), both_agree);
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn check_and_the_server_refuse_the_same_resources() {
    assert_all(&rule_cases::refused(), both_agree);
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn check_gives_no_error_for_what_the_server_accepts() {
    assert_all(&rule_cases::accepted(), both_agree);
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn the_server_refuses_what_check_takes_for_gated() {
    assert_all(&rule_cases::gated(), |Judged { resource, refusal, .. }| {
        match ApiServer::shared().dry_run(&resource.to_string()) {
            Err(message) if refusal.iter().flatten().all(|text| message.contains(text)) => Ok(()),
            verdict => Err(format!("{resource}\nthe server gave {verdict:?}")),
        }
    });
}
