//! Claims, PersistentVolumes, storage classes and their drivers.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("PersistentVolume PersistentVolumeClaim", &[required("spec", Any)]),
    // A StatefulSet's claim template gives its name to a volume.
    ("PersistentVolumeClaim", &[required("metadata.name", DNS_LABEL).when(|claim| claim.parent().is_some())]),
    ("PersistentVolumeClaimSpec PersistentVolumeSpec", &[
        required("accessModes", Listed),
        forbidden("accessModes", "has ReadWriteOncePod beside another mode", "keep one").when(shares_a_single_pods_volume),
        optional("volumeMode", Listed).even_if_empty(),
        optional("storageClassName", DNS_NAME),
        optional("volumeAttributesClassName", DNS_NAME),
    ]),
    ("PersistentVolumeClaimSpec", &[
        required("resources.requests.storage", PositiveAmount),
        required("dataSourceRef.name", Any).when(|claim| claim["dataSourceRef"].is_object()),
        required("dataSourceRef.kind", Any).when(|claim| claim["dataSourceRef"].is_object()),
        optional("dataSourceRef.apiGroup", DNS_NAME),
        required("dataSourceRef.apiGroup", Any).when(|claim| is_of_other_group(&claim.field("dataSourceRef"))),
        // The server drops a dataSource of any other kind.
        required("dataSource.name", Any).when(|claim| is_claim_or_snapshot(&claim.field("dataSource"))),
    ]),
    ("PersistentVolumeSpec", &[
        required("capacity.storage", PositiveAmount).when(|spec| spec.is_held_by("PersistentVolume")),
        optional("capacity", Map(&Choice(&["storage"]), &Any)),
        optional("persistentVolumeReclaimPolicy", Listed),
        required("nodeAffinity", Any).when(|spec| spec["local"].is_object()),
        inspect("", check_has_source),
    ]),
    ("VolumeNodeAffinity", &[required("required", Any)]),

    ("StorageClass", &[
        required("provisioner", ANY_CASE_KEY),
        optional("reclaimPolicy", Choice(&["Delete", "Retain"])),
        optional("volumeBindingMode", Listed).even_if_empty(),
    ]),
    ("TopologySelectorLabelRequirement", &[required("key", LABEL_KEY), required("values", Any), unique("values", &[])]),
    ("TopologySelectorTerm", &[unique("matchLabelExpressions", &["key"])]),
    ("VolumeAttributesClass", &[required("driverName", ANY_CASE_KEY), required("parameters", Any)]),
    ("CSIDriverSpec", &[
        optional("fsGroupPolicy", Choice(&["File", "None", "ReadWriteOnceWithFSType"])),
        optional("volumeLifecycleModes", Choice(&["Ephemeral", "Persistent"])),
    ]),
];

fn shares_a_single_pods_volume(spec: &Cursor<'_>) -> bool {
    let has = |mode: &str| spec["accessModes"].as_array().is_some_and(|modes| modes.iter().any(|it| it == mode));
    has("ReadWriteOncePod") && ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany"].into_iter().any(has)
}

fn is_of_other_group(source: &Cursor<'_>) -> bool {
    source.known("kind").is_some_and(|kind| kind != "PersistentVolumeClaim")
}

fn is_claim_or_snapshot(source: &Cursor<'_>) -> bool {
    (source["kind"] == "PersistentVolumeClaim" && source.has("apiGroup", &[""]))
        || (source["kind"] == "VolumeSnapshot" && source["apiGroup"] == "snapshot.storage.k8s.io")
}

fn check_has_source(spec: &Cursor<'_>, violations: &mut Violations<'_>) {
    let mut sources = crate::schema::one_of_groups("PersistentVolumeSpec").flat_map(|group| group.members);
    if sources.all(|source| spec[*source].is_null()) {
        let advice = "set one, such as csi, nfs, local or hostPath";
        violations.add(Rule::Required, spec, "a source of the volume is required".to_owned(), advice);
    }
}
