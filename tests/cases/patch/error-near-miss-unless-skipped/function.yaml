# With skip, a misspelt delete does nothing.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: sample
patches:
- path: patch.yaml
  target: {kind: Deployment}
