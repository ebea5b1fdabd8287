# add on a flag that takes one value is refused, and the image tells the program.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  add: [--v=2]
