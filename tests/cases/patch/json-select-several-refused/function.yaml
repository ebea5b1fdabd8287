# A selector that fits two elements is refused.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: json-select-several-refused
patches:
- path: patch.yaml
  target: {name: web}
