//! One document of a patch, of any type, and how it applies to a value.

use serde_json::Value;

use super::identity::KeptIdentity;
use super::json::{JsonPatcher, MissingParents, Operation};
use super::{Options, PatchType, scalars, shadowed_data, strategic};
use crate::diagnostics::{Message, Remarks, Rule, type_name};
use crate::function::Loader;
use crate::krm;
use crate::krm::{Document, LOCAL_CONFIG, QuotedPlaceholders};
use crate::schema::Schema;
use crate::value::field_mask::FieldMask;
use crate::yaml::Dialect;

pub(crate) struct PatchDocument {
    pub(crate) written: Document,
    pub(super) quoted: QuotedPlaceholders,
    body: Body,
}

enum Body {
    Strategic(Value),
    Merge(Value),
    Json(Vec<Operation>),
}

/// What a patch is applied to.
pub(crate) struct Subject<'a> {
    pub(crate) value: &'a mut Value,
    pub(crate) schema: Schema<'a>,
    pub(crate) role: Role,
    /// The bytes that JSON Patches have copied within this resource so far.
    pub(crate) copied: &'a mut usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The patch's kind and name only say what it is for.
    Resource,
    /// The patch's kind and name are fields like any other.
    Data,
}

impl PatchDocument {
    pub(crate) fn parse(written: Document, stated: Option<PatchType>, loader: &mut Loader<'_>) -> Option<Self> {
        // kustomize reads a plain `yes` as true in a JSON Patch, and as a string in a strategic one.
        let dialect = if written.node().is_list() { Dialect::Kubectl } else { Dialect::Kustomize };
        Self::parse_in(dialect, written, stated, loader)
    }

    pub(crate) fn parse_in(
        dialect: Dialect,
        written: Document,
        stated: Option<PatchType>,
        loader: &mut Loader<'_>,
    ) -> Option<Self> {
        let value = loader.report.ok(written.unambiguous_value(dialect))?;
        let mut remarks = Remarks::default();
        let parsed = Self::of_value(written.clone(), value, stated, &mut remarks);
        loader.accept(&written, remarks).then_some(parsed?)
    }

    /// The patch that `written` is if it is read as `value`. A remark's path is a place in it.
    pub(super) fn of_value(
        written: Document,
        mut value: Value,
        stated: Option<PatchType>,
        remarks: &mut Remarks,
    ) -> Option<Self> {
        krm::strip_from_patch(&mut value, &written);
        if let Value::Array(operations) = &mut value {
            scalars::annotations_as_strings(operations, written.node());
        }

        let body = match (stated, &value) {
            (None | Some(PatchType::Json), Value::Array(operations)) => {
                Body::Json(Operation::parse_all(operations, remarks))
            }
            (None | Some(PatchType::Strategic), Value::Object(fields))
                if !(fields.contains_key("op") && fields.contains_key("path")) =>
            {
                Body::Strategic(value)
            }
            (Some(PatchType::Merge), Value::Object(_)) => {
                strategic::refuse_directives(&value, remarks);
                Body::Merge(value)
            }
            _ => {
                remarks.error(Rule::InvalidPatch, wrong_form(stated, &value));
                return None;
            }
        };
        let quoted = QuotedPlaceholders::of_patch(written.node());
        Some(Self { written, quoted, body })
    }

    pub(crate) fn patch_type(&self) -> PatchType {
        match self.body {
            Body::Strategic(_) => PatchType::Strategic,
            Body::Merge(_) => PatchType::Merge,
            Body::Json(_) => PatchType::Json,
        }
    }

    pub(crate) fn strategic(&self) -> Option<&Value> {
        if let Body::Strategic(patch) = &self.body { Some(patch) } else { None }
    }

    /// The body of a strategic or merge patch.
    pub(super) fn fields(&self) -> Option<&Value> {
        if let Body::Strategic(patch) | Body::Merge(patch) = &self.body { Some(patch) } else { None }
    }

    /// A strategic patch in this one's place, whose lists start with the elements that are written there.
    pub(crate) fn restated(&self, patch: Value) -> Self {
        Self { written: self.written.clone(), quoted: self.quoted.clone(), body: Body::Strategic(patch) }
    }

