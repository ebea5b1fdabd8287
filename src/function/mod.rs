//! What every kind of config shares: how it is loaded, and how it edits resources.

mod files;
pub(crate) mod header;
pub(crate) mod history;
mod journal;
mod loader;
pub(crate) mod one_of;
mod run;
pub(crate) mod schemas;
pub(crate) mod selection;

pub(crate) use self::files::{Files, Folder, LastLine};
pub(crate) use self::journal::{Journal, JournalEdit, JournalEntry};
pub(crate) use self::loader::Loader;
pub(crate) use self::run::{Run, describe};
pub(crate) use self::schemas::Declarations;
use crate::flags::FlagIntent;
use crate::krm::{ResourceId, Resources};

/// A kind of config, such as Patch.
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    pub(crate) load: Load,
    #[cfg(test)]
    pub(crate) json_schema: fn() -> schemars::Schema,
}

/// What loading a config of a kind gives.
pub(crate) enum Load {
    Function(fn(&mut Loader<'_>) -> Option<Box<dyn Function>>),
    /// The configs that it lists.
    Steps,
}

/// A loaded config, ready to act on resources.
pub(crate) trait Function {
    fn apply(&self, run: &mut Run<'_>);

    /// Adds what it says by name about the flags of one resource.
    fn note_flag_intent(&self, _: ResourceId, _: &Resources, _: &mut FlagIntent) {}
}
