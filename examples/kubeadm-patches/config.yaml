apiVersion: krm-patch.dev/v1
kind: KubeadmPatches
metadata:
  name: node
directory: patches
options:
  args: merge
