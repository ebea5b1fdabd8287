# The base's containers make a pod spec of a patch that has none, with its types.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: recognised-by-the-base-alone
patches:
- path: patch.yaml
  target: {name: web}
