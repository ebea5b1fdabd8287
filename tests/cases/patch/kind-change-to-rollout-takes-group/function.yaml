# A kind of another group is of no use under the old apiVersion.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: sample
patches:
- path: patch.yaml
  target: {kind: Deployment}
  options: {allowKindChange: true, allowNoTargetMatch: true}
