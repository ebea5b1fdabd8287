# With skip, a list that loses an entry is replaced.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: sample
patches:
- path: patch.yaml
  target: {kind: Proxy}
