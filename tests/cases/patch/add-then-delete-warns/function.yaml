# An element that is added and then deleted is gone, with a warning.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: add-then-delete-warns
patches:
- path: patch.yaml
  target: {name: web}
