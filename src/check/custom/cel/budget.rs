//! What the rules of one resource may still cost. The interpreter has no limit of its own, so each value that a rule
//! loops over or hands to a function is paid for first, by its size.

use std::cell::Cell;

use cel::ExecutionError;
use cel::common::types::{CelBytes, CelOptional, CelString, Kind};
use cel::common::value::Val;

use crate::limits;

pub(in super::super) struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(limits::CEL_COST)
    }
}

thread_local! {
    /// The budget of the rule that is running. The interpreter calls plain functions, which can be given no state.
    static LEFT: Cell<usize> = const { Cell::new(0) };
}

impl Budget {
    pub(super) fn paying_for<T>(&mut self, run: impl FnOnce() -> T) -> T {
        LEFT.set(self.0);
        let outcome = run();
        self.0 = LEFT.get();
        outcome
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0 == 0
    }
}

pub(super) fn spend(cost: usize) -> Result<(), ExecutionError> {
    LEFT.set(LEFT.get().saturating_sub(cost));
    if LEFT.get() == 0 { Err(ExecutionError::InternalError("over the cost limit".to_owned())) } else { Ok(()) }
}

/// Text is cheaper than a list of its length, as it is for the server.
pub(super) fn spend_on_text(bytes: usize) -> Result<(), ExecutionError> {
    spend(1 + bytes / 10)
}

pub(super) fn spend_on(value: &dyn Val) -> Result<(), ExecutionError> {
    if let Some(text) = value.downcast_ref::<CelString>() {
        return spend_on_text(text.inner().len());
    }
    if let Some(bytes) = value.downcast_ref::<CelBytes>() {
        return spend_on_text(bytes.inner().len());
    }
    // Comparing it would give false, where we do not know.
    if value.get_type().name() == Unreadable::NAME {
        return Err(ExecutionError::InternalError("a text cannot be read in its format".to_owned()));
    }
    spend(1)?;
    if let Some(inner) = value.downcast_ref::<CelOptional>().and_then(|optional| optional.inner()) {
        return spend_on(inner);
    }
    let Some(mut members) = value.as_iterable().map(|members| members.iter()) else { return Ok(()) };
    let map = value.as_indexer().filter(|_| value.get_type().kind() == Kind::Map);
    while let Some(member) = members.next() {
        match map {
            Some(map) => spend_on(map.get(member)?.as_ref())?,
            None => spend_on(member)?,
        }
    }
    Ok(())
}

/// Text that we cannot read in its format. A rule that looks at it has no result.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Unreadable;

impl cel::objects::Opaque for Unreadable {
    fn runtime_type_name(&self) -> &str {
        Self::NAME
    }
}

impl Unreadable {
    pub(super) const NAME: &str = "unreadable";
}
