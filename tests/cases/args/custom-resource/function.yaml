# A pod spec is found inside a custom resource.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: custom-resource
edits:
- target: {kind: Rollout}
  set: [--v=2]
