//! Pairs each generated object with its edited counterpart.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::mode::ExportMode;
use crate::diagnostics::{Finding, Help, Remarks, Report, Rule, Severity};
use crate::flags::FlagIntent;
use crate::function::EditLog;
use crate::krm::{Identity, Resource, ResourceId, Resources};
use crate::kubeadm::patches::{KUBELET_CONFIG_MAP_KEY, PatchTarget};
use crate::value::FieldPath;
use crate::yaml;
use crate::yaml::Dialect;

/// How the path of the kubelet's folder of static Pods ends.
pub(crate) const KUBELET_MANIFESTS: &str = "kubernetes/manifests";

/// Where the edited objects come from, which says what it means for one to be missing.
#[derive(Clone, Copy)]
pub(crate) enum EditSource<'a> {
    /// Configs that ran on all the generated objects, and left this log.
    Config(&'a EditLog),
    /// Files that may hold only the objects that someone changed.
    Files,
}

impl EditSource<'_> {
    pub(super) fn intent(self, pair: &TargetPair<'_>) -> FlagIntent {
        match self {
            Self::Config(log) => log.flag_intent(pair.generated.id),
            Self::Files => intent_of_hand_edit(&pair.generated.value, pair.wanted(), pair.target),
        }
    }
}

/// Guesses what a hand edit meant. Its flags were removed one by one, unless most of them are gone.
pub(super) fn intent_of_hand_edit(generated: &Value, edited: &Value, target: PatchTarget) -> FlagIntent {
    let [before, after] = [generated, edited].map(|it| target.flag_names(it).into_iter().collect::<HashSet<_>>());
    let removes_by_position = before.difference(&after).count() * 2 <= before.len();
    FlagIntent { extended: before, removes_by_position, ..FlagIntent::default() }
}

/// A resource among the generated or the edited files.
pub(super) struct InputObject<'a> {
    id: ResourceId,
    resource: &'a Resource,
    /// The target itself, also where the resource is a ConfigMap that holds it.
    pub(super) value: Value,
    /// The other keys of `data`, if a ConfigMap holds the target.
    holder: Option<Value>,
}

impl InputObject<'_> {
    fn finding(&self, severity: Severity, rule: Rule, message: &str) -> Finding {
        Finding::new(severity, rule, message).at(self.resource.document().location()).about(self.resource)
    }

    fn error(&self, rule: Rule, message: &str) -> Finding {
        self.finding(Severity::Error, rule, message)
    }

    fn warning(&self, message: &str) -> Finding {
        self.finding(Severity::Warning, Rule::NotExportable, message)
    }

    fn left_out(&self, message: &str) -> Finding {
        let refusal = self.finding(Severity::WrongResult, Rule::NotExportable, message);
        refusal
            .help("put it in place apart from the export")
            .help(Help::skip("to export the rest", Rule::NotExportable))
    }

    /// Whether it was read from the folder of static Pods that the kubelet watches.
    fn is_on_the_node(&self) -> bool {
        let file = Path::new(self.resource.document().input().name());
        file.parent().is_some_and(|folder| folder.ends_with(KUBELET_MANIFESTS))
    }

    fn deletion_error(&self) -> Finding {
        self.error(Rule::NotExportable, "the config deletes or renames it, which a kubeadm patch must not")
            .help("keep it as it is named")
    }

    pub(super) fn report_remarks(&self, remarks: Remarks, report: &mut Report) {
        report.extend(remarks.0.into_iter().map(|remark| self.resource.document().locate_about(remark, self.resource)));
    }
}

/// One target before and after the edits.
pub(super) struct TargetPair<'a> {
    pub(super) target: PatchTarget,
    pub(super) generated: InputObject<'a>,
    /// None if the edited files leave this target out.
    pub(super) edited: Option<InputObject<'a>>,
}

impl TargetPair<'_> {
    /// The object that kubeadm should end with.
    pub(super) fn wanted(&self) -> &Value {
        &self.edited.as_ref().unwrap_or(&self.generated).value
    }
}

/// All the generated objects, or all the edited ones.
#[derive(Default)]
struct InputObjects<'a> {
    targets: BTreeMap<PatchTarget, InputObject<'a>>,
    others: Vec<InputObject<'a>>,
}

impl<'a> InputObjects<'a> {
    fn of(resources: &'a Resources, report: &mut Report) -> Self {
        let mut side = Self::default();
        for (id, resource) in resources.iter() {
            let Some(value) = report.ok(resource.value()) else { continue };
            let object = InputObject { id, resource, value: value.into_owned(), holder: None };
            let Some(target) = PatchTarget::of(&object.value) else {
                side.others.push(object);
                continue;
            };
            let Some(object) = report.ok(unwrapped(object)) else { continue };
            // This refuses a repeated key, of which only the last value would be exported.
            report.ok(resource.document().unambiguous_value(Dialect::Kubectl));
            if let Some(first) = side.targets.get(&target) {
                let first = first.resource.document().location();
                let error = object.error(Rule::InvalidInput, &format!("{first} is the target {target} too"));
                report.add(error.help("keep one, and export each node by itself"));
            }
            side.targets.entry(target).or_insert(object);
        }
        side
    }
}

