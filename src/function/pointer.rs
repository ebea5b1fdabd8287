//! The syntax of the JSON Pointers that configs and patches hold.

use crate::diagnostics::Message;
use crate::value::pointer_steps;

/// The unescaped steps of a pointer such as `/metadata/labels/app.kubernetes.io~1name`.
pub(crate) fn parse_pointer(written: &str) -> Result<Vec<String>, Message> {
    if !written.is_empty() && !written.starts_with('/') {
        return Err(Message::new(
            format!("{written:?} is not a JSON Pointer"),
            "start it with / and separate its steps by /",
        ));
    }
    if written.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
        return Err(Message::new(format!("{written:?} has a stray ~"), "write ~0 for ~, and ~1 for /"));
    }
    Ok(pointer_steps(written))
}
