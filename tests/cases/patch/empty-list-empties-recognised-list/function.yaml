# In a recognised pod spec, [] empties a list, as in kustomize.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: empty-list-empties-recognised-list
patches:
- path: patch.yaml
  target: {name: web}
