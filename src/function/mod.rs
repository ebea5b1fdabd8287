//! What every kind of config shares: how it is loaded, and how it edits resources.
//!
//! A [`Kind`] reads its config through a [`Loader`], which gives a [`Function`]. That edits resources through a
//! [`Run`], which writes the [`EditLog`].

mod config_errors;
mod doubts;
mod edit_log;
mod explain;
mod files;
mod header;
mod loader;
mod lookalikes;
mod one_of;
mod pointer;
mod run;
mod schemas;
mod selection;

pub(crate) use self::doubts::{Doubt, DoubtKind};
pub(crate) use self::edit_log::{EditLog, LoggedEdit, LoggedEntry, Stage};
pub(crate) use self::explain::describe;
pub(crate) use self::files::{Files, Folder, LastLine};
pub(crate) use self::header::Settings;
pub(crate) use self::loader::Loader;
pub(crate) use self::one_of::OneOfSpec;
pub(crate) use self::pointer::parse_pointer;
pub(crate) use self::run::Run;
pub(crate) use self::schemas::{Declarations, DeclaredFields, Schemas};
pub(crate) use self::selection::{Expectation, NoMatch, twins_refusal};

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
}
