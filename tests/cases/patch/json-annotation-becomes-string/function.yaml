# As in kustomize, a JSON Patch's annotation is a string.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: json-annotation-becomes-string
patches:
- path: patch.yaml
  target: {name: web}
