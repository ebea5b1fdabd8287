apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: prod
options:
  order: kustomize
patches:
# The queue must outlive its pod.
- path: storage.yaml
