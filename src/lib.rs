//! The `krm-patch` command. This library exists for its binary and its fuzz targets, and has no other API.

mod cli;
mod engines;
mod field_path;
mod functions;
mod krm;
mod limits;
mod parallel;
mod schema;
mod yaml;

pub use cli::main;
