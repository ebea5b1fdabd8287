//! The committed table of built-in types against the server that it was made from.

use std::fs;

use assert_cmd::Command;

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn the_committed_table_is_what_the_generator_gives() {
    let dir = tempfile::tempdir().unwrap();
    let fresh = dir.path().join("generated.rs");
    Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tools/update-schema")).arg(&fresh).assert().success();
    let is_current = fs::read_to_string(fresh).unwrap() == include_str!("../../src/schema/generated.rs");
    assert!(is_current, "src/schema/generated.rs is stale: run tools/update-schema");
}
