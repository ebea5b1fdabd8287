# Negative indexes count from the end, and a move's path is found after its removal.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: json-negative-indexes-and-move
patches:
- path: patch.yaml
  target: {name: web}
