//! Changes to a patch that make stock kustomize give what was meant.

use serde_json::{Value, json};

use super::values;
use super::values::{are_alike, at, elements, keys, parent_of};
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{KindSchema, ListRule, Schema};
use crate::value::{FieldPath, Segment};

/// Doing one twice is as doing it once, so that those which several builds ask for can be put together.
#[derive(Clone)]
pub(super) enum Repair {
    /// Adds a field or an element, unless the patch has it.
    Ensure(FieldPath, Value),
    DropField(FieldPath),
    /// Takes the elements that equal this one out of a list.
    DropElement(FieldPath, Value),
}

impl Repair {
    pub(super) fn apply(&self, patch: &mut Value) {
        match self {
            Self::Ensure(path, _) if path.find(patch).is_some() => {}
            Self::Ensure(path, value) => values::put(patch, path, value.clone()),
            Self::DropField(path) => values::remove(patch, path),
            Self::DropElement(list, element) => {
                if let Some(Value::Array(list)) = list.find_mut(patch) {
                    list.retain(|listed| listed != element);
                }
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Mend {
    pub(super) repairs: Vec<Repair>,
    /// The fields of the resource that it is meant to change.
    pub(super) mended: Vec<FieldPath>,
}

impl Mend {
    /// Sets to null each field at or below `scope` that kustomize keeps and our engine drops.
    pub(super) fn by_nulls(scope: &FieldPath, after: &Value, meant: &Value) -> Option<Self> {
        let mut mended = Vec::new();
        collect_dropped(scope, after, meant, &mut mended);
        let mut repairs = Vec::new();
        for path in &mended {
            repairs.extend(way_to(&parent_of(path), after)?);
            repairs.push(Repair::Ensure(path.clone(), Value::Null));
        }
        Some(Self { repairs, mended })
    }

    /// For an element or a resource that the patch means to state in full: `first` takes the directive out, and what only
    /// the base has is cleared.
    pub(super) fn by_restating(
        first: Repair,
        path: &FieldPath,
        base: &Value,
        patch: &Value,
        schema: Schema<'_>,
    ) -> Self {
        let mut repairs = vec![first];
        clear(path, base, patch, schema, &mut repairs);
        let fields = values::keys_of([base, patch]).map(|key| FieldPath::of_keys(&[key]));
        Self { repairs, mended: if path.is_empty() { fields.collect() } else { vec![path.clone()] } }
    }

    /// Its nulls, as a patch would have them.
    pub(super) fn nulls(&self) -> Option<String> {
        let null = |repair: &Repair| match repair {
            Repair::Ensure(path, Value::Null) => Some(format!("`{}: null`", FieldPath(vec![path.0.last()?.clone()]))),
            _ => None,
        };
        let nulls: Vec<_> = self.repairs.iter().filter_map(null).collect();
        (!nulls.is_empty()).then(|| nulls.join(", "))
    }
}

fn collect_dropped(path: &FieldPath, after: &Value, meant: &Value, dropped: &mut Vec<FieldPath>) {
    let kept = at(after, path);
    if path.find(meant).is_some() {
        for key in keys(kept).filter(|key| !key.starts_with('$')) {
            collect_dropped(&path.join(Segment::key(key)), after, meant, dropped);
        }
    } else if !kept.is_null() && matches!(path.0.last(), Some(Segment::Key(_))) {
        dropped.push(path.clone());
    }
}

/// Gives the patch each map and element on a path. Nothing if one is in a list that a patch can only replace.
fn way_to(path: &FieldPath, resource: &Value) -> Option<Vec<Repair>> {
    let kind = KindSchema::of(resource);
    let (mut schema, mut here, mut repairs) = (kind.root(), FieldPath::default(), Vec::new());
    for segment in &path.0 {
        schema = at(resource, &here).as_object().map_or(schema, |map| schema.recognising(map));
        here = here.join(segment.clone());
        let value = at(resource, &here);
        let stub = match (segment, schema.list_rule()) {
            (Segment::Key(key), _) => {
                schema = schema.field(key);
                if value.is_array() { json!([]) } else { json!({}) }
            }
            (Segment::Element { .. }, ListRule::Keyed(keys)) => {
                schema = schema.element();
                only_keys(value, &keys.names)
            }
            _ => return None,
        };
        repairs.push(Repair::Ensure(here.clone(), stub));
    }
    Some(repairs)
}

fn only_keys(element: &Value, names: &[&str]) -> Value {
    names.iter().filter_map(|name| Some((*name, element.get(name)?.clone()))).collect()
}

fn clear(path: &FieldPath, base: &Value, patch: &Value, schema: Schema<'_>, repairs: &mut Vec<Repair>) {
    if let (Some(base), true) = (base.as_object(), patch.is_object()) {
        for (key, old) in base.iter().filter(|(key, _)| !(path.is_empty() && *key == "metadata")) {
            let field = path.join(Segment::key(key));
            match patch.get(key) {
                Some(new) => clear(&field, old, new, schema.recognising(base).field(key), repairs),
                None => repairs.push(Repair::Ensure(field, Value::Null)),
            }
        }
    } else if let (ListRule::Keyed(keys), Some(listed)) = (schema.list_rule(), patch.as_array()) {
        let key = keys.names[0];
        for (index, old) in elements(base).iter().enumerate() {
            let element = path.join(Segment::element(old, &[key], index));
            match listed.iter().find(|new| are_alike(&new[key], &old[key])) {
                Some(new) => clear(&element, old, new, schema.element(), repairs),
                None => {
                    let mut deletion = only_keys(old, &keys.names);
                    deletion[PATCH_DIRECTIVE] = "delete".into();
                    repairs.push(Repair::Ensure(element, deletion));
                }
            }
        }
    }
}
