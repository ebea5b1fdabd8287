# In a new container, a bare $patch: merge leaves the words as they are.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: new-container-keeps-repeated-words
patches:
- path: patch.yaml
  target: {name: web}
