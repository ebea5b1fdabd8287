//! Tests in which the real tools are the judges. `.ci/run` installs those, and runs
//! `cargo test --test real -- --ignored`.
#![cfg(test)]

mod api_server;
mod check;
mod rule_cases;
mod rules;
mod schema;
#[path = "../support/mod.rs"]
mod support;
mod yaml;
