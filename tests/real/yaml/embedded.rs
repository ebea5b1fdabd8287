//! What we write, after a round trip through the real kpt and kustomize.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::support::{Folder, config, documents};

const AWKWARD_STRINGS: &[&str] = include!("../../fixtures/awkward-strings.rs");

const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  kept: a\n";

fn read_by_kubectl(resource: &str) -> Value {
    let arguments = ["patch", "--local", "--filename=resource.yaml", "--type=json", "--patch=[]", "--output=json"];
    serde_json::from_str(&Folder::with(&[("resource.yaml", resource)]).run("kubectl", &arguments).success()).unwrap()
}

#[test]
#[ignore = "needs kustomize, kpt and kubectl"]
fn each_awkward_string_comes_through_kustomize_and_kpt() {
    let data: Value = AWKWARD_STRINGS.iter().enumerate().map(|(number, text)| (format!("s{number}"), *text)).collect();
    // Only ASCII, so that what is tried is our output, and not the way of the config.
    let escaped = |unit| {
        u8::try_from(unit).ok().filter(u8::is_ascii).map_or(format!("\\u{unit:04x}"), |byte| char::from(byte).into())
    };
    let patch: String = json!({"data": data}).to_string().encode_utf16().map(escaped).collect();
    let patch = config("Patch", &format!("patches:\n- target: {{kind: ConfigMap}}\n  patch: |\n    {patch}\n"));

    let kustomization = "resources: [settings.yaml]\ntransformers: [config.yaml]\n";
    let folder = Folder::with(&[
        ("settings.yaml", SETTINGS),
        ("package/settings.yaml", SETTINGS),
        ("config.yaml", &patch),
        ("kustomization.yaml", kustomization),
    ]);
    folder.krm_patch(&["install", "kustomize"]).success();
    let built = folder.run("kustomize", &["build", "--enable-alpha-plugins"]).success();
    let evaluated = folder.run("kpt", &["fn", "eval", "package", "--exec", "krm-patch", "--fn-config", "config.yaml"]);
    assert_eq!(evaluated.status, Some(0), "{}", evaluated.stderr);

    for (tool, output) in [("kustomize", built), ("kpt", folder.read("package/settings.yaml"))] {
        let found = read_by_kubectl(&output);
        let wrong: Vec<_> =
            data.as_object().unwrap().iter().filter(|(key, text)| found["data"][key] != **text).collect();
        assert!(wrong.is_empty(), "{tool} changed {wrong:?} in {output}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_generated_secret_is_patched_and_its_hash_follows() {
    const ALERTS: &str = "# Long enough for kustomize to wrap the base64 of it over several lines.\nwait: 30s\n";
    let patch =
        config("Patch", "patches:\n- {target: {kind: Secret}, embedded: /data/alerts.yaml, patch: 'wait: 5m'}\n");
    let folder = Folder::with(&[
        ("base/alerts.yaml", ALERTS),
        ("base/kustomization.yaml", "secretGenerator:\n- {name: alerts, files: [alerts.yaml]}\n"),
        ("config.yaml", &patch),
        ("kustomization.yaml", "resources: [base]\ntransformers: [config.yaml]\n"),
    ]);
    folder.krm_patch(&["install", "kustomize"]).success();
    let build =
        |path| documents(&folder.run("kustomize", &["build", "--enable-alpha-plugins", path]).success()).remove(0);
    let (base, patched) = (build("base"), build("."));
    assert_eq!(patched["data"]["alerts.yaml"], BASE64_STANDARD.encode(ALERTS.replace("30s", "5m")));
    assert_ne!(patched["metadata"]["name"], base["metadata"]["name"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_line_separator_in_a_generated_text_gains_no_blanks() {
    let text = "greeting = \"one\u{2028}two\u{2029} three\"\nlevel = \"info\"\n";
    let entry = "patches: [{target: {kind: ConfigMap}, embedded: /data/app.toml, patch: 'level: debug'}]\n";
    let folder = Folder::with(&[
        ("app.toml", text),
        ("config.yaml", &config("Patch", entry)),
        ("kustomization.yaml", "configMapGenerator: [{name: app, files: [app.toml]}]\ntransformers: [config.yaml]\n"),
    ]);
    folder.krm_patch(&["install", "kustomize"]).success();
    let built = folder.run("kustomize", &["build", "--enable-alpha-plugins"]).success();
    assert_eq!(read_by_kubectl(&built)["data"]["app.toml"], text.replace("info", "debug"));
}
