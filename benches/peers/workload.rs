//! The benchmark's inputs. Half the resources are Deployments, and a quarter each Services and ConfigMaps. Each
//! patch is for one Deployment, and avoids kustomize's faults, so that both tools must give the same result.

use std::fs;
use std::path::Path;

use anyhow::Result;

const GROUPS: [&str; 5] = ["accounts", "checkout", "delivery", "ledger", "reports"];

const METADATA: &str = r#"metadata:
  name: NAME
  namespace: GROUP
  labels:
    app.kubernetes.io/name: NAME
    app.kubernetes.io/part-of: GROUP
  annotations:
    example.com/revision: "00000NUMBER"
"#;

const DEPLOYMENT: &str = r#"# Serves the requests of GROUP, shard NUMBER.
apiVersion: apps/v1
kind: Deployment
METADATAspec:
  replicas: 3 # one in each availability zone
  selector:
    matchLabels:
      app.kubernetes.io/name: NAME
  template:
    metadata:
      labels:
        app.kubernetes.io/name: NAME
      annotations:
        example.com/monitored: "true"
        example.com/metrics: "9102"
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
      containers:
      - name: server
        image: images.example.com/GROUP/server:4.NUMBER.1
        args:
        - --settings=/srv/settings/server.yaml
        - --address=:8443
        - --threads=16
        ports:
        - name: https
          containerPort: 8443
        env:
        - name: VERBOSITY
          value: normal
        # The gateway gives up after thirty seconds, so stay under that.
        - name: TIMEOUT_SECONDS
          value: "25"
        - name: NODE
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: API_TOKEN
          valueFrom:
            secretKeyRef:
              name: GROUP-api
              key: token
        resources:
          requests:
            cpu: 250m
            memory: 192Mi
          limits:
            memory: 384Mi
        livenessProbe:
          httpGet:
            path: /alive
            port: https
          timeoutSeconds: 5
        volumeMounts:
        - name: settings
          mountPath: /srv/settings
          readOnly: true
        - name: cache
          mountPath: /var/cache
      - name: telemetry
        image: images.example.com/shared/telemetry:2.14.0
        args: ["--listen=:9102", "--scrape=https://localhost:8443/counters"]
        ports:
        - name: telemetry
          containerPort: 9102
      volumes:
      - name: settings
        configMap:
          name: NAME
      - name: cache
        emptyDir: {}
"#;

const SERVICE: &str = "apiVersion: v1
kind: Service
METADATAspec:
  selector:
    app.kubernetes.io/name: NAME
  ports:
  - name: https
    port: 443
    targetPort: https
  - name: telemetry
    port: 9102
    targetPort: telemetry
";

const CONFIG_MAP: &str = r#"apiVersion: v1
kind: ConfigMap
METADATAdata:
  COMPRESSION: "true"
  # The server reloads this on a signal.
  server.yaml: |
    shard: GROUP-NUMBER
    backends:
"#;

const BACKEND: &str = "    - pool: pool-NUMBER\n      address: https://NAME.GROUP.svc\n      retries: 3\n";

const PATCH: &str = r#"apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
  namespace: GROUP
spec:
  template:
    spec:
      containers:
      - name: server
        image: images.example.com/GROUP/server:5.NUMBER.0
        env:
        - name: VERBOSITY
          value: quiet
        - name: RELEASE_NUMBER
          value: "00000NUMBER"
        resources:
          limits:
            memory: 768Mi
        volumeMounts:
        - name: store-NUMBER
          mountPath: /var/lib/store-NUMBER
      volumes:
      - name: store-NUMBER
        persistentVolumeClaim:
          claimName: store-NUMBER
"#;

pub(crate) const CONFIG: &str = "apiVersion: krm-patch.dev/v1\nkind: Patch\nmetadata:\n  name: benchmark\n";

fn fill(template: &str, number: usize) -> String {
    let named = template.replace("METADATA", METADATA).replace("NAME", "shard-NUMBER");
    named.replace("GROUP", GROUPS[number / 4 % GROUPS.len()]).replace("NUMBER", &format!("{number:05}"))
}

fn indented(text: &str, by: &str) -> String {
    text.lines().flat_map(|line| [by, line, "\n"]).collect()
}

/// What applies the patches in a kustomization.
#[derive(Clone, Copy)]
pub(crate) enum Patcher<'a> {
    BuiltIn,
    Plugin,
    /// This program, as an exec function.
    Function(&'a str),
}

pub(crate) struct Workload {
    resources: Vec<String>,
    /// Each patch, after the line that gives its entry a target.
    patches: Vec<(String, String)>,
}

impl Workload {
    /// `target` is a template for each entry's target line, and may be empty.
    pub(crate) fn new(resources: usize, patches: usize, target: &str) -> Self {
        let config_map = format!("{CONFIG_MAP}{}", BACKEND.repeat(7));
        let templates = [DEPLOYMENT, DEPLOYMENT, SERVICE, &config_map];
        let deployments: Vec<usize> = (0..resources).filter(|number| number % 4 < 2).collect();
        let patched = (0..patches).map(|patch| deployments[patch * deployments.len() / patches]);
        Self {
            resources: (0..resources).map(|number| fill(templates[number % 4], number)).collect(),
            patches: patched.map(|number| (fill(target, number), fill(PATCH, number))).collect(),
        }
    }

    /// One Pod with this many variables, and a patch that changes every other one and adds as many.
    pub(crate) fn one_list(elements: usize) -> Self {
        let pod = |value: &str, step: usize| {
            let variables =
                (0..elements).map(|number| format!("    - name: V{}\n      value: {value}\n", number * step));
            let head = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: long\nspec:\n  containers:\n  - name: a\n    image: a\n    env:\n";
            head.to_owned() + &variables.collect::<String>()
        };
        Self { resources: vec![pod("old", 1)], patches: vec![(String::new(), pod("new", 2))] }
    }

    pub(crate) fn stream(&self) -> String {
        self.resources.join("---\n")
    }

    /// The function's input, with the patches inline.
    pub(crate) fn resource_list(&self) -> String {
        let items: String =
            self.resources.iter().map(|resource| format!("-{}", &indented(resource, "  ")[1..])).collect();
        let entry = |(target, patch): &(String, String)| {
            format!("- patch: |\n{}{}", indented(patch, "    "), indented(target, "  "))
        };
        let entries = self.patches.iter().map(entry);
        let config = indented(&format!("{CONFIG}patches:\n{}", entries.collect::<String>()), "  ");
        format!("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}functionConfig:\n{config}")
    }

    pub(crate) fn write_kustomization(&self, folder: &Path, patcher: Patcher<'_>) -> Result<()> {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("resources.yaml"), self.stream())?;
        let mut entries = "patches:\n".to_owned();
        for (number, (target, patch)) in self.patches.iter().enumerate() {
            fs::write(folder.join(format!("{number}.yaml")), patch)?;
            entries += &format!("- path: {number}.yaml\n  {target}\n");
        }
        let annotation = match patcher {
            Patcher::BuiltIn => None,
            Patcher::Plugin => Some(String::new()),
            Patcher::Function(program) => {
                Some(format!("  annotations:\n    config.kubernetes.io/function: 'exec: {{path: {program:?}}}'\n"))
            }
        };
        if let Some(annotation) = annotation {
            fs::write(
                folder.join("config.yaml"),
                format!("{CONFIG}{annotation}options: {{order: kustomize}}\n{entries}"),
            )?;
            entries = "transformers: [config.yaml]\n".to_owned();
        }
        Ok(fs::write(folder.join("kustomization.yaml"), format!("resources: [resources.yaml]\n{entries}"))?)
    }
}
