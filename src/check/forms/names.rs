//! Names, labels and keys.

use super::Form::{Map, Text};
use super::{Form, Syntax};

const LABEL_ADVICE: &str = r#"use lower-case letters, digits and "-", with a letter or digit at each end"#;
const SUBDOMAIN_ADVICE: &str = r#"use lower-case letters, digits, "-" and ".", with a letter or digit at each end"#;
const KEY_ADVICE: &str = r#"use up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end, after an optional prefix such as example.com/"#;

const SUBDOMAIN_SYNTAX: Syntax = Syntax::new("a DNS name", is_subdomain, SUBDOMAIN_ADVICE).up_to(253);

pub(crate) const DNS_LABEL: Form = Text(&Syntax::new("a DNS label", is_dns_label, LABEL_ADVICE).up_to(63));
pub(crate) const DNS_NAME: Form = Text(&SUBDOMAIN_SYNTAX);
/// The controller adds 11 characters to name a Job.
pub(crate) const CRON_JOB_NAME: Form = Text(&Syntax { noun: "a CronJob's name", ..SUBDOMAIN_SYNTAX }.up_to(52));
/// This name also becomes the value of a label.
pub(crate) const JOB_NAME: Form = Text(&Syntax { noun: "a Job's name", ..SUBDOMAIN_SYNTAX }.up_to(63));
pub(crate) const STARTS_WITH_LETTER: Form = Text(&Syntax::new(
    "a Service's name",
    |text| !text.starts_with(|first: char| first.is_ascii_digit()),
    "put a letter first",
));
/// All that a URL asks of a name.
pub(crate) const PATH_SEGMENT: Form = Text(&Syntax::new(
    "a name",
    |text| !matches!(text, "." | "..") && !text.contains(['/', '%']),
    r#"leave out "/" and "%", and use more than dots"#,
));
pub(crate) const DRIVER_NAME: Form =
    Text(&Syntax::new("a driver's name", |text| is_subdomain(&text.to_lowercase()), SUBDOMAIN_ADVICE).up_to(63));
pub(crate) const PORT_NAME: Form = Text(
    &Syntax::new(
        "a port's name",
        |text| is_dns_label(text) && text.contains(char::is_alphabetic) && !text.contains("--"),
        r#"use lower-case letters, digits and single "-" between them, or write a port's number without quotes"#,
    )
    .up_to(15),
);

pub(crate) const LABEL_KEY: Form = Text(&Syntax::new("a qualified name", is_qualified, KEY_ADVICE));
pub(crate) const LABEL_VALUE: Form = Text(
    &Syntax::new(
        "a label's value",
        |text| text.is_empty() || is_label_text(text),
        r#"use letters, digits, "-", "_" and ".", with a letter or digit at each end, or move it to an annotation"#,
    )
    .up_to(63),
);
pub(crate) const LABELS: Form = Map(&LABEL_KEY, &LABEL_VALUE);
pub(crate) const ANY_CASE_KEY: Form =
    Text(&Syntax::new("a qualified name", |text| is_qualified(text) || is_qualified(&text.to_lowercase()), KEY_ADVICE));
pub(crate) const ANNOTATIONS: Form = Map(&ANY_CASE_KEY, &Form::Any);
pub(crate) const PREFIXED_NAME: Form = Text(&Syntax::new(
    "a name with a domain as its prefix",
    |text| {
        text.split_once('/')
            .is_some_and(|(domain, name)| is_subdomain(domain) && is_made_of(name, "/-._~%!$&'()*+,;=:"))
    },
    "write it as example.com/name",
));

pub(crate) const DATA_KEY: Form = Text(
    &Syntax::new(
        "a key of a ConfigMap or Secret",
        |text| is_made_of(text, "-_.") && text != "." && !text.starts_with(".."),
        r#"use letters, digits, "-", "_" and ".", and do not begin with "..""#,
    )
    .up_to(253),
);
pub(crate) const VARIABLE_NAME: Form = Text(&Syntax::new(
    "a variable's name",
    |text| text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='),
    r#"use printable ASCII without "=", and put the value in `value`"#,
));
pub(crate) const HEADER_NAME: Form =
    Text(&Syntax::new("a header's name", |text| is_made_of(text, "-"), r#"use letters, digits and "-""#));
pub(crate) const SYSCTL_NAME: Form = Text(
    &Syntax::new(
        "a sysctl's name",
        |text| text.split(['.', '/']).all(|part| is_word(part, "-_") && !has_upper_case(part)),
        "write it as net.core.somaxconn",
    )
    .up_to(253),
);

pub(crate) fn is_dns_label(text: &str) -> bool {
    is_word(text, "-") && !has_upper_case(text)
}

/// Unlike DNS, the server lets one part be longer than 63 characters.
pub(crate) fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_label)
}

pub(crate) fn is_qualified(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_subdomain) && name.len() <= 63 && is_label_text(name)
}

/// `hugepages-2Mi`, `hugepages-1Gi`.
pub(crate) fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

fn is_label_text(text: &str) -> bool {
    is_word(text, "-_.")
}

/// Letters and digits, with `inner` characters allowed between them.
fn is_word(text: &str, inner: &str) -> bool {
    let is_end = |character: char| character.is_ascii_alphanumeric();
    text.starts_with(is_end) && text.ends_with(is_end) && is_made_of(text, inner)
}

fn is_made_of(text: &str, others: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.as_bytes().contains(&byte))
}

fn has_upper_case(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_uppercase())
}
