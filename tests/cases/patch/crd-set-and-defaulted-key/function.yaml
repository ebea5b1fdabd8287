# A set gains the patch's values, and an absent key has the CRD's default.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: crd-set-and-defaulted-key
schemas: [crd.yaml]
patches:
- path: patch.yaml
  target: {name: web}
