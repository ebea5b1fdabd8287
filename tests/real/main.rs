//! Tests in which the real tools are the judges. `.ci/run` installs those, and runs
//! `cargo test --test real -- --ignored`.
#![cfg(test)]

mod api_server;
mod args;
mod audit;
mod blame;
mod check;
mod compile;
mod container;
mod custom_groups;
mod deployments;
mod diff;
mod differential;
mod findings;
mod github_action;
mod installed;
mod known_flags;
mod kubeadm_args;
mod kubeadm_export;
mod kubeadm_life;
mod kubeadm_node;
mod kubeadm_patches;
mod kubeadm_sync;
mod migrate;
mod mutants;
mod mutation;
mod orchestrators;
mod rule_cases;
mod rules;
mod schema;
#[path = "../support/schema_cases.rs"]
mod schema_cases;
#[path = "../support/mod.rs"]
mod support;
mod yaml;
