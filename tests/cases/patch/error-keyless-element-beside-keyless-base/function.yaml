# An element without its key is refused, even if the base has one like it.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: error-keyless-element-beside-keyless-base
patches:
- path: patch.yaml
  target: {name: web}
