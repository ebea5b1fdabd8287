//! Tells the sources that are this repository from those that are another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

/// The name of the source that `flux bootstrap` makes for the repository itself.
const BOOTSTRAP: &str = "flux-system";

/// What an object builds from.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source {
    /// As `host/owner/name`, if the repository says it.
    address: Option<String>,
    /// The name of Flux's source object.
    name: String,
    /// An OCI image or a bucket, which may hold any part of a repository.
    is_artifact: bool,
    /// The `spec.ignore` of Flux's source object.
    pub(super) ignore: Option<String>,
}

impl Source {
    pub(super) fn of_url(url: &Value) -> Self {
        Self { address: url.as_str().and_then(address), ..Self::default() }
    }

    /// The source that a Flux `sourceRef` names, and the path in it. `objects` are Flux's sources and ArtifactGenerators.
    pub(super) fn of_reference(reference: &Value, namespace: &str, path: &str, objects: &[&Value]) -> (Self, String) {
        let name = reference["name"].as_str().unwrap_or_default();
        if reference["kind"] == "ExternalArtifact" {
            let copied = objects.iter().find_map(|generator| copied_from(generator, name, path));
            return match copied.filter(|(reference, _)| reference["kind"] != "ExternalArtifact") {
                Some((reference, path)) => Self::of_reference(reference, namespace, &path, objects),
                None => (Self { name: name.to_owned(), is_artifact: true, ..Self::default() }, path.to_owned()),
            };
        }
        let namespace = reference["namespace"].as_str().unwrap_or(namespace);
        let namesakes = objects.iter().filter(|it| it["kind"] == reference["kind"] && it["metadata"]["name"] == name);
        let object = namesakes.min_by_key(|object| object["metadata"]["namespace"] != namespace);
        let spec = object.map_or(&Value::Null, |object| &object["spec"]);
        let source = Self {
            name: name.to_owned(),
            is_artifact: reference["kind"].as_str().is_some_and(|kind| kind != "GitRepository"),
            ignore: spec["ignore"].as_str().map(str::to_owned),
            ..Self::of_url(&spec["url"])
        };
        (source, path.to_owned())
    }

    /// How a message names it. An address has lost any password.
    pub(super) fn shown(&self) -> String {
        self.address.clone().unwrap_or_else(|| format!("the source {}", self.name))
    }

    fn is_bootstrap(&self) -> bool {
        self.name == BOOTSTRAP
    }
}

/// The source from which an ArtifactGenerator copies an artifact, and where the artifact's `path` is in that source.
/// `None` unless the copies keep their places relative to each other, so that the folder can be built where it is.
fn copied_from<'a>(generator: &'a Value, artifact: &str, path: &str) -> Option<(&'a Value, String)> {
    let artifact = generator["spec"]["artifacts"].as_array()?.iter().find(|it| it["name"] == artifact)?;
    let start_of = |copy: &Value| {
        let from = copy["from"].as_str()?.strip_prefix('@')?.strip_suffix("/**")?;
        let to = copy["to"].as_str()?.strip_prefix("@artifact")?.trim_end_matches('/');
        from.strip_suffix(to).filter(|_| copy["exclude"].is_null()).map(PathBuf::from)
    };
    let starts: BTreeSet<_> = artifact["copy"].as_array()?.iter().map(start_of).collect();
    let start = starts.first().filter(|_| starts.len() == 1)?.as_ref()?;
    let alias = start.iter().next()?.to_str()?;
    let source = generator["spec"]["sources"].as_array()?.iter().find(|source| source["alias"] == alias)?;
    let below = start.strip_prefix(alias).ok()?.join(Path::new(path.trim_start_matches('/')));
    Some((source, below.to_string_lossy().into_owned()))
}

