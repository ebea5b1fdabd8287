# A Pod has containers, not components.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  component: apiServer
  set: [--v=2]
