//! The formats of strings that the API server enforces in a custom resource. It passes over all others.

use chrono::NaiveDate;

use super::patterns;
use crate::check::forms::addresses::{Network, parse_ip};

pub(super) struct Format {
    /// Without dashes, which the server ignores.
    name: &'static str,
    test: Test,
    pub(super) example: &'static str,
}

enum Test {
    Exactly(fn(&str) -> bool),
    /// A pattern that all which the server accepts matches, and perhaps more.
    Roughly(&'static str),
}

use Test::{Exactly, Roughly};

const UUID: Test = Roughly("(?i)^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$");
const A_UUID: &str = "32 hexadecimal digits in groups of 8-4-4-4-12";

#[rustfmt::skip]
static FORMATS: &[Format] = &[
    Format { name: "date", test: Exactly(|text| parse_date(text).is_some()), example: "2025-01-31" },
    Format { name: "datetime", test: Exactly(is_date_time), example: "2025-01-31T12:00:00Z" },
    Format { name: "duration", test: Roughly(r"(?i)^[+-]?0$|[0-9]\.?\s*([nuµμ]s|nano|[smhdw])"), example: "90s or 1h30m" },
    Format { name: "byte", test: Roughly("^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"), example: "base64" },
    Format { name: "ipv4", test: Exactly(|text| text.contains('.') && parse_ip(text).is_some()), example: "192.0.2.1" },
    Format { name: "ipv6", test: Exactly(|text| text.parse::<std::net::Ipv6Addr>().is_ok()), example: "2001:db8::1" },
    Format { name: "cidr", test: Exactly(|text| Network::parse(text).is_some()), example: "192.0.2.0/24" },
    Format { name: "mac", test: Roughly("(?i)^([0-9a-f]{2}[-:.]?){6,20}$"), example: "00:00:5e:00:53:01" },
    Format { name: "hostname", test: Roughly(r"^[^-.\x00-\x20_/:@*,][^\x00-\x20_/:@*,]*$"), example: "shop.example.com" },
    Format { name: "uri", test: Roughly(r"^(\*$|/|[A-Za-z][A-Za-z0-9+.-]*:)"), example: "https://example.com/path" },
    Format { name: "email", test: Roughly("(?s).@."), example: "name@example.com" },
    Format { name: "uuid", test: UUID, example: A_UUID },
    Format { name: "uuid3", test: UUID, example: A_UUID },
    Format { name: "uuid4", test: UUID, example: A_UUID },
    Format { name: "uuid5", test: UUID, example: A_UUID },
    Format { name: "bsonobjectid", test: Roughly("(?i)^[0-9a-f]{24}$"), example: "24 hexadecimal digits" },
    Format { name: "hexcolor", test: Roughly("(?i)^#?([0-9a-f]{3}){1,2}$"), example: "#ff8800" },
];

pub(super) fn named(name: &str) -> Option<&'static Format> {
    let name = name.replace('-', "");
    FORMATS.iter().find(|format| format.name == name)
}

impl Format {
    pub(super) fn may_accept(&self, text: &str) -> bool {
        match self.test {
            Exactly(accepts) => accepts(text),
            Roughly(pattern) => patterns::is_match(pattern, text) != Some(false),
        }
    }

    pub(super) fn is_exact(&self) -> bool {
        matches!(self.test, Exactly(_))
    }
}

pub(super) fn parse_date(text: &str) -> Option<NaiveDate> {
    // chrono would also take 2025-1-31.
    NaiveDate::parse_from_str(text, "%Y-%m-%d").ok().filter(|date| date.to_string() == text)
}

/// The server is looser here than RFC 3339: it reads only up to a second `T`, and takes any character for the dot.
fn is_date_time(text: &str) -> bool {
    const TIME: &str = "(?i)^([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](.[0-9]+)?(z|[+-][0-9]{2}:[0-9]{2})$";
    let mut parts = text.split(['T', 't']);
    let (Some(date), Some(time)) = (parts.next(), parts.next()) else { return false };
    parse_date(date).is_some() && patterns::is_match(TIME, time) != Some(false)
}
