//! What a run has to say, as data. Every other layer speaks through this one, and only `cli` renders it.

mod finding;
mod help;
mod location;
mod message;
mod policy;
mod remark;
mod report;
mod rule;
mod words;

pub(crate) use finding::{Escaped, Finding, PackageFile, ResourceRef};
pub(crate) use help::{Help, OptionPlace};
pub(crate) use location::{Lines, Location, SourceLine, SourceText};
pub(crate) use message::Message;
pub(crate) use policy::{Policy, RuleSet, Severity, Strictness};
pub(crate) use remark::{Remark, Remarks};
pub(crate) use report::{Coverage, Report};
pub(crate) use rule::Rule;
pub(crate) use words::{counted, listed, nearest, plural, type_name};
