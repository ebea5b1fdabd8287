//! Tests of the command that need nothing but Rust.
#![cfg(test)]

mod args;
mod args_path;
mod check;
mod compile;
mod docs;
mod embedded;
mod files;
mod findings;
mod formats;
mod helps;
mod kubeadm_export;
mod kubeadm_patches;
mod kubeadm_second_change;
mod kubeadm_sync;
mod layers;
mod limits;
mod lists;
mod migrate;
mod no_loss;
mod patch;
mod patch_flags;
mod pipeline;
mod protocol;
mod rules;
mod run;
#[path = "../support/schema_cases.rs"]
mod schema_cases;
mod schemas;
mod secrets;
mod slips;
mod source_lines;
#[path = "../support/mod.rs"]
mod support;
mod wrong_results;
