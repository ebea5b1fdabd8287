//! Finds what stock kustomize does to a repository's patches that their authors did not mean.
//!
//! `deployment` builds each deployment twice: plainly, and with capture points around its patches and configs. `replay`
//! then applies each with our own engine, to the input that it had. Check finds what a server would refuse, `merge` finds
//! the faults that leave a valid resource, and `locator` puts each at the line that caused it. `results` joins the
//! findings of all deployments, `since` keeps those that a change brought, and `fixer` tries their fixes out. Nothing
//! here writes to the user's folder.

mod advice;
mod bootstrap;
mod checker;
mod configs;
mod culprit;
mod deployment;
mod drift;
mod fault;
mod fix;
mod fixer;
mod locator;
mod merge;
mod novelty;
mod post_renderers;
mod replay;
mod results;
mod rewrite;
mod run;
mod secrecy;
mod setup;
mod signature;
mod since;
mod skip_comments;
mod usage;
mod values;

pub(crate) use self::run::Fixed;
pub(crate) use self::setup::{Audit, Exclusions};
