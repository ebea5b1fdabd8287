# A scalar that is lost counts too.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: sample
patches:
- path: patch.yaml
  target: {kind: PersistentVolumeClaim}