/// For the ConfigMap `kubelet-config`, returns the KubeletConfiguration in it. Any other object stays as it is.
fn unwrapped(mut object: InputObject<'_>) -> Result<InputObject<'_>, Finding> {
    let place = FieldPath::of_keys(&["data", KUBELET_CONFIG_MAP_KEY]);
    let text = object.resource.document().get("data").and_then(|data| data.get(KUBELET_CONFIG_MAP_KEY));
    let Some(text) = text.filter(|_| object.value["kind"] == "ConfigMap") else { return Ok(object) };
    let documents: Vec<_> = text.parse_inline(&place.to_string())?.documents().collect();
    let [document] = documents.as_slice() else {
        return Err(object
            .error(Rule::InvalidInput, "the text is not one KubeletConfiguration")
            .help("fetch it afresh")
            .field(place));
    };
    place.find_mut(&mut object.value).map(Value::take);
    let data = std::mem::replace(&mut object.value, document.unambiguous_value(Dialect::Kubectl)?)["data"].take();
    Ok(InputObject { holder: Some(data), ..object })
}

/// Replaces each target among the resources, also one that a ConfigMap holds.
pub(super) fn edit_targets(
    resources: &mut Resources,
    report: &mut Report,
    edit: impl Fn(PatchTarget, &Value) -> Result<Value, Finding>,
) {
    let targets = InputObjects::of(resources, report).targets.into_iter();
    let edits: Vec<_> = targets.map(|(target, it)| (it.id, it.holder.is_some(), edit(target, &it.value))).collect();
    for (id, is_held, edited) in edits {
        let Some(edited) = report.ok(edited) else { continue };
        let outcome = if is_held {
            let text = yaml::to_text(&edited).map_err(|error| Finding::error(error.rule, error.message));
            text.and_then(|text| resources.edit(id, |holder| holder["data"][KUBELET_CONFIG_MAP_KEY] = text.into()))
        } else {
            resources.edit(id, |object| *object = edited)
        };
        report.ok(outcome);
    }
}

pub(super) fn pair<'a>(
    generated: &'a Resources,
    edited: &'a Resources,
    source: EditSource<'_>,
    mode: ExportMode,
    report: &mut Report,
) -> Vec<TargetPair<'a>> {
    let (generated, mut edited) = (InputObjects::of(generated, report), InputObjects::of(edited, report));
    if generated.targets.is_empty() {
        report.add(
            Finding::error(Rule::InvalidInput, "the manifests hold nothing that kubeadm patches")
                .help("give its static Pods, the KubeletConfiguration, or the CoreDNS Deployment"),
        );
    }
    if edited.targets.is_empty() && matches!(source, EditSource::Files) {
        report.add(
            Finding::error(Rule::InvalidInput, "the edited files hold nothing that kubeadm patches")
                .help("give edited copies of the manifests"),
        );
    }
    check_other_objects(&generated.others, &edited.others, source, report);

    let mut pairs = Vec::new();
    for (target, generated) in generated.targets {
        let edited = edited.targets.remove(&target);
        match (&edited, source) {
            (None, EditSource::Config(_)) => report.add(generated.deletion_error()),
            (None, EditSource::Files) if mode == ExportMode::Keep => {}
            (None, EditSource::Files) => {
                let message = "it is not among the edited files, so it counts as unedited and keeps no exported patch";
                report.add(generated.warning(message).help("add it there"));
            }
            (Some(edited), _) if generated.holder.as_ref().zip(edited.holder.as_ref()).is_some_and(|(a, b)| a != b) => {
                let error = edited.error(Rule::NotExportable, "kubeadm patches only data.kubelet here");
                report.add(error.help("keep the rest"));
            }
            (Some(_), _) => {}
        }
        pairs.push(TargetPair { target, generated, edited });
    }
    for object in edited.targets.values() {
        let error = object.error(Rule::InvalidInput, "the generated files have nothing to compare it with");
        report.add(error.help("add kubeadm's own to the manifests").help("or leave this one out"));
    }
    pairs
}

/// Reports the changes to objects that are not targets, as no patch can carry those.
fn check_other_objects(
    generated: &[InputObject<'_>],
    edited: &[InputObject<'_>],
    source: EditSource<'_>,
    report: &mut Report,
) {
    let mut unpaired: HashMap<&Identity, Vec<&InputObject<'_>>> = HashMap::new();
    for object in generated.iter().rev() {
        unpaired.entry(object.resource.identity()).or_default().push(object);
    }
    for object in edited {
        report.add(match unpaired.get_mut(object.resource.identity()).and_then(Vec::pop) {
            Some(before) if before.value == object.value => continue,
            Some(_) => object.left_out("it has changed, but kubeadm does not patch it"),
            // A Pod such as kube-vip is on the node already, and an upgrade leaves it alone.
            None if object.is_on_the_node() => object.warning("kubeadm does not patch it, so it is left out"),
            None => object.left_out("kubeadm does not patch it, so it would be left out"),
        });
    }
    if matches!(source, EditSource::Config(_)) {
        let is_gone =
            |object: &&InputObject<'_>| unpaired.get(object.resource.identity()).is_some_and(|it| !it.is_empty());
        report.extend(generated.iter().filter(is_gone).map(InputObject::deletion_error));
    }
}
