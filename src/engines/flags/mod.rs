//! Edits a command line by flag name.
