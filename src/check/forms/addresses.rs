//! Ports, addresses and host names.

use std::net::{IpAddr, Ipv4Addr};

use super::Form::{Either, Range, Text, UnlessZero};
use super::names::{PORT_NAME, is_subdomain};
use super::{Form, Syntax, is_digits};

pub(crate) const PORT: Form = Range(1, 65535);
pub(crate) const PORT_OR_ZERO: Form = UnlessZero(&PORT);
pub(crate) const PORT_OR_NAME: Form = Either(&PORT, &PORT_NAME);

const IP_ADVICE: &str = "write it as 192.0.2.1 or 2001:db8::1";
const CIDR_ADVICE: &str = "write it as 192.0.2.0/24, or as 192.0.2.1/32 for one address";
const HOST_ADVICE: &str = "write it in lower case as shop.example.com, without a scheme, port or path";

pub(crate) const IP: Form = Text(&Syntax::new("an IP address", |text| parse_ip(text).is_some(), IP_ADVICE));
pub(crate) const CLUSTER_IP: Form = Text(&Syntax::new(
    "an IP address or None",
    |text| text == "None" || parse_ip(text).is_some(),
    "write None for a headless Service, or leave it out to get an address",
));
pub(crate) const REACHABLE_IP: Form = Text(&Syntax::new(
    "an IP address that other machines can reach",
    |text| parse_ip(text).is_some_and(is_reachable),
    "write it as 192.0.2.1, and use no loopback or link-local address",
));
pub(crate) const CIDR: Form =
    Text(&Syntax::new("a range of addresses", |text| Network::parse(text).is_some(), CIDR_ADVICE));
pub(crate) const PADDED_CIDR: Form =
    Text(&Syntax::new("a range of addresses", |text| Network::parse(text.trim()).is_some(), CIDR_ADVICE));

pub(crate) const WILDCARD_HOST: Form = Text(&Syntax::new(
    "a host name",
    |text| is_subdomain(text.strip_prefix("*.").unwrap_or(text)),
    "write it in lower case as shop.example.com or *.example.com, without a scheme, port or path",
));
pub(crate) const NO_IP: Form =
    Text(&Syntax::new("a host name", |text| parse_ip(text).is_none(), "write a name in place of the address"));
pub(crate) const ROOTED_HOST: Form =
    Text(&Syntax::new("a host name", |text| is_subdomain(text.strip_suffix('.').unwrap_or(text)), HOST_ADVICE));
pub(crate) const SEARCH_DOMAIN: Form = Text(&Syntax::new(
    "a search domain",
    |text| text == "." || is_subdomain(&text.strip_suffix('.').unwrap_or(text).replace('_', "a")),
    HOST_ADVICE,
));

/// The server reads `010.0.0.1` as 10.0.0.1, where Rust refuses it.
pub(crate) fn parse_ip(text: &str) -> Option<IpAddr> {
    if text.contains(':') {
        return text.parse().ok();
    }
    let octets = text.split('.').map(|octet| octet.parse().ok().filter(|_| is_digits(octet)));
    let octets: [u8; 4] = octets.collect::<Option<Vec<u8>>>()?.try_into().ok()?;
    Some(Ipv4Addr::from(octets).into())
}

fn is_reachable(address: IpAddr) -> bool {
    let is_link_local = match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    };
    !address.is_unspecified() && !address.is_loopback() && !is_link_local
}

pub(crate) struct Network {
    address: IpAddr,
    prefix: u32,
}

impl Network {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (address, prefix) = text.split_once('/').filter(|(_, prefix)| is_digits(prefix))?;
        let network = Self { address: parse_ip(address)?, prefix: prefix.parse().ok()? };
        (network.prefix <= if network.address.is_ipv4() { 32 } else { 128 }).then_some(network)
    }

    /// Whether `part` is within this network, and smaller.
    pub(crate) fn surrounds(&self, part: &Self) -> bool {
        let shared_bits = match (self.address, part.address) {
            (IpAddr::V4(one), IpAddr::V4(other)) => (one.to_bits() ^ other.to_bits()).leading_zeros(),
            (IpAddr::V6(one), IpAddr::V6(other)) => (one.to_bits() ^ other.to_bits()).leading_zeros(),
            _ => return false,
        };
        shared_bits >= self.prefix && part.prefix > self.prefix
    }
}