    pub(crate) fn deletes_resource(&self) -> bool {
        matches!(&self.body, Body::Strategic(patch) if strategic::deletes_itself(patch))
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(&self.body, Body::Json(operations) if operations.is_empty())
    }

    pub(super) fn field_mask_in(&self, value: &Value, schema: Schema<'_>) -> FieldMask {
        match &self.body {
            Body::Strategic(patch) | Body::Merge(patch) => strategic::field_mask_of(patch, value, schema),
            Body::Json(operations) => Operation::field_mask_of_all(operations),
        }
    }

    pub(crate) fn apply(&self, subject: Subject<'_>, options: Options, remarks: &mut Remarks) {
        let Subject { value, schema, role, copied } = subject;
        let mut patch = match &self.body {
            Body::Strategic(patch) | Body::Merge(patch) => patch.clone(),
            Body::Json(operations) => {
                let missing_parents =
                    if options.create_parents == Some(true) { MissingParents::Create } else { MissingParents::Refuse };
                let missing_path = options.missing_path.unwrap_or_default();
                let mut patcher = JsonPatcher { document: value, schema, missing_parents, missing_path, copied };
                patcher.apply_without_loss(operations, options.merge(), remarks);
                let is_set = |key: &str| operations.iter().any(|operation| operation.sets("data", key));
                return shadowed_data::refuse(value, is_set, remarks);
            }
        };
        scalars::type_by_field(&mut patch, self.written.node(), value, schema);
        let kept = (role == Role::Resource).then(|| KeptIdentity::take(&mut patch, value, options));
        if role == Role::Resource && self.patch_type() == PatchType::Strategic {
            refuse_indented_delete(&patch, remarks);
        }
        refuse_local_config(&patch, value, remarks);
        strategic::refuse_slips(&patch, self.written.node(), value, schema, remarks);
        if self.patch_type() == PatchType::Merge {
            strategic::advise_on_merge_patch(value, &patch, schema, remarks);
            json_patch::merge(value, &patch);
        } else {
            options.merge().apply(value, &patch, schema, remarks);
        }
        if let Some(kept) = kept {
            kept.restore(value);
        }
        shadowed_data::refuse(value, |key| patch["data"].get(key).is_some(), remarks);
    }
}

/// A resource cannot lose its `metadata`, so a delete that stands there is indented too far.
fn refuse_indented_delete(patch: &Value, remarks: &mut Remarks) {
    if strategic::deletes_itself(&patch["metadata"]) {
        remarks
            .wrong_result(Rule::NoEffect, "`$patch: delete` under metadata does not delete the resource")
            .help("to delete the resource, indent it like `metadata`")
            .help("to remove its labels or annotations, write `labels: null` or `annotations: null`")
            .at("metadata");
    }
}

/// A patch may mark its target as local config on purpose. One that also changes it more likely speaks of its own file.
fn refuse_local_config(patch: &Value, target: &Value, remarks: &mut Remarks) {
    let is_marked = |resource: &Value| resource["metadata"]["annotations"][LOCAL_CONFIG] == "true";
    if is_marked(patch) && !is_marked(target) && patch.as_object().is_some_and(|fields| fields.len() > 1) {
        remarks
            .wrong_result(Rule::LocalConfig, "this would keep the patched resource out of the cluster")
            .help("if it is about the patch file, remove it")
            .help("if it is about the resource, give it a patch of its own")
            .at("metadata")
            .at("annotations")
            .at(LOCAL_CONFIG);
    }
}

fn wrong_form(stated: Option<PatchType>, patch: &Value) -> Message {
    let found = type_name(patch);
    match (stated, patch) {
        (Some(PatchType::Strategic | PatchType::Merge), Value::Array(_)) => {
            Message::new("the patch is a list of operations, but its type is not json", "change the type")
        }
        (_, Value::Object(fields)) if fields.contains_key("op") => {
            Message::new("the patch is a single operation, but a JSON Patch is a list of them", "put `- ` before op")
        }
        (Some(PatchType::Json), _) => {
            Message::new(format!("the patch is {found}, but a JSON Patch is a list of operations"), "change the type")
        }
        _ => Message::new(
            format!("the patch is {found}, not a map of fields or a list of operations"),
            "a file's name goes in path",
        ),
    }
}
