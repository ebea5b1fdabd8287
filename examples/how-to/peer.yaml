apiVersion: krm-patch.dev/v1
kind: Args
metadata: {name: peer}
edits:
- target: {kind: Deployment, name: web}
  add: [--peer=west]
