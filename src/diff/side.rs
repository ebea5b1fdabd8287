//! One of a deployment's two builds.

use std::cell::OnceCell;

use serde_json::Value;

use crate::blame::{Blame, BlamedResource, Field, is_leaf};
use crate::diagnostics::Finding;
use crate::krm::Identity;
use crate::krm::secrets::{self, WITHHELD};
use crate::kustomize::{Deployment, Kustomization, Session, field};

/// The keys of a kustomization through which a value can get from one resource into another.
const COPYING_KEYS: [&str; 3] = ["replacements", "vars", "transformers"];

pub(super) struct BuiltSide<'a> {
    pub(super) session: Session<'a>,
    deployment: &'a Deployment,
    pub(super) output: String,
    may_copy_secrets: bool,
    /// It costs another build, so it is made only when it is needed.
    blame: OnceCell<Result<Blame, Finding>>,
}

impl<'a> BuiltSide<'a> {
    /// The inner error says that the build fails, and the outer that kustomize cannot be run.
    pub(super) fn of(deployment: &'a Deployment, session: Session<'a>) -> Result<Result<Self, Finding>, Finding> {
        let build = session.build(deployment)?;
        if let Some(failure) = session.not_built(deployment, &build) {
            return Ok(Err(failure));
        }
        let copies = |layer: &Kustomization| COPYING_KEYS.iter().any(|key| field(&layer.root, key).is_some());
        let may_copy_secrets = deployment.graph(session.disk).all().any(copies);
        let output = build.output.unwrap_or_default();
        Ok(Ok(Self { session, deployment, output, may_copy_secrets, blame: OnceCell::new() }))
    }

    fn blame(&self) -> Option<&Blame> {
        self.blame.get_or_init(|| Blame::of_output(&self.session, self.deployment, &self.output)).as_ref().ok()
    }

    pub(super) fn blamed(&self, identity: &Identity) -> Option<&BlamedResource> {
        self.blame()?.resource(identity)
    }

    /// The one resource that this build deletes and that would have had this identity. It may have been deleted before a
    /// later layer could give it a prefix, a suffix or a namespace.
    pub(super) fn deleted(&self, identity: &Identity) -> Option<&BlamedResource> {
        let may_be_it = |it: &&BlamedResource| {
            it.is_deleted() && it.identity.kind == identity.kind && identity.name.contains(&it.identity.name)
        };
        let candidates: Vec<_> = self.blame()?.resources.iter().filter(may_be_it).collect();
        let is_namesake = |it: &&BlamedResource| it.identity.name == identity.name;
        let namesakes: Vec<_> = candidates.iter().copied().filter(is_namesake).collect();
        let exact = namesakes.iter().find(|it| it.identity == *identity);
        let only = [&namesakes, &candidates].into_iter().find(|found| found.len() == 1).and_then(|found| found.first());
        exact.or(only).copied()
    }

    pub(super) fn blame_failure(&self) -> Option<&Finding> {
        self.blame.get()?.as_ref().err()
    }

    /// A resource in the same shape, as it may be shown.
    pub(super) fn shown(&self, resource: &Value) -> Value {
        let mut shown = resource.clone();
        secrets::withhold_in(&mut shown);
        if self.may_copy_secrets {
            match self.blamed(&Identity::of_value(resource)) {
                Some(blamed) => withhold_copies(&mut shown, &blamed.root()),
                None => withhold_texts(&mut shown),
            }
        }
        shown
    }
}

fn withhold_copies(value: &mut Value, field: &Field<'_>) {
    if is_leaf(value) {
        if field.is_withheld() {
            *value = WITHHELD.into();
        }
        return;
    }
    for (index, child) in field.children().iter().enumerate() {
        let part = if value.is_array() { value.get_mut(index) } else { value.get_mut(child.path.last_key()) };
        part.into_iter().for_each(|part| withhold_copies(part, child));
    }
}

/// Without `blame`, any text may be a copy.
fn withhold_texts(value: &mut Value) {
    match value {
        Value::Object(map) => map.values_mut().for_each(withhold_texts),
        Value::Array(list) => list.iter_mut().for_each(withhold_texts),
        Value::String(_) => *value = WITHHELD.into(),
        _ => {}
    }
}
