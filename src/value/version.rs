//! The version of Kubernetes, kubeadm or etcd, as people, tools and image tags write it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub(crate) major: u32,
    pub(crate) minor: u32,
    /// Absent where the text names a whole line of releases, as `1.34` does.
    pub(crate) patch: Option<u32>,
}

impl Version {
    /// Reads `1.34`, `v1.34.3`, `v1.35.2-eks-1`, `1.34.3+vendor`, `3.6.5-0` or `stable-1.34`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let from_first_digit = text.trim_start_matches(|character: char| !character.is_ascii_digit());
        let (major, rest) = from_first_digit.split_once('.')?;
        let mut numbers = rest.split(['.', '-', '+', '_']).map(|number| number.parse().ok());
        Some(Self { major: major.parse().ok()?, minor: numbers.next()??, patch: numbers.next().flatten() })
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn each_way_to_write_a_version_is_read() {
        for (text, major, minor, patch) in [
            ("1.34", 1, 34, None),
            ("stable-1.34", 1, 34, None),
            ("v1.35.2-eks-1", 1, 35, Some(2)),
            ("1.34.3+vendor", 1, 34, Some(3)),
            ("v1.34.3_vendor.1", 1, 34, Some(3)),
            ("3.6.5-0", 3, 6, Some(5)),
        ] {
            assert_eq!(Version::parse(text), Some(Version { major, minor, patch }), "{text}");
        }
    }

    #[test]
    fn a_label_is_no_version() {
        for label in ["stable", "stable-1", "latest", "", "1.x", "${VERSION}"] {
            assert_eq!(Version::parse(label), None, "{label}");
        }
    }
}
