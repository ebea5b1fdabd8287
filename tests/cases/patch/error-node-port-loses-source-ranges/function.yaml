# A switch to NodePort does not silently open the Service to every address.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: error-node-port-loses-source-ranges
patches:
- path: patch.yaml
  target: {name: web}
