# Each element under * must have the rest of the path.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: json-every-element-lacks-path-refused
patches:
- path: patch.yaml
  target: {name: web}
