# A CRD that calls containers atomic overrules their looks.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: crd-atomic-containers-are-no-pod-spec
schemas: [crd.yaml]
patches:
- path: patch.yaml
  target: {name: web}
