# A match without containers is left alone.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
strict: true
edits:
- target: {name: web}
  set: [--v=2]
