//! The `$` keys by which a patch says how to merge.

use serde_json::{Map, Value};

use crate::diagnostics::{Remarks, Rule, nearest, type_name};
use crate::schema::placeholders::has_placeholder;
use crate::schema::{Schema, SchemaTrust, ValueType};
use crate::value::Segment;
pub(crate) use crate::value::directives::{
    DELETE_FROM_LIST, PATCH_DIRECTIVE, RETAIN_KEYS, SET_ELEMENT_ORDER, directed_list, is_known_directive,
};

/// The value of `$patch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PatchDirective {
    Merge,
    Replace,
    Delete,
}

impl PatchDirective {
    fn parse(value: &Value) -> Option<Self> {
        match value.as_str()? {
            "merge" => Some(Self::Merge),
            "replace" => Some(Self::Replace),
            "delete" => Some(Self::Delete),
            _ => None,
        }
    }

    pub(super) fn of(patch: &Map<String, Value>, remarks: &mut Remarks) -> Self {
        let Some(written) = patch.get(PATCH_DIRECTIVE) else { return Self::Merge };
        Self::parse(written).unwrap_or_else(|| {
            let found = written.as_str().map_or_else(|| type_name(written).to_owned(), |text| format!("{text:?}"));
            remarks
                .error(Rule::InvalidDirective, "$patch must be replace, delete or merge")
                .at(PATCH_DIRECTIVE)
                .quoting(format!("found {found}"));
            Self::Merge
        })
    }

    /// The action of a list element that is only `$patch: ...`, and so speaks of its list.
    pub(super) fn of_bare(element: &Value) -> Option<Self> {
        Self::parse(element.as_object().filter(|only| only.len() == 1)?.get(PATCH_DIRECTIVE)?)
    }

    pub(super) fn of_list(patch: &[Value]) -> Option<Self> {
        patch.iter().find_map(Self::of_bare)
    }
}

/// A list of a patch, with the directives that speak of it.
#[derive(Clone, Copy)]
pub(super) struct ListPatch<'a> {
    /// The name of its field. It is empty for a list directly inside a list.
    pub(super) name: &'a str,
    /// With the bare `$patch` elements.
    pub(super) elements: &'a [Value],
    /// The value of its `$setElementOrder`.
    pub(super) wanted_order: Option<&'a [Value]>,
}

/// A patch list's elements without those that speak of the list, each with its position.
pub(super) fn elements(patch: &[Value]) -> impl Iterator<Item = (usize, &Value)> {
    patch.iter().enumerate().filter(|(_, element)| PatchDirective::of_bare(element).is_none())
}

pub(crate) fn deletes_itself(patch: &Value) -> bool {
    patch.get(PATCH_DIRECTIVE).and_then(PatchDirective::parse) == Some(PatchDirective::Delete)
}

/// `${TEAM}` is a key that another tool fills in.
pub(crate) fn looks_like_directive(key: &str) -> bool {
    key.starts_with('$') && (is_known_directive(key) || !has_placeholder(key))
}

/// Whether a patch's key is a directive, not a field. One that we do not know is refused.
pub(super) fn is_directive(key: &str, owner: Schema<'_>, remarks: &mut Remarks) -> bool {
    if !looks_like_directive(key) {
        return false;
    }
    if is_known_directive(key) {
        return true;
    }
    let stem = key.split('/').next().unwrap_or(key);
    let known = [PATCH_DIRECTIVE, RETAIN_KEYS, "$setElementOrder/LIST", "$deleteFromPrimitiveList/LIST"];
    let is_near =
        |name: &str| strsim::osa_distance(&stem.to_lowercase(), &name.trim_end_matches("/LIST").to_lowercase()) <= 1;
    // Free-form data has such keys of its own: `$schema`, `$ref`, `$path`.
    let is_data = match owner.field_names() {
        Some(mut fields) => fields.any(|field| field == key),
        None if owner.trust() == SchemaTrust::Builtin && owner.value_type() == ValueType::Map => false,
        None => key == "$path" || !known.into_iter().any(is_near),
    };
    if !is_data {
        let advice = nearest(stem, known)
            .map_or_else(|| format!("there are {}", known.join(", ")), |name| format!("did you mean {name}?"));
        remarks.error(Rule::InvalidDirective, format!("unknown directive {key}")).help(advice).at(key);
    }
    !is_data
}

/// The list that is a directive's value.
pub(super) fn argument<'a>(key: &str, value: &'a Value, remarks: &mut Remarks) -> Option<&'a [Value]> {
    if !value.is_array() {
        remarks.error(Rule::InvalidDirective, format!("{key} must be a list, but is {}", type_name(value))).at(key);
    }
    value.as_array().map(Vec::as_slice)
}

/// For a patch of another type, from which a directive would reach the output.
pub(crate) fn refuse_directives(patch: &Value, remarks: &mut Remarks) {
    match patch {
        Value::Object(fields) => {
            for (key, value) in fields {
                if is_known_directive(key) {
                    remarks
                        .error(Rule::InvalidDirective, format!("{key} works only in a strategic patch"))
                        .help("remove it, or change the type")
                        .at(key);
                }
                remarks.within_key(key, |remarks| refuse_directives(value, remarks));
            }
        }
        Value::Array(list) => {
            for (index, element) in list.iter().enumerate() {
                remarks.within(|| Segment::Index(index), |remarks| refuse_directives(element, remarks));
            }
        }
        _ => {}
    }
}
