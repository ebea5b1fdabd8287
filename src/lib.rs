//! The `krm-patch` command.

mod engines;
mod field_path;
mod limits;
mod schema;
mod yaml;
