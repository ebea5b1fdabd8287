//! The helps that say what to write into a patch or on the command line. Each is followed, and the run must then pass.
//! Those that offer a setting of the config are pasted by `tests/cases.rs`.

use crate::support::web::{MOUNT, WEB};
use crate::support::{Folder, config};

const RUN: &str = "run -c function.yaml resources.yaml";

/// A case that is refused, words of its help, and the text that its reader replaces in the patch or the config.
const FOLLOWED: [(&str, &str, &str, &str); 15] = [
    ("patch/error-patch-names-missing-resource", "write `name: web`", "name: wbe", "name: web"),
    ("patch/error-empty-target", "write `kind: .*`", "target: {}", "target: {kind: .*}"),
    ("patch/empty-list-on-keyed-list", "write `null` in place of `[]`", "env: []", "env: null"),
    ("patch/empty-map-on-map", "write `null` in place of `{}`", "resources: {}", "resources: null"),
    ("patch/service-headless-to-loadbalancer", "write `clusterIP: null`", "spec:", "spec:\n  clusterIP: null"),
    (
        "patch/error-node-port-loses-source-ranges",
        "write `loadBalancerSourceRanges: null`",
        "spec:",
        "spec:\n  loadBalancerSourceRanges: null",
    ),
    (
        "patch/error-keyless-element-beside-keyless-base",
        "put `- $patch: replace` in it",
        "- secret: {}",
        "- {name: a, secret: {secretName: a}}\n  - $patch: replace",
    ),
    (
        "patch/error-claim-template-loses-its-name",
        "put `$patch: delete` beside its fields",
        ", $patch: delete}",
        "}\n    $patch: delete",
    ),
    (
        "patch/error-primitive-delete-of-maps",
        "give an element `$patch: delete`",
        "$deleteFromPrimitiveList/volumes: [{name: a}]",
        "volumes: [{name: a, $patch: delete}]",
    ),
    (
        "patch/order-existing-reversed-stay",
        "list them under `$setElementOrder/initContainers`",
        "initContainers:",
        "$setElementOrder/initContainers: [{name: migrate}, {name: wait}]\n      initContainers:",
    ),
    ("embedded/error-text-occurs-twice", "give the edit `count: 2`", "new: log}", "new: log, count: 2}"),
    (
        "embedded/embedded-text-refused",
        "a patch of `type: text`",
        "- path: patch.yaml",
        "- type: text\n  patch: '- {old: hello, new: bye}'",
    ),
    ("args/container-unknown-refused", "set `container` to one of: app, proxy", "prxy", "proxy"),
    ("args/merge-into-shell-script-refused", "`options: {args: replace}`", "args: merge", "args: replace"),
    ("args/shell-after-nsenter-refused", "`before: \"--\"`", "  set:", "  before: \"--\"\n  set:"),
];

#[test]
fn a_case_passes_once_its_help_is_followed() {
    let fault = |(case, help, old, new): (&str, &str, &str, &str)| {
        let folder = Folder::copy_of(&format!("tests/cases/{case}"));
        folder.krm_patch_line(RUN).refusal(&[help]);
        for (file, text) in folder.files().iter().filter(|(file, _)| file == "patch.yaml" || file == "function.yaml") {
            folder.write(file, text.replace(old, new));
        }
        let ran = folder.krm_patch_line(RUN);
        (ran.status != Some(0)).then(|| format!("{case}: {}", ran.stderr))
    };
    let faults: Vec<_> = FOLLOWED.into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_run_without_a_config_passes_with_each_flag_that_a_help_offers() {
    let drops_a_flag = "spec: {template: {spec: {containers: [{name: app, args: [--port=80]}]}}}";
    for (patch, count) in [(drops_a_flag, 2), (MOUNT, 1)] {
        let folder = Folder::with(&[("web.yaml", WEB), ("patch.yaml", patch)]);
        let run = "run -p patch.yaml --target Deployment web.yaml";
        let stderr = folder.krm_patch_line(run).refusal(&[]);
        let offered: Vec<_> =
            stderr.lines().filter_map(|line| line.split_once("pass `")?.1.strip_suffix('`')).collect();
        assert_eq!(offered.len(), count, "{stderr}");
        for flags in offered {
            folder.krm_patch_line(&format!("{run} {flags}")).success();
        }
    }
}

#[test]
fn a_slip_in_an_entry_gets_the_text_that_was_meant() {
    let settings =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {app.ini: \"[section]\\nkey = 1\\n\"}\n";
    let scale = "target: {kind: Deployment}, patch: 'spec: {replicas: 2}'";
    let in_text = "target: {kind: ConfigMap}, embedded: /data/app.ini";
    for (entry, slip, meant) in [
        (format!("{scale}, SLIP"), "options.lists: merge", "options: {lists: merge}"),
        (scale.replace("{kind", "{SLIP, kind"), "apiVersion: v1", "version: v1"),
        (format!("{in_text}, patch: \"SLIP\""), "[section]\\nkey = 2", "section: {key: value}"),
        (format!("{in_text}, patch: \"SLIP\""), "key = 2", "section: {key: value}"),
    ] {
        let run = |text: &str| {
            let config = config("Patch", &format!("patches: [{{{}}}]\n", entry.replace("SLIP", text)));
            Folder::with(&[("function.yaml", &config), ("resources.yaml", &format!("{WEB}---\n{settings}"))])
                .krm_patch_line(RUN)
        };
        let stderr = run(slip).refusal(&[&format!("`{meant}`")]);
        assert!(!stderr.contains("put a `---` line between"), "{stderr}");
        run(meant).success();
    }
}
