//! The parts of an image reference, such as `registry.example.com:5000/etcd:3.6.5-0@sha256:...`.

/// The last part of its path: `etcd`.
pub(crate) fn name(image: &str) -> &str {
    let name_and_tag = name_and_tag(image);
    name_and_tag.split_once(':').map_or(name_and_tag, |(name, _)| name)
}

pub(crate) fn tag(image: &str) -> Option<&str> {
    name_and_tag(image).split_once(':').map(|(_, tag)| tag)
}

/// The registry's port and the digest have colons too.
fn name_and_tag(image: &str) -> &str {
    let without_digest = image.split_once('@').map_or(image, |(before, _)| before);
    without_digest.rsplit_once('/').map_or(without_digest, |(_, last)| last)
}
