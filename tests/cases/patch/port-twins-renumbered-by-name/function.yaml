# Twins that are renumbered by name each keep their protocol.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: port-twins-renumbered-by-name
strict: true
patches:
- path: patch.yaml
