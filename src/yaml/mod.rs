//! YAML text to values and back.
