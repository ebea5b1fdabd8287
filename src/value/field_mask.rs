//! The parts of a value that an edit can change, so that explaining it need not copy the rest.

use indexmap::IndexMap;
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub(crate) enum FieldMask {
    Everything,
    /// These fields of a map, and no others.
    Fields(IndexMap<String, FieldMask>),
}

impl FieldMask {
    pub(crate) fn nothing() -> Self {
        Self::Fields(IndexMap::new())
    }

    /// Adds all that lies at and below the end of `keys`.
    pub(crate) fn add<'a>(&mut self, keys: impl IntoIterator<Item = &'a str>) {
        let mut mask = self;
        for key in keys {
            let Self::Fields(fields) = mask else { return };
            mask = fields.entry(key.to_owned()).or_insert_with(Self::nothing);
        }
        *mask = Self::Everything;
    }

    /// A copy of the fields in the mask. A list is always copied whole.
    pub(crate) fn copy_of(&self, value: &Value) -> Value {
        let (Self::Fields(fields), Value::Object(map)) = (self, value) else { return value.clone() };
        fields.iter().filter_map(|(key, mask)| Some((key.clone(), mask.copy_of(map.get(key)?)))).collect()
    }
}
