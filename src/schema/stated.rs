//! What a CRD says outright, as against what we infer from built-in types.

use super::Schema;
use super::custom::OpenApi;

impl Schema<'_> {
    /// Whether `value_type` comes from a CRD or an OpenAPI document.
    pub(crate) fn type_is_stated(self) -> bool {
        self.custom.and_then(OpenApi::value_type).is_some()
    }
}
