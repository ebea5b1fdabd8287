//! The Kubernetes Resource Model: resources and how targets pick them.

mod annotations;
mod document;
mod identity;
mod index;
mod nearest;
mod pattern;
mod quoted;
mod resource;
mod resource_list;
mod resources;
mod results;
pub(crate) mod secrets;
pub(crate) mod selector;
mod shown_text;
pub(crate) mod sops;
mod target;

pub(crate) use self::annotations::{LOCAL_CONFIG, strip_from_patch};
pub(crate) use self::document::{Document, Input};
pub(crate) use self::identity::{Identity, NO_NAMESPACE};
pub(crate) use self::nearest::{NearResource, Wanted};
pub(crate) use self::quoted::QuotedPlaceholders;
pub(crate) use self::resource::Resource;
pub(crate) use self::resource_list::ResourceList;
pub(crate) use self::resources::{ResourceId, Resources};
pub(crate) use self::target::{Target, TargetSpec};

/// The `apiVersion` of every config.
pub(crate) const API_VERSION: &str = "krm-patch.dev/v1";
