//! Tells a whole pod spec from a part of one.

use super::cursor::Cursor;
use crate::schema::SchemaTrust;

/// Whether a pod spec is all that its Pods get. Many custom resources hold only an overlay, to which an
/// operator adds images and volumes; one that is shaped like a Deployment and names an image does not.
pub(super) fn is_complete(pod: &Cursor<'_>) -> bool {
    let names_an_image = || pod.field("containers").elements().any(|container| container.text("image").is_some());
    let is_builtin =
        pod.resource().schema.trust() != SchemaTrust::Custom && pod.schema.trust() != SchemaTrust::Recognised;
    is_builtin || (pod.is_at(&["spec", "template", "spec"]) && names_an_image())
}

pub(super) fn is_in_complete_spec(place: &Cursor<'_>) -> bool {
    place.ancestors().find(|part| part.is("PodSpec")).is_some_and(is_complete)
}
