//! The rules of Check.
