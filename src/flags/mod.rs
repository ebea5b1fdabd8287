//! Edits a command line by flag name.
//!
//! - `edit` holds the six operations, and `apply` applies them to a plain list of flags, such as kubeadm's `extraArgs`.
//! - `parse` finds the flags among the words of a command line. `presets` knows the programs with a syntax of their own.
//! - `placement` decides where a new flag goes, and `refusals` when a command line cannot be edited safely.
//! - `container` and `variable` read the words from a container, and write them back. `field` does so anywhere else.
//! - `merge` turns a patch's `command` and `args` into an edit.

mod apply;
mod argv;
mod container;
mod defaults;
mod edit;
mod field;
mod flag;
mod intent;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod items;
mod keyed;
mod known;
mod launcher;
mod merge;
mod near_miss;
mod operations;
mod parse;
mod placement;
mod presets;
#[cfg(test)]
mod program_tests;
mod refusals;
mod shell;
mod static_pods;
#[cfg(test)]
pub(crate) mod tests;
mod variable;
mod word;

pub(crate) use self::apply::EditedFlags;
pub(crate) use self::container::{
    edit_container, flags_of_container, known_program_of, merge_into_container, repeated_single_value_flags,
};
pub(crate) use self::edit::{FlagEdit, Placement, Spelling};
pub(crate) use self::field::edit_field;
pub(crate) use self::flag::{Flag, loosely};
pub(crate) use self::intent::FlagIntent;
pub(crate) use self::known::{FlagKind, Program, Release, ValueKind};
pub(crate) use self::parse::flags_of;
pub(crate) use self::variable::edit_variable;
