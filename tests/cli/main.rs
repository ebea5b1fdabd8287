//! Tests of the command that need nothing but Rust.
#![cfg(test)]

mod args;
mod cases;
mod check;
#[path = "../support/mod.rs"]
mod support;
