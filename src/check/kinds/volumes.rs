//! A Pod's volumes, and the sources that they share with PersistentVolumes.

use std::collections::HashSet;

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("Volume", &[required("name", DNS_LABEL)]),
    ("EmptyDirVolumeSource", &[optional("sizeLimit", Amount)]),
    ("HostPathVolumeSource", &[required("path", DIRECT_PATH), optional("type", Listed)]),
    ("PersistentVolumeClaimVolumeSource", &[required("claimName", Any)]),
    ("EphemeralVolumeSource", &[required("volumeClaimTemplate", Any)]),
    ("PersistentVolumeClaimTemplate", &[
        required("spec", Any),
        forbidden("metadata.name", "is made from the names of the Pod and the volume", "remove it"),
        forbidden("metadata.namespace", "is that of the Pod", "remove it"),
    ]),

    ("SecretVolumeSource", &[required("secretName", Any)]),
    ("ConfigMapProjection ConfigMapVolumeSource SecretProjection", &[required("name", Any)]),
    ("ConfigMapVolumeSource DownwardAPIVolumeSource ProjectedVolumeSource SecretVolumeSource", &[optional("defaultMode", Mode)]),
    ("KeyToPath", &[required("key", Any)]),
    ("DownwardAPIVolumeFile KeyToPath", &[required("path", FILE_IN_VOLUME), optional("mode", Mode)]),
    ("DownwardAPIVolumeFile", &[
        any_of(&["fieldRef", "resourceFieldRef"]),
        required("resourceFieldRef.containerName", Any).when(|file| file["resourceFieldRef"].is_object()),
    ]),
    ("ProjectedVolumeSource", &[inspect("sources", check_projected_paths)]),
    ("ServiceAccountTokenProjection", &[required("path", FILE_IN_VOLUME), optional("expirationSeconds", Range(600, 1 << 32))]),

    ("CSIPersistentVolumeSource CSIVolumeSource", &[required("driver", DRIVER_NAME)]),
    ("CSIVolumeSource", &[required("nodePublishSecretRef.name", DNS_NAME).when(|csi| csi["nodePublishSecretRef"].is_object())]),
    ("CSIPersistentVolumeSource", &[required("volumeHandle", Any)]),
    ("SecretReference", &[
        required("name", DNS_NAME).when(|secret| secret.is_held_by("CSIPersistentVolumeSource") && secret.key() != Some("nodeStageSecretRef")),
        required("namespace", DNS_LABEL).when(|secret| secret.is_held_by("CSIPersistentVolumeSource") && secret.key() != Some("nodeStageSecretRef")),
    ]),
    ("NFSVolumeSource", &[required("server", Any), required("path", ABSOLUTE_PATH)]),
    ("LocalVolumeSource", &[required("path", DIRECT_PATH)]),
    ("ISCSIPersistentVolumeSource ISCSIVolumeSource", &[
        required("targetPortal", Any),
        required("iqn", ISCSI_NAME),
        optional("lun", Range(0, 255)),
    ]),
    ("FCVolumeSource", &[
        any_of(&["targetWWNs", "wwids"]),
        required("lun", Range(0, 255)).when(|channel| is_set(&channel["targetWWNs"])),
    ]),

    ("AWSElasticBlockStoreVolumeSource CinderVolumeSource PortworxVolumeSource", &[required("volumeID", Any)]),
    ("GCEPersistentDiskVolumeSource", &[required("pdName", Any)]),
    ("AWSElasticBlockStoreVolumeSource GCEPersistentDiskVolumeSource", &[optional("partition", Range(0, 255))]),
    ("AzureDiskVolumeSource", &[
        required("diskName", Any),
        required("diskURI", Any),
        optional("cachingMode", Listed),
        optional("kind", Listed),
    ]),
    ("AzureFilePersistentVolumeSource AzureFileVolumeSource", &[required("secretName", Any), required("shareName", Any)]),
    ("CephFSVolumeSource RBDVolumeSource", &[required("monitors", Any)]),
    ("RBDVolumeSource", &[required("image", Any)]),
    ("FlexVolumeSource", &[required("driver", Any)]),
    ("GitRepoVolumeSource", &[required("repository", Any), optional("directory", INNER_PATH)]),
    ("GlusterfsVolumeSource", &[required("endpoints", Any), required("path", Any)]),
    ("VsphereVirtualDiskVolumeSource", &[required("volumePath", Any)]),
];

const ISCSI_NAME: Form = Text(&Syntax::new(
    "an iSCSI name",
    |text| ["iqn", "eui", "naa"].iter().any(|prefix| text.starts_with(prefix)),
    "write it as iqn.2001-04.com.example:storage",
));

fn check_projected_paths(sources: &Cursor<'_>, violations: &mut Violations<'_>) {
    let mut seen = HashSet::new();
    for source in sources.elements() {
        for files in ["configMap.items", "secret.items", "downwardAPI.items"] {
            source.visit(files, &mut |files| {
                for file in files.elements() {
                    if let Some(path) = file.text("path").filter(|path| !seen.insert((*path).to_owned())) {
                        let fault = format!("the path {} is used more than once", quoted(path));
                        violations.add(Rule::DuplicateKey, &file, fault, "remove or change one of them");
                    }
                }
            });
        }
    }
}
