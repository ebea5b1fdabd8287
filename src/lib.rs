//! The `krm-patch` command.

mod engines;
mod field_path;
mod limits;
mod parallel;
mod schema;
mod yaml;
