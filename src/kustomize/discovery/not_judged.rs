//! What a repository deploys that no build of ours can show.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::diagnostics::{Finding, Location, Rule, Severity};
use crate::kustomize::Deployment;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct NotJudged {
    pub(crate) location: Location,
    /// What was not judged, such as `Kustomization/shop`.
    pub(super) subject: String,
    pub(super) reason: NotJudgedReason,
    /// The real paths of the files and folders here that it is made from.
    pub(super) inputs: Vec<PathBuf>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum NotJudgedReason {
    /// With the source's address or name.
    OtherSource(String),
    /// With the path as it is written.
    MissingPath(String),
    /// A variable or a template decides what is built.
    Template,
    HelmChart,
    ArgoPlugin,
    /// With the key of a setting that we do not apply.
    Setting(&'static str),
    /// With the name of Argo CD's file of overrides.
    UnreadableOverrides(String),
    /// A setting that Flux applies to the finished build.
    AfterBuild,
    EncryptedPatch,
    Jsonnet,
    UnusedComponent,
}

impl NotJudged {
    /// `key` is that of a setting of the deployment's Flux object.
    pub(in crate::kustomize) fn after_build(deployment: &Deployment, key: &str) -> Self {
        let subject = format!("the {key} of {}", deployment.name);
        Self { location: deployment.location.clone(), subject, reason: NotJudgedReason::AfterBuild, inputs: Vec::new() }
    }

    /// Whether it stands for a whole deployment, rather than for a part of one.
    pub(crate) fn is_deployment(&self) -> bool {
        use NotJudgedReason::{AfterBuild, EncryptedPatch, Jsonnet, UnusedComponent};
        !matches!(self.reason, AfterBuild | EncryptedPatch | Jsonnet | UnusedComponent)
    }

    /// Whether it stands for an object with the name of the deployment's.
    pub(crate) fn is_namesake_of(&self, deployment: &Deployment) -> bool {
        self.is_deployment()
            && self.subject.split_once('/').is_some_and(|(_, name)| deployment.object_name() == Some(name))
    }

    pub(crate) fn has_missing_path(&self) -> bool {
        matches!(self.reason, NotJudgedReason::MissingPath(_))
    }

    /// Whether a change brings it, or may change what it deploys. `before` is all that was not judged until then.
    pub(crate) fn is_reached(&self, changed: &BTreeSet<PathBuf>, before: &[Self]) -> bool {
        let is_new = !before.iter().any(|old| (&old.subject, &old.reason) == (&self.subject, &self.reason));
        is_new || changed.iter().any(|file| self.inputs.iter().any(|input| file.starts_with(input)))
    }

    pub(crate) fn finding(&self) -> Finding {
        let (why, help) = match &self.reason {
            NotJudgedReason::OtherSource(source) => (
                format!("it comes from {source}, which is not known to be this repository"),
                Some("run this in a checkout of that repository, or add it as a git remote if it is this one"),
            ),
            NotJudgedReason::MissingPath(path) => (
                format!("its path {path} is no folder here"),
                Some("correct the path, if it is meant for this repository"),
            ),
            NotJudgedReason::Template => {
                ("what it builds depends on values that only the cluster has".to_owned(), None)
            }
            NotJudgedReason::HelmChart => {
                ("it is a Helm chart".to_owned(), Some("pipe `helm template` into `krm-patch check`"))
            }
            NotJudgedReason::ArgoPlugin => ("a plugin of Argo CD builds it".to_owned(), None),
            NotJudgedReason::Setting(key) => (format!("krm-patch does not apply its {key}"), None),
            NotJudgedReason::UnreadableOverrides(file) => {
                (format!("the {file} in its folder is no YAML map"), Some("correct that file, or remove it"))
            }
            NotJudgedReason::AfterBuild => ("Flux applies it after the build".to_owned(), None),
            NotJudgedReason::EncryptedPatch => ("it is encrypted, so the build went without it".to_owned(), None),
            NotJudgedReason::Jsonnet => ("Argo CD evaluates it, so the build went without it".to_owned(), None),
            NotJudgedReason::UnusedComponent => (
                "no deployment uses it".to_owned(),
                Some("list it in one, also name a folder that holds its users, or remove it"),
            ),
        };
        let message = format!("{} was not judged: {why}", self.subject);
        let advice = Finding::new(Severity::Advice, Rule::NotJudged, message).at(self.location.clone());
        help.into_iter().fold(advice, Finding::help)
    }
}
