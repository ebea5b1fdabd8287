apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: tuning
patches:
- path: env.yaml
  target: {kind: Deployment}
  options: {lists: merge}
