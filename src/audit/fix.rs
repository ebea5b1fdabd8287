//! Edits to a strategic patch that make stock kustomize give what its author meant.

use serde_json::{Value, json};

use super::values;
use super::values::{are_alike, at, elements, keys, parent_of};
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{KindSchema, ListRule, Schema};
use crate::value::{FieldPath, Segment};

/// An edit can be applied twice without harm, so the edits that several builds ask for can be combined.
#[derive(Clone)]
pub(super) enum PatchEdit {
    /// Adds a field or an element, unless the patch has it.
    Ensure(FieldPath, Value),
    RemoveField(FieldPath),
    /// Removes the list's elements that equal this one.
    RemoveElement(FieldPath, Value),
}

impl PatchEdit {
    pub(super) fn apply(&self, patch: &mut Value) {
        match self {
            Self::Ensure(path, _) if path.find(patch).is_some() => {}
            Self::Ensure(path, value) => values::put(patch, path, value.clone()),
            Self::RemoveField(path) => values::remove(patch, path),
            Self::RemoveElement(list, element) => {
                if let Some(Value::Array(list)) = list.find_mut(patch) {
                    list.retain(|listed| listed != element);
                }
            }
        }
    }
}

/// The edits that fix one fault. This one adds the last line:
///
/// ```yaml
/// - name: data
///   persistentVolumeClaim: {claimName: data}
///   emptyDir: null
/// ```
#[derive(Clone)]
pub(super) struct Fix {
    pub(super) edits: Vec<PatchEdit>,
    /// The fields of the resource that the fix is meant to change. All others must stay as they are.
    pub(super) changed_fields: Vec<FieldPath>,
}

impl Fix {
    /// Sets to null each field at or below `scope` that kustomize keeps and our engine drops.
    pub(super) fn by_nulls(scope: &FieldPath, after: &Value, meant: &Value) -> Option<Self> {
        let mut changed_fields = Vec::new();
        collect_dropped(scope, after, meant, &mut changed_fields);
        let mut edits = Vec::new();
        for path in &changed_fields {
            edits.extend(ensure_path(&parent_of(path), after)?);
            edits.push(PatchEdit::Ensure(path.clone(), Value::Null));
        }
        Some(Self { edits, changed_fields })
    }

    /// Fixes a patch that means to replace a whole element or resource: removes the directive, and clears each field that
    /// only the base has.
    pub(super) fn by_restating(
        remove_directive: PatchEdit,
        path: &FieldPath,
        base: &Value,
        patch: &Value,
        schema: Schema<'_>,
    ) -> Self {
        let mut edits = vec![remove_directive];
        clear_base_only(path, base, patch, schema, &mut edits);
        let fields = values::keys_of([base, patch]).map(|key| FieldPath::of_keys(&[key]));
        Self { edits, changed_fields: if path.is_empty() { fields.collect() } else { vec![path.clone()] } }
    }

    /// The nulls that the fix adds, as text for a help: "`emptyDir: null`".
    pub(super) fn nulls(&self) -> Option<String> {
        let null = |edit: &PatchEdit| match edit {
            PatchEdit::Ensure(path, Value::Null) => {
                Some(format!("`{}: null`", FieldPath(vec![path.0.last()?.clone()])))
            }
            _ => None,
        };
        let nulls: Vec<_> = self.edits.iter().filter_map(null).collect();
        (!nulls.is_empty()).then(|| nulls.join(", "))
    }
}

/// Collects the fields at or below `path` that are in `after` and not in `meant`.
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

/// The edits that give the patch each map and element along a path. `None` if the path enters a list without a merge
/// key, which a patch can only replace.
fn ensure_path(path: &FieldPath, resource: &Value) -> Option<Vec<PatchEdit>> {
    let kind = KindSchema::of(resource);
    let (mut schema, mut here, mut edits) = (kind.root(), FieldPath::default(), Vec::new());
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
        edits.push(PatchEdit::Ensure(here.clone(), stub));
    }
    Some(edits)
}

fn only_keys(element: &Value, names: &[&str]) -> Value {
    names.iter().filter_map(|name| Some((*name, element.get(name)?.clone()))).collect()
}

/// Adds a null for each field, and a delete for each keyed element, that the base has and the patch lacks.
fn clear_base_only(path: &FieldPath, base: &Value, patch: &Value, schema: Schema<'_>, edits: &mut Vec<PatchEdit>) {
    if let (Some(base), true) = (base.as_object(), patch.is_object()) {
        for (key, old) in base.iter().filter(|(key, _)| !(path.is_empty() && *key == "metadata")) {
            let field = path.join(Segment::key(key));
            match patch.get(key) {
                Some(new) => clear_base_only(&field, old, new, schema.recognising(base).field(key), edits),
                None => edits.push(PatchEdit::Ensure(field, Value::Null)),
            }
        }
    } else if let (ListRule::Keyed(keys), Some(listed)) = (schema.list_rule(), patch.as_array()) {
        let key = keys.names[0];
        for (index, old) in elements(base).iter().enumerate() {
            let element = path.join(Segment::element(old, &[key], index));
            match listed.iter().find(|new| are_alike(&new[key], &old[key])) {
                Some(new) => clear_base_only(&element, old, new, schema.element(), edits),
                None => {
                    let mut deletion = only_keys(old, &keys.names);
                    deletion[PATCH_DIRECTIVE] = "delete".into();
                    edits.push(PatchEdit::Ensure(element, deletion));
                }
            }
        }
    }
}
