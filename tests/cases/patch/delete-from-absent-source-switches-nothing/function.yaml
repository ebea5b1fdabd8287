# Deleting from a source that the base lacks makes none, and drops none.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: delete-from-absent-source-switches-nothing
patches:
- path: patch.yaml
  target: {name: web}
