//! Edits a command line by flag name.
//!
//! `edit` works on a plain list of flags, which is all that kubeadm's `extraArgs` are. `reading` finds that list
//! among the words of a command line, with the help of `presets`, and `placement` puts new flags among them.
//! `container` and `variable` find the words in a container.

mod argv;
mod container;
mod defaults;
mod edit;
mod flag;
mod intent;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod items;
mod keyed;
mod known;
mod launcher;
mod merge;
mod occurrences;
mod placement;
mod presets;
#[cfg(test)]
mod program_tests;
mod reading;
mod refusals;
mod shell;
#[cfg(test)]
pub(crate) mod tests;
mod variable;
mod word;

pub(crate) use self::container::{
    edit_container, flags_of_container, known_program_of, merge_into_container, repeated_single_value_flags,
};
pub(crate) use self::edit::{Edit, Edited, Placement, Spelling};
pub(crate) use self::flag::{Flag, loosely};
pub(crate) use self::intent::FlagIntent;
pub(crate) use self::known::{FlagKind, Program, Release, ValueKind};
pub(crate) use self::reading::flags_of;
pub(crate) use self::variable::edit_variable;
