//! Holds each kind's folder under `functions/` to its config type.

use std::path::Path;

use serde_json::json;

use super::kinds::KINDS;
use crate::function::{Kind, Settings};
use crate::krm::API_VERSION;

/// `KubeadmSync` is in `kubeadm-sync`.
fn folder(kind: &Kind) -> std::path::PathBuf {
    let dashed: String =
        kind.name.chars().flat_map(|c| c.is_uppercase().then_some('-').into_iter().chain([c])).collect();
    Path::new(env!("CARGO_MANIFEST_DIR")).join("functions").join(dashed[1..].to_lowercase())
}

fn json_schema(kind: &Kind) -> String {
    let mut schema = (kind.json_schema)().to_value();
    schema["title"] = kind.name.into();
    schema["properties"]["apiVersion"] = json!({"const": API_VERSION});
    schema["properties"]["kind"] = json!({"const": kind.name});
    schema["properties"]["metadata"] = json!({"description": "kustomize and kpt need a name here.", "type": "object"});
    let settings = schemars::schema_for!(Settings).to_value();
    for key in ["strict", "skip"] {
        schema["properties"][key] = settings["properties"][key].clone();
    }
    let own = schema["required"].as_array().cloned().unwrap_or_default();
    schema["required"] = [json!("apiVersion"), json!("kind")].into_iter().chain(own).collect();
    format!("{schema:#}\n")
}

#[test]
fn each_json_schema_is_current() {
    for kind in KINDS {
        let path = folder(kind).join("schema.json");
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::create_dir_all(folder(kind)).unwrap();
            std::fs::write(&path, json_schema(kind)).unwrap();
        }
        let stale = format!("{} is stale; run `UPDATE_SCHEMAS=1 cargo test --lib published`", path.display());
        assert!(std::fs::read_to_string(&path).is_ok_and(|text| text == json_schema(kind)), "{stale}");
    }
}

#[test]
fn each_kind_has_a_reference_and_catalog_metadata() {
    for kind in KINDS {
        let reference = std::fs::read_to_string(folder(kind).join("README.md")).unwrap();
        assert!(reference.starts_with(&format!("# {}\n", kind.name)), "{}", kind.name);
        let metadata = std::fs::read_to_string(folder(kind).join("metadata.yaml")).unwrap();
        let metadata: serde_json::Value = serde_yaml::from_str(&metadata).unwrap();
        assert_eq!(metadata["license"], env!("CARGO_PKG_LICENSE"));
        for example in metadata["examplePackageURLs"].as_array().unwrap() {
            assert!(folder(kind).join(example.as_str().unwrap()).is_dir(), "{example}");
        }
    }
}
