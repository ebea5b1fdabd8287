//! What the flags of the control plane and the kubelet take.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::value::{Version, image};

/// A program whose flags kubeadm's configuration holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, JsonSchema)]
#[serde(rename = "Component", rename_all = "camelCase")]
pub(crate) enum Program {
    Etcd,
    ApiServer,
    ControllerManager,
    Scheduler,
    Kubelet,
}

/// What a flag takes, and so what it means to give it twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FlagKind {
    /// True or false, never from the next word. The last wins.
    Switch,
    /// One value. The last wins.
    One,
    /// One comma list. The last wins, and nothing is joined.
    OneList,
    /// A value for each occurrence. Commas belong to the value.
    Repeatable,
    /// Comma lists, which are joined.
    List,
    /// Comma lists of `key=value`, which are merged by key.
    Map,
}

impl FlagKind {
    const HEADINGS: [(&str, Self); 6] = [
        ("switch", Self::Switch),
        ("one", Self::One),
        ("one-list", Self::OneList),
        ("repeatable", Self::Repeatable),
        ("list", Self::List),
        ("map", Self::Map),
    ];

    pub(crate) fn last_wins(self) -> bool {
        matches!(self, Self::Switch | Self::One | Self::OneList)
    }

    pub(crate) fn has_items(self) -> bool {
        matches!(self, Self::OneList | Self::List | Self::Map)
    }
}

/// What a flag's value must be, where that is more than any text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueKind {
    Boolean,
    Integer,
    Number,
    /// As Go writes it: `1m30s`.
    Duration,
    /// A comma list of `Name=true` and `Name=false`.
    Gates,
    /// The path of a file that the program reads.
    File,
}

impl ValueKind {
    const HEADINGS: [(&str, Self); 5] = [
        ("integer", Self::Integer),
        ("number", Self::Number),
        ("duration", Self::Duration),
        ("gates", Self::Gates),
        ("file", Self::File),
    ];
}

#[derive(Clone, Copy)]
struct FlagType {
    kind: FlagKind,
    value: Option<ValueKind>,
}

impl FlagType {
    /// Reads a heading such as `list` or `one duration`.
    fn parse(heading: &str) -> Option<Self> {
        let (kind, value) = heading.split_once(' ').unwrap_or((heading, ""));
        let (_, kind) = FlagKind::HEADINGS.into_iter().find(|(name, _)| *name == kind)?;
        let value = ValueKind::HEADINGS.into_iter().find(|(name, _)| *name == value).map(|(_, value)| value);
        Some(Self { kind, value: if kind == FlagKind::Switch { Some(ValueKind::Boolean) } else { value } })
    }
}

static KNOWN: LazyLock<Table<FlagType>> =
    LazyLock::new(|| read_table(concat!(include_str!("known.txt"), include_str!("unlisted.txt")), FlagType::parse));

static REMOVED: LazyLock<Table<Release>> = LazyLock::new(|| read_table(include_str!("removed.txt"), Release::parse));

type Table<T> = HashMap<Program, BTreeMap<&'static str, T>>;

/// Each `HEADING: PROGRAM...` line speaks of the flags on the lines below it.
fn read_table<T: Copy>(text: &'static str, parse_heading: fn(&str) -> Option<T>) -> Table<T> {
    let mut table = Table::new();
    let mut section = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        if let Some((heading, programs)) = line.split_once(':') {
            let fact = parse_heading(heading);
            section = programs.split_whitespace().filter_map(|name| Program::named(name).zip(fact)).collect();
            continue;
        }
        for (program, fact) in &section {
            table.entry(*program).or_default().extend(line.split_whitespace().map(|name| (name, *fact)));
        }
    }
    table
}

/// A minor release of Kubernetes or of etcd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release(pub(crate) u32, pub(crate) u32);

impl Release {
    pub(crate) fn parse(version: &str) -> Option<Self> {
        Version::parse(version).map(|version| Self(version.major, version.minor))
    }

    pub(crate) fn of_image(image: &str) -> Option<Self> {
        Self::parse(image::tag(image)?)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl Program {
    pub(crate) const ALL: [Self; 5] =
        [Self::Etcd, Self::ApiServer, Self::ControllerManager, Self::Scheduler, Self::Kubelet];

    /// The name of its executable, which is also that of its image and its static Pod.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
            Self::Etcd => "etcd",
            Self::Kubelet => "kubelet",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|program| program.name() == name)
    }

    pub(super) fn is_mentioned_in(text: &str) -> bool {
        Self::ALL.iter().any(|program| text.contains(program.name()))
    }

    pub(super) fn of_image(image: &str) -> Option<Self> {
        const ARCHITECTURES: [&str; 5] = ["-amd64", "-arm64", "-arm", "-ppc64le", "-s390x"];
        let name = image::name(image);
        Self::named(ARCHITECTURES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name))
    }

    /// What the flag of this name, without dashes, takes.
    pub(crate) fn flag_kind(self, name: &str) -> Option<FlagKind> {
        self.look_up(&KNOWN, name).map(|takes| takes.kind)
    }

    pub(crate) fn value_kind(self, name: &str) -> Option<ValueKind> {
        self.look_up(&KNOWN, name)?.value
    }

    /// A release that no longer has the flag of this name. An earlier one may lack it too.
    pub(crate) fn release_without(self, name: &str) -> Option<Release> {
        self.look_up(&REMOVED, name)
    }

    pub(crate) fn flag_names(self) -> impl Iterator<Item = &'static str> {
        KNOWN.get(&self).into_iter().flat_map(|flags| flags.keys().copied())
    }

    fn look_up<T: Copy>(self, table: &Table<T>, name: &str) -> Option<T> {
        table.get(&self)?.get(self.canonical(name).as_str()).copied()
    }

    /// Kubernetes' programs read `_` in a flag's name as `-`.
    pub(crate) fn canonical(self, name: &str) -> String {
        if self == Self::Etcd { name.to_owned() } else { name.replace('_', "-") }
    }
}
