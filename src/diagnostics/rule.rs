//! The one table of rules. Users see their names in messages and write them in `skip`, so a name never changes.
//! Each has a page in `rules/`, from which `krm-patch rule`, `docs/rules.md` and SARIF's help are made.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, de};

use super::nearest;

struct Row {
    rule: Rule,
    group: &'static str,
    name: &'static str,
    page: &'static str,
}

macro_rules! rules {
    ($($group:literal { $($variant:ident $name:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Rule {
            $($($variant,)*)*
        }

        /// In the order of the variants.
        const TABLE: &[Row] = &[$($(Row {
            rule: Rule::$variant,
            group: $group,
            name: $name,
            page: include_str!(concat!("rules/", $name, ".md")),
        },)*)*];
    };
}

rules! {
    "Files and input" {
        Usage "usage",
        FileAccess "file-access",
        LoadRestrictor "load-restrictor",
        InvalidYaml "invalid-yaml",
        RepeatedKey "repeated-key",
        InvalidInput "invalid-input",
        Limit "limit",
        NotWritable "not-writable",
        LayoutLost "layout-lost",
    }
    "Configs and targets" {
        InvalidConfig "invalid-config",
        NoMatch "no-match",
        ShellGlob "shell-glob",
        MatchCount "match-count",
        AmbiguousTarget "ambiguous-target",
        Identity "identity",
        NoEffect "no-effect",
        Changed "changed",
    }
    "Patches" {
        InvalidPatch "invalid-patch",
        InvalidDirective "invalid-directive",
        MergeKey "merge-key",
        RepeatedElement "repeated-element",
        ListOrder "list-order",
        KeptElements "kept-elements",
        ListReplaced "list-replaced",
        NearMiss "near-miss",
        MissingContainer "missing-container",
        DroppedField "dropped-field",
        ShadowedData "shadowed-data",
        Sops "sops",
        MissingPath "missing-path",
        ReplaceAdded "replace-added",
        FailedTest "failed-test",
        LocalConfig "local-config",
        EmbeddedText "embedded-text",
    }
    "Flags" {
        InvalidFlag "invalid-flag",
        AmbiguousFlag "ambiguous-flag",
        CommandLine "command-line",
        ImageCommand "image-command",
        FlagSpelling "flag-spelling",
        FlagItems "flag-items",
        FlagPlace "flag-place",
    }
    "kubeadm" {
        KubeadmConfig "kubeadm-config",
        KubeadmDefault "kubeadm-default",
        FlagOrder "flag-order",
        NotSynced "not-synced",
        PatchFileName "patch-file-name",
        KubeadmPatch "kubeadm-patch",
        LostFlags "lost-flags",
        NotExportable "not-exportable",
        NodeSpecific "node-specific",
        ExportFolder "export-folder",
    }
    "Kustomizations" {
        InvalidKustomization "invalid-kustomization",
        OldKustomize "old-kustomize",
        NotBuilt "not-built",
        NotJudged "not-judged",
        NotCompilable "not-compilable",
        CompiledFile "compiled-file",
        IgnoredDirective "ignored-directive",
        LostElement "lost-element",
        Reordered "reordered",
        PatchDrift "patch-drift",
    }
    "Check" {
        Required "required",
        InvalidValue "invalid-value",
        SelectorMismatch "selector-mismatch",
        OneOf "one-of",
        Discriminator "discriminator",
        Conflict "conflict",
        DanglingMount "dangling-mount",
        DuplicateKey "duplicate-key",
        MissingImage "missing-image",
        WrongType "wrong-type",
        LeakedDirective "leaked-directive",
        UnknownField "unknown-field",
        UnknownKind "unknown-kind",
        CrdSchema "crd-schema",
        InvalidCrd "invalid-crd",
        UnportableYaml "unportable-yaml",
        EnvOrder "env-order",
        DuplicateEnv "duplicate-env",
        RepeatedFlag "repeated-flag",
        UnknownFlag "unknown-flag",
        FlagValue "flag-value",
        FlagConflict "flag-conflict",
        UnmountedPath "unmounted-path",
        ProbeMismatch "probe-mismatch",
    }
}

impl Rule {
    pub(super) const COUNT: usize = TABLE.len();

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.rule)
    }

    pub(crate) fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    /// The heading under which the rule is listed.
    pub(crate) fn group(self) -> &'static str {
        TABLE[self as usize].group
    }

    /// Markdown, whose links start from `docs/`.
    pub(crate) fn page(self) -> &'static str {
        TABLE[self as usize].page
    }

    /// The page for a reader outside `docs/`, with the words of each link and not its address.
    pub(crate) fn page_without_links(self) -> String {
        let mut parts = self.page().split("](");
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            if let Some(bracket) = text.rfind('[') {
                text.remove(bracket);
            }
            text += part.split_once(')').map_or(part, |(_address, rest)| rest);
        }
        text
    }

    /// The page's first sentence, without its full stop.
    pub(crate) fn summary(self) -> String {
        let page = self.page_without_links();
        let paragraph = page.split("\n\n").next().unwrap_or_default().replace('\n', " ");
        paragraph.split(". ").next().unwrap_or_default().trim_end_matches('.').to_owned()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Rule {
    /// For clap, which words the errors of a command line.
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|rule| rule.name() == name).ok_or_else(|| {
            let hint = match nearest(name, Self::all().map(Self::name)) {
                Some(near) => format!("did you mean {near}?"),
                None => "write the name that ends a message, without its brackets".to_owned(),
            };
            format!("there is no rule {name}; {hint}")
        })
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Rule::all().map(Rule::name).collect());
        let name = String::deserialize(deserializer)?;
        name.parse().map_err(|_| de::Error::unknown_variant(&name, &NAMES))
    }
}
