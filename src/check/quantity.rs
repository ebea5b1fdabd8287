//! Reads amounts such as `500m`, `1.5Gi` and `2e3`, and compares them exactly.

use std::cmp::Ordering;

use super::wording::quoted;
use crate::diagnostics::Message;

/// Each suffix with its powers of ten and of two.
#[rustfmt::skip]
const SUFFIXES: [(&str, i64, u32); 16] = [
    ("n", -9, 0), ("u", -6, 0), ("m", -3, 0), ("", 0, 0),
    ("k", 3, 0), ("M", 6, 0), ("G", 9, 0), ("T", 12, 0), ("P", 15, 0), ("E", 18, 0),
    ("Ki", 0, 10), ("Mi", 0, 20), ("Gi", 0, 30), ("Ti", 0, 40), ("Pi", 0, 50), ("Ei", 0, 60),
];

struct Quantity<'a> {
    is_negative: bool,
    /// Digits with at most one point. The server takes none at all for 0.
    number: &'a str,
    tens: i64,
    twos: u32,
}

impl<'a> Quantity<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let (number, suffix) = split_number(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (tens, twos) = match SUFFIXES.iter().find(|(known, ..)| *known == suffix) {
            Some((_, tens, twos)) => (*tens, *twos),
            None => (suffix.strip_prefix(['e', 'E'])?.parse().ok()?, 0),
        };
        (number.matches('.').count() <= 1).then_some(Self { is_negative: text.starts_with('-'), number, tens, twos })
    }
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()))
}

pub(super) fn fault(text: &str) -> Option<Message> {
    if Quantity::parse(text).is_some() {
        return None;
    }
    let advice = match meant(text) {
        Some(meant) => format!("did you mean {meant}?"),
        None => "write a number with an optional suffix, such as 500m, 0.5, 128Mi or 1G".to_owned(),
    };
    Some(Message::new(format!("{} is not a quantity", quoted(text)), advice))
}

/// `1Gi` for `1GiB`, `1 gi` or `1GB`, which most people write for a power of two.
fn meant(text: &str) -> Option<String> {
    let (number, unit) = split_number(text.trim());
    let unit = unit.trim();
    let (letter, rest) = unit.split_at_checked(1)?;
    let is_of_bytes = ["i", "b", "ib"].contains(&rest.to_lowercase().as_str()) || matches!(unit, "K" | "g");
    let meant = format!("{number}{}i", letter.to_uppercase());
    (is_of_bytes && !number.is_empty() && Quantity::parse(&meant).is_some()).then_some(meant)
}

/// How the amount compares with 0.
pub(super) fn sign(text: &str) -> Option<Ordering> {
    let Quantity { is_negative, number, .. } = Quantity::parse(text)?;
    let is_zero = number.chars().all(|character| matches!(character, '0' | '.'));
    Some(match (is_zero, is_negative) {
        (true, _) => Ordering::Equal,
        (false, true) => Ordering::Less,
        (false, false) => Ordering::Greater,
    })
}

pub(super) fn are_equal(amount: &str, other: &str) -> Option<bool> {
    Some(thousandths(amount)? == thousandths(other)?)
}

pub(super) fn is_multiple(amount: &str, unit: &str) -> Option<bool> {
    Some(thousandths(amount)?.checked_rem(thousandths(unit)?)? == 0)
}

/// False when either is no amount that we can be sure of.
pub(super) fn exceeds(amount: &str, limit: &str) -> bool {
    thousandths(amount).zip(thousandths(limit)).is_some_and(|(amount, limit)| amount > limit)
}

/// The API server rounds a container's amounts up to thousandths before it compares them.
pub(super) fn thousandths(text: &str) -> Option<i128> {
    let Quantity { is_negative, number, tens, twos } = Quantity::parse(text)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("0{whole}{fraction}").parse::<u128>().ok()?.checked_mul(1 << twos)?;
    let tens = i32::from(i16::try_from(tens).ok()?) + 3 - i32::from(i16::try_from(fraction.len()).ok()?);
    let scale = 10_u128.checked_pow(tens.unsigned_abs())?;
    let amount = if tens < 0 { digits.div_ceil(scale) } else { digits.checked_mul(scale)? };
    // The server caps some amounts at 2^63, which makes them equal.
    let amount = i128::try_from(amount).ok()?.min(1000 * i128::from(i64::MAX));
    Some(if is_negative { -amount } else { amount })
}

#[cfg(test)]
mod tests {
    use super::{exceeds, fault, meant};

    #[test]
    fn a_quantity_is_a_number_with_a_known_suffix() {
        for text in ["1", " 1Gi ", "+.5", "1.", "-1m", "1e3", "1E-3", "1E", "Gi"] {
            assert_eq!(fault(text), None, "{text}");
        }
        for text in ["", "1GB", "1K", "1 Gi", "1e", "1e1.5", "0,5", "1.2.3", "--1", "1Gi1", "1é"] {
            assert_ne!(fault(text), None, "{text}");
        }
    }

    #[test]
    fn only_a_unit_of_bytes_gets_a_guess() {
        for (text, guess) in [("1GB", "1Gi"), ("1.5 gib", "1.5Gi"), ("512mi", "512Mi"), ("2K", "2Ki")] {
            assert_eq!(meant(text).as_deref(), Some(guess));
        }
        for text in ["100 m", "2 cores", "1XB", "GB"] {
            assert_eq!(meant(text), None, "{text}");
        }
    }

    #[test]
    fn amounts_compare_across_units() {
        for (more, less) in
            [("1Gi", "1G"), ("1", "999m"), ("1.5Gi", "1535Mi"), ("1E", "1E3"), (".5", "4e-1"), ("1", "0")]
        {
            assert!(exceeds(more, less) && !exceeds(less, more), "{more} {less}");
        }
    }

    #[test]
    fn equal_and_unreadable_amounts_exceed_nothing() {
        let equal = [("0.1", "100m"), ("1Gi", "1024Mi"), ("1e3", "1k"), ("0.0009", "0.0001"), ("10Ei", "9Ei")];
        let unreadable = [("2GB", "1"), ("", "1"), ("${CPU}", "1"), ("1e99999", "1"), ("1.2.3", "1"), ("é", "1")];
        for (one, other) in equal.into_iter().chain(unreadable) {
            assert!(!exceeds(one, other) && !exceeds(other, one), "{one} {other}");
        }
    }
}
