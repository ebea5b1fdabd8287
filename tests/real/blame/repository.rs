//! A random repository of four layers and a Component.
//!
//! Each value stands last on a line of its own. The values are few, so that layers often restate what is there already.

use crate::support::config;

pub(super) const TOP: &str = "prod";

const WORKLOADS: [&str; 2] = ["web", "worker"];
const POD: &str = "/spec/template/spec";

pub(super) struct RandomRepository {
    state: u64,
    pub(super) files: Vec<(String, String)>,
}

impl RandomRepository {
    pub(super) fn of_seed(seed: u64) -> Self {
        let mut repository = Self { state: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), files: Vec::new() };
        repository.base();
        repository.layer("extra", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n");
        repository.layer("staging", "resources:\n- ../base\n");
        repository.layer(TOP, "resources:\n- ../staging\ncomponents:\n- ../extra\n");
        repository
    }

    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        usize::try_from(self.state >> 33).unwrap() % bound
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    /// Fills in each `WORD`, `NUMBER`, `VARIABLE` and `WORKLOAD`.
    fn fill(&mut self, template: &str) -> String {
        let pools: [(&str, &[&str]); 4] = [
            ("WORD", &["red", "blue"]),
            ("NUMBER", &["1", "2"]),
            ("VARIABLE", &["A", "B", "C"]),
            ("WORKLOAD", &WORKLOADS),
        ];
        let mut text = template.to_owned();
        for (hole, pool) in pools {
            while text.contains(hole) {
                text = text.replacen(hole, self.pick(pool), 1);
            }
        }
        text
    }

    fn write(&mut self, path: String, template: &str) {
        let text = self.fill(template);
        self.files.push((path, text));
    }

    fn base(&mut self) {
        for name in WORKLOADS {
            self.write(format!("{name}/deployment.yaml"), &DEPLOYMENT.replace("NAME", name));
            let own = self.pick(&["", "", "commonAnnotations:\n  owner: WORD\n"]);
            self.write(format!("{name}/kustomization.yaml"), &format!("resources:\n- deployment.yaml\n{own}"));
        }
        self.write("base/source.yaml".into(), SOURCE);
        self.write("base/settings.env".into(), "# settings\nSIZE=WORD\n\nSHAPE=WORD\n");
        self.write("base/motd.txt".into(), "WORD\n");
        self.write("base/kustomization.yaml".into(), BASE);
    }

    fn layer(&mut self, folder: &str, start: &str) {
        let mut text = start.to_owned();
        for key in KEYS {
            if self.below(3) == 0 {
                text += key;
            }
        }
        text += "patches:\n";
        for number in 0..=self.below(3) {
            text += &self.stock_entry(folder, &format!("patch-{number}.yaml"));
        }
        if self.below(3) == 0 {
            let patches = [self.strategic("web"), self.strategic("web")];
            self.write(format!("{folder}/two.yaml"), &patches.join("---\n"));
            text += "patchesStrategicMerge:\n- two.yaml\n";
        }
        if self.below(3) == 0 {
            let patch = self.operations(&[]);
            text += &format!("patchesJson6902:\n{}{}", self.entry(folder, "late.yaml", &patch), target("worker"));
        }
        let transformer = self.transformer(folder);
        if !transformer.is_empty() {
            self.write(format!("{folder}/transformer.yaml"), &transformer);
            text += "transformers:\n- transformer.yaml\n";
        }
        self.write(format!("{folder}/kustomization.yaml"), &text);
    }

    fn stock_entry(&mut self, folder: &str, file: &str) -> String {
        let name = self.pick(&WORKLOADS);
        if self.below(2) == 0 {
            let patch = self.strategic(name);
            return self.entry(folder, file, &patch);
        }
        let patch = self.operations(&[]);
        self.entry(folder, file, &patch) + &target(name)
    }

    /// It may be none.
    fn transformer(&mut self, folder: &str) -> String {
        match self.below(7) {
            0 => config("Args", ARGS),
            1 | 2 => {
                let patch = self.strategic("web");
                let (entry, lists) = (self.entry(folder, "own.yaml", &patch), self.pick(&["merge", "replace"]));
                config("Patch", &format!("patches:\n{entry}  options: {{lists: {lists}}}\n"))
            }
            3 => {
                let patch = self.operations(&OWN_OPERATIONS);
                let entry = self.entry(folder, "own.yaml", &patch) + &target("web");
                config("Patch", &format!("patches:\n{entry}  options: {{lists: replace, createParents: true}}\n"))
            }
            4 => LABEL_TRANSFORMER.to_owned(),
            5 => {
                let patch = self.strategic("worker");
                self.write(format!("{folder}/built-in.yaml"), &patch);
                "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: built-in.yaml\n".to_owned()
            }
            _ => String::new(),
        }
    }

    /// An entry that has the patch inline, or in a file.
    fn entry(&mut self, folder: &str, file: &str, patch: &str) -> String {
        if self.below(2) == 0 {
            return format!("- patch: |\n{}", patch.lines().map(|line| format!("    {line}\n")).collect::<String>());
        }
        self.write(format!("{folder}/{file}"), patch);
        format!("- path: {file}\n")
    }

