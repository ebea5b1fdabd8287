//! The releases of kubeadm, where they differ in what they generate.

use serde_json::Value;

use crate::value::{Version, image};

/// A release 1.MINOR.PATCH. kubeadm's own version is what counts, and a config's Kubernetes version stands in for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KubeadmVersion {
    pub(crate) minor: u32,
    patch: u32,
}

/// The first release of each line that keeps the order of `extraArgs`, from kubernetes/kubernetes PR 135400 and its
/// backports. No binary here can judge these; the numbers for 1.32 to 1.34 are inferred from the backports' dates.
const KEEPS_ORDER_FROM: [KubeadmVersion; 4] = [
    KubeadmVersion { minor: 32, patch: 12 },
    KubeadmVersion { minor: 33, patch: 8 },
    KubeadmVersion { minor: 34, patch: 4 },
    KubeadmVersion { minor: 35, patch: 1 },
];

impl KubeadmVersion {
    /// For a config that names no version.
    pub(crate) const ASSUMED: Self = Self { minor: 34, patch: 3 };

    /// Reads `v1.34.3`, `1.34.3+vendor` or `stable-1.34`. A line without a patch number means its latest release.
    pub(crate) fn parse(version: &str) -> Option<Self> {
        let version = Version::parse(version).filter(|version| version.major == 1)?;
        Some(Self { minor: version.minor, patch: version.patch.unwrap_or(u32::MAX) })
    }

    /// Whether the values of one flag keep the config's order. Earlier releases sort them.
    pub(crate) fn keeps_order(self) -> bool {
        match KEEPS_ORDER_FROM.iter().find(|first| first.minor == self.minor) {
            Some(first) => self.patch >= first.patch,
            None => KEEPS_ORDER_FROM.iter().all(|first| first.minor < self.minor),
        }
    }
}

/// The tag of an image, such as a container's or a kind node's.
pub(crate) fn tag_of(image: &Value) -> Option<&str> {
    image::tag(image.as_str()?)
}

#[cfg(test)]
mod tests {
    use super::KubeadmVersion;

    #[test]
    fn each_line_keeps_the_order_from_its_own_release_on() {
        let keeps = |version| KubeadmVersion::parse(version).unwrap().keeps_order();
        for sorting in ["v1.31.14", "v1.32.11", "1.33.7", "v1.34.3+vendor.2", "v1.35.0", "v1.35.0-rc.1"] {
            assert!(!keeps(sorting), "{sorting}");
        }
        for keeping in ["v1.32.12", "1.33.8", "v1.34.4", "v1.35.1", "v1.36.0", "v1.40.0", "stable-1.34"] {
            assert!(keeps(keeping), "{keeping}");
        }
    }

    #[test]
    fn a_label_is_no_release() {
        for label in ["stable", "stable-1", "latest", "", "v2.0.0", "${VERSION}"] {
            assert_eq!(KubeadmVersion::parse(label), None, "{label}");
        }
    }
}
