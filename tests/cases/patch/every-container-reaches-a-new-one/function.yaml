# name: "*" reaches a container that the patch adds, as a second run would.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: every-container-reaches-a-new-one
patches:
- path: patch.yaml
  target: {name: web}
