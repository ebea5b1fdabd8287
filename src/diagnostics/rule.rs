//! The one table of rules. Users see their names in messages and write them in `skip`, so a name never changes.
//! A test holds `docs/rules.md` to it.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, de};

use super::nearest;

macro_rules! rules {
    ($($variant:ident $name:literal $summary:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Rule {
            $(#[doc = $summary] $variant,)*
        }

        /// In the order of the variants.
        const TABLE: &[(Rule, &str, &str)] = &[$((Rule::$variant, $name, $summary),)*];
    };
}

rules! {
    // Files and input
    Usage "usage" "The command cannot do what its arguments or variables ask",
    FileAccess "file-access" "A file, folder or stream cannot be read or written",
    LoadRestrictor "load-restrictor" "A config names a file outside its folder",
    InvalidYaml "invalid-yaml" "Text cannot be read as YAML or JSON",
    RepeatedKey "repeated-key" "A map in a resource has one key twice, and the last counts",
    InvalidInput "invalid-input" "The input is not what the command takes",
    Limit "limit" "The input is over one of the limits",
    NotWritable "not-writable" "A change cannot be written into the text of its document",
    LayoutLost "layout-lost" "A document was written afresh, without its comments",

    // Configs and targets
    InvalidConfig "invalid-config" "A config has a key or a value that its kind does not take",
    NoMatch "no-match" "A target matches no resource",
    ShellGlob "shell-glob" "A target looks like a shell glob, and selects other resources as a pattern",
    MatchCount "match-count" "A target matches another number of resources than expectMatches says",
    AmbiguousTarget "ambiguous-target" "It is unclear which resource or container is meant",
    Identity "identity" "An edit would leave a resource with a wrong or taken kind or name",
    NoEffect "no-effect" "A patch or an edit changes nothing",
    Changed "changed" "A field was changed",

    // Patches
    InvalidPatch "invalid-patch" "A patch does not have the form of its type",
    InvalidDirective "invalid-directive" "A directive is unknown, or cannot work where it stands",
    MergeKey "merge-key" "A patch's list element lacks its key, or does not single out an element",
    RepeatedElement "repeated-element" "A patch lists one element twice",
    ListOrder "list-order" "A patch lists elements in another order than they keep",
    KeptElements "kept-elements" "A list merges by key, and keeps elements that kustomize would drop",
    ListReplaced "list-replaced" "A list without a key is replaced, and loses what the patch does not restate",
    NearMiss "near-miss" "A patch names something absent that is spelt almost like something present",
    MissingContainer "missing-container" "A patch names a container that the resource lacks",
    DroppedField "dropped-field" "A switch drops a field that the patch does not name",
    ShadowedData "shadowed-data" "A patch sets a key of a Secret's data, and stringData overrides it",
    Sops "sops" "An edit changes a resource that SOPS encrypted",
    MissingPath "missing-path" "A pointer does not lead to one place",
    ReplaceAdded "replace-added" "A JSON Patch's replace found no such field, and added it",
    FailedTest "failed-test" "A JSON Patch's test does not hold",
    LocalConfig "local-config" "A patch file's local-config annotation would reach its target",
    EmbeddedText "embedded-text" "The text inside a field cannot be edited as asked",

    // Flags
    InvalidFlag "invalid-flag" "An entry of an edit is no flag, or contradicts another",
    AmbiguousFlag "ambiguous-flag" "A word may or may not be a flag's value",
    CommandLine "command-line" "A command line's flags cannot be edited by name",
    ImageCommand "image-command" "An edit of args puts the image's CMD out of force, or back in",
    FlagSpelling "flag-spelling" "An edit's flag differs only in spelling from one that exists",
    FlagItems "flag-items" "An edit treats a flag as a comma list, and the program does not",
    FlagPlace "flag-place" "A new flag stands where the program may not read it",

    // kubeadm
    KubeadmConfig "kubeadm-config" "kubeadm would refuse or ignore a part of its config",
    KubeadmDefault "kubeadm-default" "An edit cannot keep or take away a flag that kubeadm generates",
    FlagOrder "flag-order" "kubeadm would sort a flag's values into another order",
    NotSynced "not-synced" "A static Pod differs from the config in a way that KubeadmSync leaves alone",
    PatchFileName "patch-file-name" "kubeadm reads a patch file's name otherwise than it was meant",
    KubeadmPatch "kubeadm-patch" "kubeadm would skip, override or misapply a part of a patch",
    LostFlags "lost-flags" "A patch or a sync takes away flags or items that nobody named",
    NotExportable "not-exportable" "No patch for stock kubeadm can make an edit",
    NodeSpecific "node-specific" "An exported value is tied to one node or one release",
    ExportFolder "export-folder" "The files in the patches folder stand in an export's way",

    // Kustomizations
    InvalidKustomization "invalid-kustomization" "A kustomization cannot be read or rewritten",
    OldKustomize "old-kustomize" "kustomize before 5.1 would build a migrated kustomization differently",
    NotBuilt "not-built" "kustomize cannot build a kustomization",
    NotCompilable "not-compilable" "No built-in transformer can stand in for a config",
    CompiledFile "compiled-file" "A compiled file is missing, stale or edited",
    IgnoredDirective "ignored-directive" "kustomize does not obey a patch's directive",
    LostElement "lost-element" "kustomize's merge loses or ignores elements of a list",
    Reordered "reordered" "kustomize's merge changes an order that matters",

    // Check
    Required "required" "A field that the API server requires is missing",
    InvalidValue "invalid-value" "A value has a form, or is in a range, that the API server refuses",
    SelectorMismatch "selector-mismatch" "A selector does not match the labels of its pod template",
    OneOf "one-of" "Two fields are set of which only one may be",
    Discriminator "discriminator" "A field does not go with the value of another",
    Conflict "conflict" "Two settings contradict each other",
    DanglingMount "dangling-mount" "A mount or device names no volume",
    DuplicateKey "duplicate-key" "A volume, container or port name, or a mount path, is used twice",
    MissingImage "missing-image" "A container has no image",
    WrongType "wrong-type" "A value has another type than its field",
    LeakedDirective "leaked-directive" "A patch directive is left in a resource",
    UnknownField "unknown-field" "A type does not have a field",
    UnknownKind "unknown-kind" "Kubernetes does not have a kind, or not in this version",
    CrdSchema "crd-schema" "A custom resource breaks the schema or a rule of its CRD",
    InvalidCrd "invalid-crd" "The API server refuses a CustomResourceDefinition",
    UnportableYaml "unportable-yaml" "Text is YAML that kubectl cannot read",
    EnvOrder "env-order" "A variable refers to one that is defined after it",
    DuplicateEnv "duplicate-env" "An environment variable is defined twice",
    RepeatedFlag "repeated-flag" "A flag that takes one value is given twice",
    UnknownFlag "unknown-flag" "A program of the control plane does not have a flag",
    FlagValue "flag-value" "A flag's value is not the boolean, number or duration that it takes",
    FlagConflict "flag-conflict" "A program refuses two of its flags together",
    UnmountedPath "unmounted-path" "A static Pod's flag names a file that is under none of its mounts",
    ProbeMismatch "probe-mismatch" "A static Pod's probes do not follow one of its flags",
}

impl Rule {
    pub(super) const COUNT: usize = TABLE.len();

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|(rule, ..)| *rule)
    }

    pub(crate) fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub(crate) fn summary(self) -> &'static str {
        TABLE[self as usize].2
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
