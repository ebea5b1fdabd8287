# createParents never makes a map for what may be an index.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: json-create-parent-for-index-refused
patches:
- path: patch.yaml
  target: {name: web}
  options: {createParents: true}
