//! The rules' names, which users see in messages and write in `skip`.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    /// Two fields of which only one may be set.
    OneOf,
    /// A field that does not go with the value of another.
    Discriminator,
    /// Two settings that contradict each other.
    Conflict,
    /// A mount or device that names no volume.
    DanglingMount,
    /// A volume, container or port name, or a mount path, used twice.
    DuplicateKey,
    /// A container without an image.
    MissingImage,
    /// A value of another type than its field's.
    WrongType,
    /// A patch directive left in a resource.
    LeakedDirective,
    /// A field that the built-in type does not have.
    UnknownField,
    /// `$(VAR)` before the definition of VAR.
    EnvOrder,
    /// An environment variable defined twice.
    DuplicateEnv,
    /// A flag that is known to take one value, given twice.
    RepeatedFlag,
}

impl Rule {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::OneOf => "one-of",
            Self::Discriminator => "discriminator",
            Self::Conflict => "conflict",
            Self::DanglingMount => "dangling-mount",
            Self::DuplicateKey => "duplicate-key",
            Self::MissingImage => "missing-image",
            Self::WrongType => "wrong-type",
            Self::LeakedDirective => "leaked-directive",
            Self::UnknownField => "unknown-field",
            Self::EnvOrder => "env-order",
            Self::DuplicateEnv => "duplicate-env",
            Self::RepeatedFlag => "repeated-flag",
        }
    }

    pub(super) fn only_warns(self) -> bool {
        matches!(self, Self::UnknownField | Self::EnvOrder | Self::DuplicateEnv | Self::RepeatedFlag)
    }
}
