# Deleting from a source still names it, whether or not the base has it.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: error-two-sources-one-only-deleted-from
patches:
- path: patch.yaml
  target: {name: web}
