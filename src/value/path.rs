//! The way to a field, as messages print it: `spec.volumes[name=data].secret`.

use std::fmt;

use serde_json::Value;

use super::spelled;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Segment {
    Key(String),
    Index(usize),
    /// The list element whose field `key`, which may be nested as `secretRef.name` is, has this text. Unlike an
    /// index, it names the same element in a patch, in its base and in the result.
    Element {
        key: String,
        value: String,
    },
}

impl Segment {
    pub(crate) fn key(key: &str) -> Self {
        Self::Key(key.to_owned())
    }

    /// Names a list element by the first of `keys` that it has, else by its position.
    pub(crate) fn element(element: &Value, keys: &[&str], index: usize) -> Self {
        let named = keys.iter().find_map(|&key| {
            let value = scalar_text(nested_field(element, key)?)?;
            Some(Self::Element { key: key.to_owned(), value })
        });
        named.unwrap_or(Self::Index(index))
    }

    fn position_in(&self, list: &Value) -> Option<usize> {
        match self {
            Self::Key(_) => None,
            Self::Index(index) => Some(*index),
            Self::Element { key, value } => list
                .as_array()?
                .iter()
                .rposition(|element| nested_field(element, key).and_then(scalar_text).as_ref() == Some(value)),
        }
    }
}

/// A string, number or boolean as plain text.
pub(crate) fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(spelled::unmarked(text).to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// As `value[key]`, which is null for an absent key.
pub(crate) fn field_of<'a>(value: &'a Value, key: &str) -> &'a Value {
    look_up(value, key).unwrap_or(&Value::Null)
}

/// As `value.get(key)`. Rules ask small maps for many keys that they lack, and to compare is quicker than to hash.
pub(crate) fn look_up<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    const SMALL: usize = 16;
    let map = value.as_object()?;
    if map.len() <= SMALL { map.iter().find(|(name, _)| *name == key).map(|(_, value)| value) } else { map.get(key) }
}

/// The field with this name or, if there is none, the nested field that its dots lead to: `secretRef.name`.
pub(crate) fn nested_field<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    look_up(value, name).or_else(|| {
        let (first, rest) = name.split_once('.')?;
        nested_field(look_up(value, first)?, rest)
    })
}

/// A key as one step of a JSON Pointer, with the slash before it.
pub(crate) fn pointer_step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The steps of a JSON Pointer, unescaped.
pub(crate) fn pointer_steps(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect()
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FieldPath(pub(crate) Vec<Segment>);

impl FieldPath {
    pub(crate) fn of_keys(keys: &[&str]) -> Self {
        Self(keys.iter().map(|key| Segment::key(key)).collect())
    }

    pub(crate) fn join(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The name of the field that the path ends at. It is empty for the root and for a list's element.
    pub(crate) fn last_key(&self) -> &str {
        if let Some(Segment::Key(key)) = self.0.last() { key } else { "" }
    }

    pub(crate) fn find<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, segment| match segment {
            Segment::Key(key) => value.get(key),
            _ => value.get(segment.position_in(value)?),
        })
    }

    pub(crate) fn find_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(root, |value, segment| match segment {
            Segment::Key(key) => value.get_mut(key),
            _ => value.get_mut(segment.position_in(value)?),
        })
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) if key.is_empty() || key.contains(['.', '[', ' ', '\n']) => write!(f, "[{key:?}]")?,
                Segment::Key(key) if position == 0 => write!(f, "{key}")?,
                Segment::Key(key) => write!(f, ".{key}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Element { key, value } => write!(f, "[{key}={value}]")?,
            }
        }
        Ok(())
    }
}
