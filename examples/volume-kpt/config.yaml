apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: storage
  annotations:
    config.kubernetes.io/local-config: "true"
patches:
- path: patch.yaml
