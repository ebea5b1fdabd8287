//! JSON objects in a row without `---`, as `kubectl -o json` and jq print them. That is no YAML, but kubectl reads it.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::yaml::text::BOM;

/// The bytes of each object, with the white space before it, if the text is several objects and nothing else.
pub(in crate::yaml) fn objects(text: &str) -> Option<Vec<Range<usize>>> {
    let first = text.len() - text.trim_start_matches(BOM).len();
    let mut values = serde_json::Deserializer::from_str(text.get(first..)?).into_iter::<IgnoredAny>();
    let (mut objects, mut start) = (Vec::new(), first);
    while let Some(value) = values.next() {
        let end = first + values.byte_offset();
        if value.is_err() || !text.get(start..end)?.trim_start().starts_with('{') {
            return None;
        }
        objects.push(start..end);
        start = end;
    }
    (objects.len() > 1).then_some(objects)
}
