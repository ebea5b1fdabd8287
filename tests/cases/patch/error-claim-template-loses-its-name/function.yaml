# A patch may not delete the key by which it found an element.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: error-claim-template-loses-its-name
patches:
- path: patch.yaml
  target: {name: web}
