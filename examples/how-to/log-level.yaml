apiVersion: krm-patch.dev/v1
kind: Patch
metadata: {name: log-level}
patches:
- target: {kind: ConfigMap, name: settings}
  embedded: /data/app.toml
  patch: "log: {level: debug}"
