# A misspelt container name would add a container without an image.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: container-name-typo-only-warns
patches:
- path: patch.yaml
