# Two flags in one entry are one flag with a long value.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  set: [--v=2 --zone=a]
