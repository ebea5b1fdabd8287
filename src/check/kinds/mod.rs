//! What the API server asks of each built-in type, as tables of field and form.
//!
//! The server's own validation is the source, since its OpenAPI document calls fields required that it fills in,
//! and knows no ranges or name forms. A row that a test's resources never break fails `coverage`, and the real
//! server judges those resources.

mod access;
mod admission;
mod autoscaling;
mod cluster;
mod config;
mod conflicts;
mod containers;
mod jobs;
pub(super) mod metadata;
mod networking;
mod pods;
mod quotas;
mod references;
mod resources;
mod scheduling;
mod selectors;
mod services;
mod storage;
mod volumes;
mod workloads;

use super::rows::{Row, Table};

static TABLES: [Table; 20] = [
    conflicts::TABLE,
    references::TABLE,
    access::TABLE,
    admission::TABLE,
    autoscaling::TABLE,
    cluster::TABLE,
    config::TABLE,
    containers::TABLE,
    jobs::TABLE,
    metadata::TABLE,
    networking::TABLE,
    pods::TABLE,
    quotas::TABLE,
    resources::TABLE,
    scheduling::TABLE,
    selectors::TABLE,
    services::TABLE,
    storage::TABLE,
    volumes::TABLE,
    workloads::TABLE,
];

/// Every row, with the types that it is about. A table puts spaces between the names of several types.
pub(super) fn all_rows() -> impl Iterator<Item = (impl Iterator<Item = &'static str>, Row)> {
    TABLES
        .iter()
        .copied()
        .flatten()
        .flat_map(|(owners, rows)| rows.iter().flat_map(|row| row.per_field()).map(|row| (owners.split(' '), row)))
}

/// What nearly every table is written with.
mod vocabulary {
    pub(super) use serde_json::Value;

    pub(super) use super::super::cursor::Cursor;
    pub(super) use super::super::forms::Form::{self, *};
    pub(super) use super::super::forms::addresses::*;
    pub(super) use super::super::forms::names::*;
    pub(super) use super::super::forms::paths::*;
    pub(super) use super::super::forms::{COUNT_OR_PERCENT, COUNT_OR_SHARE, NOT_NEGATIVE, POSITIVE, Syntax};
    pub(super) use super::super::rows::*;
    pub(super) use super::super::violations::Violations;
    pub(super) use super::super::wording::quoted;
    pub(super) use crate::diagnostics::Severity::{Advice, Warning};
    pub(super) use crate::diagnostics::{Message, Rule};
    pub(super) use crate::schema::is_set;
    pub(super) use crate::schema::placeholders::{is_unresolved, is_unresolved_text};
}
