# A patch file's local-config annotation does not silently take its target out of the cluster.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: local-config
patches:
- path: patch.yaml
