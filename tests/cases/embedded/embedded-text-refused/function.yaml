# A string that holds no map or list cannot be patched inside.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: embedded-text-refused
patches:
- path: patch.yaml
  target: {name: web}
  embedded: /data/motd
