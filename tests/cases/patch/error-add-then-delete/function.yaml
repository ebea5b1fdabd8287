# An element that is added and then deleted is refused, and is gone with skip.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: add-then-delete-warns
patches:
- path: patch.yaml
  target: {name: web}
