# A guess that a second run would make otherwise is refused.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: unstable
patches:
- path: patch.yaml
