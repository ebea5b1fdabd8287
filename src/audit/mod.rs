//! Finds what stock kustomize does to a repository's patches that their authors did not mean.
//!
//! `deployment` builds each deployment twice: plainly, and with capture points around its patches. `replay` then applies
//! each patch with our own engine, to the input that it had. Check finds what a server would refuse, `merge` finds the
//! faults that leave a valid resource, and `locator` puts each at the line that caused it. `results` joins the findings
//! of all deployments, and `fixer` tries their fixes out. Nothing here writes to the user's folder.

mod checker;
mod culprit;
mod deployment;
mod fault;
mod fix;
mod fixer;
mod locator;
mod merge;
mod replay;
mod results;
mod rewrite;
mod run;
mod signature;
mod skip_comments;
mod usage;
mod values;

pub(crate) use self::run::{Audit, Fixed};
