# Where the patch has two ports of one number, neither matches by the number alone.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: port-siblings-match-in-full-only
patches:
- path: patch.yaml
  target: {name: web}