    fn strategic(&mut self, name: &str) -> String {
        let own = self.pick(&["", "  replicas: NUMBER\n", "  revisionHistoryLimit: NUMBER\n"]);
        let pod = self.pick(&["", "", "      tolerations:\n      - key: WORD\n        value: WORD\n"]);
        let container = self.pick(&[
            "image: shop:NUMBER",
            "args:\n        - --port=80\n        - --v=NUMBER\n        - --mode\n        - WORD",
            "env:\n        - name: VARIABLE\n          value: WORD",
            "env:\n        - name: VARIABLE\n          value: WORD\n        - name: D\n          value: WORD",
            "resources:\n          limits:\n            cpu: NUMBER",
        ]);
        format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {name}\nspec:\n{own}  template:\n    spec:\n{pod}      \
             containers:\n      - name: app\n        {container}\n"
        )
    }

    fn operations(&mut self, more: &[&str]) -> String {
        let choices = [
            "- op: add\n  path: /spec/replicas\n  value: NUMBER\n",
            "- op: add\n  path: POD/containers/0/args/-\n  value: WORD\n",
            "- op: add\n  path: POD/containers/0/args/NUMBER\n  value: WORD\n",
            "- op: replace\n  path: POD/containers/0/env/0/value\n  value: WORD\n",
            "- op: add\n  path: POD/tolerations/0\n  value:\n    key: WORD\n    value: WORD\n",
            "- op: add\n  path: POD/tolerations/-\n  value:\n    key: WORD\n- op: remove\n  path: POD/tolerations/0\n",
            "- op: add\n  path: POD/nodeSelector\n  value:\n    disk: WORD\n",
            "- op: add\n  path: /metadata/annotations/owner\n  value: WORD\n",
            "- op: copy\n  from: /spec/replicas\n  path: /spec/revisionHistoryLimit\n",
        ];
        let choices = [&choices, more, more].concat();
        (0..=self.below(2)).map(|_| self.pick(&choices).replace("POD", POD)).collect()
    }
}

fn target(name: &str) -> String {
    format!("  target: {{group: apps, version: v1, kind: Deployment, name: {name}}}\n")
}

/// Only krm-patch takes these pointers.
const OWN_OPERATIONS: [&str; 3] = [
    "- op: replace\n  path: POD/containers/[name=app]/env/[name=B]/value\n  value: WORD\n",
    "- op: replace\n  path: POD/containers/*/image\n  value: shop:NUMBER\n",
    "- op: add\n  path: POD/securityContext/runAsUser\n  value: NUMBER\n",
];

const ARGS: &str = "\
edits:
- target: {name: WORKLOAD}
  container: app
  set:
  - --v=NUMBER
  - --mode=WORD
  - name: colour
    value: WORD
";

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
  labels:
    team: WORD
spec:
  replicas: NUMBER
  selector:
    matchLabels:
      app: NAME
  template:
    metadata:
      labels:
        app: NAME
        team: WORD
    spec:
      containers:
      - name: app
        image: shop:NUMBER
        args:
        - --port=80
        - --v=NUMBER
        - --mode
        - WORD
        env:
        - name: A
          value: WORD
        - name: B
          value: WORD
        envFrom:
        - configMapRef:
            name: settings
      - name: helper
        image: helper:NUMBER
        args:
        - --v=NUMBER
      tolerations:
      - key: WORD
        value: WORD
";

/// The experiment adds an `x` to a replacement's `fieldPath`.
const SOURCE: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: source\ndata:\n  a: WORD\n  ax: other\n";

const BASE: &str = "\
resources:
- ../web
- ../worker
- source.yaml
configMapGenerator:
- name: settings
  envs:
  - settings.env
  files:
  - motd.txt
  literals:
  - COLOUR=WORD
";

const KEYS: [&str; 11] = [
    "generatorOptions:\n  labels:\n    team: WORD\n",
    "namespace: WORD\n",
    "namePrefix: WORD-\n",
    "nameSuffix: -WORD\n",
    "labels:\n- pairs:\n    team: WORD\n- includeSelectors: true\n  pairs:\n    tier: WORD\n",
    "commonLabels:\n  tier: WORD\n",
    "commonAnnotations:\n  owner: WORD\n",
    "replicas:\n- name: WORKLOAD\n  count: NUMBER\n",
    "images:\n- name: shop\n  newTag: 'NUMBER'\n",
    "configMapGenerator:\n- name: settings\n  behavior: merge\n  literals:\n  - SIZE=WORD\n",
    "replacements:\n- source:\n    kind: ConfigMap\n    name: source\n    fieldPath: data.a\n  targets:\n  - select:\n      \
     name: WORKLOAD\n    fieldPaths:\n    - spec.template.spec.containers.[name=app].env.[name=B].value\n",
];

const LABEL_TRANSFORMER: &str = "\
apiVersion: builtin
kind: LabelTransformer
metadata:
  name: labels
labels:
  team: WORD
fieldSpecs:
- path: metadata/labels
  create: true
";
