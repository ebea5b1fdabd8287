# A directive would reach the output of a merge patch.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: error-directive-in-merge-patch
patches:
- path: patch.yaml
  target: {name: web}
  type: merge
