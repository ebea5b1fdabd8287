# A JSON patch is literal: a second volume source would stand beside the first.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: second-source
patches:
- path: patch.yaml
  target:
    kind: Deployment
    name: web
