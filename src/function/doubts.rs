//! What an entry seems to have done wrong. A later entry may mend it, so it is judged on the run's final result.

use std::sync::Arc;

use crate::diagnostics::{Finding, OptionPlace, Remark};
use crate::krm::{Document, Identity, ResourceId};
use crate::schema::KindSchema;
use crate::yaml::Packed;

pub(crate) struct Doubt {
    /// The resource that the doubt is about.
    pub(crate) id: ResourceId,
    /// The patch, the edit or the target that caused it.
    pub(crate) by: Document,
    pub(crate) option_place: OptionPlace,
    pub(crate) kind: DoubtKind,
}

pub(crate) enum DoubtKind {
    /// An engine found that its edit gives a wrong result.
    WrongResult {
        remark: Remark,
        /// The resource as the edit left it.
        result: Option<Arc<Packed>>,
        schema: Arc<KindSchema>,
    },
    /// A delete matched nothing, and likely meant this resource.
    MissedDelete(Finding),
    /// The resource had this identity, which others may still refer to.
    Rename(Identity),
}