/// `host/owner/name`, from any spelling of a URL. `None` for a local path, or a URL with a variable.
fn address(url: &str) -> Option<String> {
    if url.contains("${") || url.contains("{{") || url.starts_with("file:") || !url.contains(':') {
        return None;
    }
    let (separator, rest) = url.split_once("://").map_or((':', url), |(_, rest)| ('/', rest));
    let (authority, path) = rest.split_once(separator).unwrap_or((rest, ""));
    let host = authority.rsplit('@').next()?.split(':').next()?;
    let path = path.split('?').next()?.trim_matches('/').trim_end_matches(".git");
    Some(format!("{host}/{path}").to_lowercase())
}

/// How sure it is that a source is this repository.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SourceMatch {
    Certain,
    /// Nothing speaks against it, so a path that exists here is taken for the one that is meant.
    Likely,
    Other,
}

/// The sources that a repository's objects use, each with how many of the paths asked of it exist here.
pub(super) struct SourceCensus {
    existing_paths: BTreeMap<Source, usize>,
    remotes: Vec<String>,
}

impl SourceCensus {
    /// `remotes` are the URLs of the checkout's git remotes.
    pub(super) fn new<'a>(uses: impl Iterator<Item = (&'a Source, bool)>, remotes: &[String]) -> Self {
        let mut existing_paths = BTreeMap::new();
        for (source, path_exists) in uses {
            *existing_paths.entry(source.clone()).or_default() += usize::from(path_exists);
        }
        Self { existing_paths, remotes: remotes.iter().filter_map(|url| address(url)).collect() }
    }

    pub(super) fn judge(&self, source: &Source) -> SourceMatch {
        let is_own = source.is_bootstrap() || source.address.as_ref().is_some_and(|it| self.is_own_address(it));
        let is_only_one = self.existing_paths.len() == 1;
        match &source.address {
            _ if is_own && source.is_artifact => SourceMatch::Likely,
            _ if is_own => SourceMatch::Certain,
            None if source.is_artifact => SourceMatch::Likely,
            None if is_only_one => SourceMatch::Certain,
            None => SourceMatch::Likely,
            Some(_) if self.remotes.is_empty() && self.fits_best(source) => SourceMatch::Likely,
            Some(_) => SourceMatch::Other,
        }
    }

    fn is_own_address(&self, address: &str) -> bool {
        let sources = || self.existing_paths.keys();
        let is_remote = |address: &str| self.remotes.iter().any(|remote| remote == address);
        // A fork or a mirror keeps the repository's name.
        let is_namesake = self.remotes.iter().any(|remote| remote.rsplit('/').next() == address.rsplit('/').next());
        is_remote(address)
            || sources().any(|source| source.is_bootstrap() && source.address.as_deref() == Some(address))
            || is_namesake && !sources().filter_map(|source| source.address.as_deref()).any(is_remote)
    }

    /// Whether no other source has more of its paths here.
    fn fits_best(&self, source: &Source) -> bool {
        let fit = |source: &Source| {
            let is_same =
                |other: &Source| other == source || other.address.is_some() && other.address == source.address;
            let paths: usize =
                self.existing_paths.iter().filter(|(other, _)| is_same(other)).map(|(_, count)| count).sum();
            (paths, source.is_bootstrap())
        };
        let has_bootstrap_address =
            self.existing_paths.keys().any(|it| it.is_bootstrap() && it.address.is_some() && !it.is_artifact);
        !has_bootstrap_address && self.existing_paths.keys().all(|other| fit(other) <= fit(source))
    }
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn each_spelling_of_a_url_gives_one_address_without_its_password() {
        for url in [
            "https://example.com/Team/fleet.git",
            "https://user:password@example.com/team/fleet/",
            "ssh://git@example.com:22/team/fleet",
            "git@example.com:team/fleet.git",
        ] {
            assert_eq!(address(url).as_deref(), Some("example.com/team/fleet"), "{url}");
        }
        assert_eq!(["../fleet", "file:///fleet", "https://${HOST}/fleet"].map(address), [None, None, None]);
    }
}
