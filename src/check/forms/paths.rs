//! Paths of files and of URLs.

use super::Form::Text;
use super::{Form, Syntax};

const INSIDE_ADVICE: &str = r#"begin it without "/", and leave out "..""#;

pub(crate) const ABSOLUTE_PATH: Form =
    Text(&Syntax::new("an absolute path", |text| text.starts_with('/'), r#"begin it with "/""#));
pub(crate) const DIRECT_PATH: Form = Text(&Syntax::new("a direct path", is_direct, r#"leave out "..""#));
pub(crate) const INNER_PATH: Form = Text(&Syntax::new("a relative path that stays inside", is_inner, INSIDE_ADVICE));
/// The kubelet keeps names that begin with two dots for itself.
pub(crate) const FILE_IN_VOLUME: Form =
    Text(&Syntax::new("a path inside the volume", |text| is_inner(text) && !text.starts_with(".."), INSIDE_ADVICE));

pub(crate) const INGRESS_PATH: Form = Text(&Syntax::new(
    "a path that Exact and Prefix take",
    |text| {
        let has_detour = ["//", "/./", "/../", "%2f", "%2F"].iter().any(|part| text.contains(part));
        text.starts_with('/') && !has_detour && !text.ends_with("/.") && !text.ends_with("/..")
    },
    r#"begin it with "/", and leave out "//", "/./", "/../" and "%2F""#,
));
pub(crate) const WEBHOOK_PATH: Form = Text(&Syntax::new(
    "a webhook's path",
    |text| {
        let steps = text.strip_prefix('/').map(|rest| rest.strip_suffix('/').unwrap_or(rest));
        text == "/" || steps.is_some_and(|steps| steps.split('/').all(super::names::is_subdomain))
    },
    r#"begin it with "/", and use lower-case letters, digits, "-" and "." in each step"#,
));

fn is_direct(path: &str) -> bool {
    path.split('/').all(|step| step != "..")
}

fn is_inner(path: &str) -> bool {
    !path.starts_with('/') && is_direct(path)
}
