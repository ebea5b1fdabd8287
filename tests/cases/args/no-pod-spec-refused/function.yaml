# A target that matches nothing with containers is refused.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  set: [--v=2]
