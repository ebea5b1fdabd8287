//! Compares amounts such as `500m`, `1.5Gi` and `2e3` exactly.

/// Each suffix with its powers of ten and of two.
#[rustfmt::skip]
const SUFFIXES: [(&str, i32, u32); 16] = [
    ("n", -9, 0), ("u", -6, 0), ("m", -3, 0), ("", 0, 0),
    ("k", 3, 0), ("M", 6, 0), ("G", 9, 0), ("T", 12, 0), ("P", 15, 0), ("E", 18, 0),
    ("Ki", 0, 10), ("Mi", 0, 20), ("Gi", 0, 30), ("Ti", 0, 40), ("Pi", 0, 50), ("Ei", 0, 60),
];

/// False when either is no amount that we can be sure of.
pub(super) fn exceeds(amount: &str, limit: &str) -> bool {
    thousandths(amount).zip(thousandths(limit)).is_some_and(|(amount, limit)| amount > limit)
}

/// The API server rounds a container's amounts up to thousandths before it compares them.
fn thousandths(text: &str) -> Option<u128> {
    let text = text.trim().trim_start_matches('+');
    let (number, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let (tens, twos) = match SUFFIXES.iter().find(|(known, ..)| *known == suffix) {
        Some((_, tens, twos)) => (*tens, *twos),
        None => (suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?.into(), 0),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(1 << twos)?;
    let tens = tens + 3 - i32::from(i16::try_from(fraction.len()).ok()?);
    let scale = 10_u128.checked_pow(tens.unsigned_abs())?;
    let amount = if tens < 0 { digits.div_ceil(scale) } else { digits.checked_mul(scale)? };
    // The server caps some amounts at 2^63, which makes them equal.
    Some(amount.min(1000 * u128::from(i64::MAX.unsigned_abs())))
}

#[cfg(test)]
mod tests {
    use super::exceeds;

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
