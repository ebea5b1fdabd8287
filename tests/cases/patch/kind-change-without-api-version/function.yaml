# A patch without an apiVersion changes the kind alone.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: sample
patches:
- path: patch.yaml
  target: {kind: Deployment}
  options: {allowKindChange: true, allowNoTargetMatch: true}
