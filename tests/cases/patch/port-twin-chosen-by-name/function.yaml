# A name says which twin a port without a protocol means.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: port-twin-chosen-by-name
strict: true
patches:
- path: patch.yaml
