apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: debug
patches:
- target: {kind: ConfigMap, name: settings}
  embedded: /data/app.yaml
  patch: |
    log:
      level: debug
