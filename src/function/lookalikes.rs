//! Resources that an entry may have taken for the one that it is for.

use serde_json::Value;

use super::{DoubtKind, Run};
use crate::diagnostics::{Finding, Help, Rule, Severity};
use crate::krm::{Document, Identity, NearResource, Resource, ResourceId, Wanted};

impl Run<'_> {
    /// A delete that matches nothing may be on its second run, but not while something so much like its resource stays.
    pub(super) fn doubt_missed_delete(&mut self, wanted: Wanted<'_>, by: &Document) {
        for near in self.resources.near_misses(wanted) {
            let rule = if near.misspelt_part().is_some() { Rule::NearMiss } else { Rule::NoMatch };
            if !self.is_waived(near.id, rule) {
                let finding = self.missed_delete(wanted, &near, rule);
                self.doubt(near.id, by, DoubtKind::MissedDelete(finding));
            }
        }
    }

    fn missed_delete(&self, wanted: Wanted<'_>, near: &NearResource, rule: Rule) -> Finding {
        let finding = Finding::new(Severity::WrongResult, rule, format!("{wanted} deletes nothing"));
        near.described(self.resources, finding).help(Help::skip("if that one is to stay", rule))
    }

    /// kpt and `run` read every file in a folder, so a patch file that no config names passes for a resource.
    pub(super) fn stray_patch_file(&self, named: &Identity, found: &[ResourceId]) -> Option<Finding> {
        let namesakes =
            if named.namespace.is_empty() { self.resources.in_any_namespace(named) } else { found.to_vec() };
        let others = || namesakes.iter().map(|&id| &self.resources[id]);
        let mut taken = found.iter().map(|&id| &self.resources[id]).filter(|it| !it.skips(Rule::AmbiguousTarget));
        let (stray, real) = taken.find_map(|taken| {
            Some((taken, others().find(|other| file_of(other) != file_of(taken) && looks_like_patch(taken, other))?))
        })?;
        let message = format!("the patch would land in {}, which looks like another patch", file_of(stray));
        let remedy = if stray.package_path().is_some() { "list it in .krmignore" } else { "leave it out of the input" };
        let finding = Finding::new(Severity::WrongResult, Rule::AmbiguousTarget, message)
            .note(format!("{} is in {}", real.identity(), file_of(real)))
            .help(format!("if {} is a patch, {remedy}", file_of(stray)))
            .help(Help::skip("if it is a resource", Rule::AmbiguousTarget));
        Some(finding.about(stray))
    }
}

fn file_of(resource: &Resource) -> &str {
    resource.package_path().unwrap_or(resource.document().input().name())
}

/// Whether `resource` is more likely a patch for `other` than a resource of the same name.
fn looks_like_patch(resource: &Resource, other: &Resource) -> bool {
    let is_marked =
        |it: &Resource| it.is_local_config() || file_of(it).rsplit('/').take(2).any(|name| name.contains("patch"));
    if is_marked(resource) != is_marked(other) {
        return is_marked(resource);
    }
    let (Ok(own), Ok(others)) = (resource.original_value(), other.original_value()) else { return false };
    let lacks_selector = own["spec"]["selector"].is_null() && !others["spec"]["selector"].is_null();
    lacks_selector || scalar_count(&own["spec"]) * 2 < scalar_count(&others["spec"])
}

fn scalar_count(value: &Value) -> usize {
    match value {
        Value::Object(map) => map.values().map(scalar_count).sum(),
        Value::Array(list) => list.iter().map(scalar_count).sum(),
        Value::Null => 0,
        _ => 1,
    }
}
