# A topologyKey that two constraints have does not say which one is meant.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: error-spread-constraint-ambiguous
patches:
- path: patch.yaml
  target: {name: web}
