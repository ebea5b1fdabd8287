//! Tests of the command that need nothing but Rust.
#![cfg(test)]

mod args;
mod cases;
mod check;
mod docs;
mod limits;
mod migrate;
mod protocol;
mod run;
mod secrets;
#[path = "../support/mod.rs"]
mod support;
