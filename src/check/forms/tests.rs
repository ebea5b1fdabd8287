use super::addresses::{CIDR, IP, Network};
use super::names::{DNS_LABEL, DNS_NAME, LABEL_KEY, LABEL_VALUE, PORT_NAME};
use super::schedule::{KNOWN_ZONE, POSSIBLE_ZONE, fault_of_schedule};
use super::*;

fn assert_takes(form: Form, fitting: &[&str], others: &[&str]) {
    fitting.iter().for_each(|text| assert_eq!(form.fault_of_text(text), None, "{text}"));
    others.iter().for_each(|text| assert_ne!(form.fault_of_text(text), None, "{text}"));
}

#[test]
fn each_length_limit_holds_on_both_sides() {
    for (form, longest) in [(DNS_LABEL, 63), (DNS_NAME, 253), (LABEL_VALUE, 63), (LABEL_KEY, 63), (PORT_NAME, 15)] {
        assert_takes(form, &[&"a".repeat(longest)], &[&"a".repeat(longest + 1)]);
    }
}

#[test]
fn names_are_ascii_with_a_letter_or_digit_at_each_end() {
    assert_takes(DNS_NAME, &["a", "0", "a.b-c", "a--b", "web-${ENV}"], &["A", "a_b", "a.", "a..b", "a.-b", "é", "$A"]);
    assert_takes(LABEL_KEY, &["A_b.c", "a.io/B"], &["", "/a", "a/", "A.io/b", "a/b/c", "a b"]);
    assert_takes(PORT_NAME, &["h2", "2h", "a-b"], &["80", "a--b", "a.b", "-a"]);
}

#[test]
fn addresses_may_have_leading_zeros() {
    assert_takes(IP, &["10.0.0.1", "010.0.0.1", "::1"], &["10.0.0", "10.0.0.256", "+1.0.0.1", "10.0.0.1/32", "a"]);
    assert_takes(CIDR, &["0.0.0.0/0", "10.0.0.1/32", "::/128"], &["10.0.0.1", "10.0.0.0/33", "::/129", "::/+1"]);
}

#[test]
fn a_network_surrounds_only_smaller_ones_of_its_family() {
    let surrounds = |whole, part| Network::parse(whole).unwrap().surrounds(&Network::parse(part).unwrap());
    assert!(surrounds("10.0.0.0/8", "10.255.0.0/16") && surrounds("::/0", "fd00::/8"));
    assert!(!surrounds("10.0.0.0/8", "10.0.0.0/8") && !surrounds("10.0.0.0/8", "11.0.0.0/16"));
    assert!(!surrounds("::/0", "10.0.0.0/8"));
}

#[test]
fn a_schedule_has_five_fields_or_is_a_shorthand() {
    for schedule in
        ["* * * * *", "59 23 31 12 6", "*/5 0-6/2 ? JAN,dec Mon-Fri", " 1/2  0 1 1 0 ", "@daily", "@every 1h30m"]
    {
        assert_eq!(fault_of_schedule(schedule), None, "{schedule}");
    }
    let refused = [
        "* * * *",
        "60 * * * *",
        "* * 0 * *",
        "* * * * 7",
        "*/0 * * * *",
        "5-1 * * * *",
        "* * L * *",
        "@reboot",
        "@every 1d",
        "TZ=UTC * * * * *",
    ];
    for schedule in refused {
        assert_ne!(fault_of_schedule(schedule), None, "{schedule}");
    }
}

#[test]
fn a_city_that_we_do_not_know_may_be_new() {
    assert_takes(KNOWN_ZONE, &["UTC", "Etc/GMT+1", "America/Argentina/Salta"], &["Europe/Atlantis", "utc"]);
    assert_takes(
        POSSIBLE_ZONE,
        &["CET", "Europe/Atlantis"],
        &["Local", "PST", "+01:00", "America/New York", "Mars/Base"],
    );
}
