# An empty `args` is where a chart leaves room for flags, so this container has more than `command`.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: empty-args
edits:
- target: {kind: Pod}
  set: [--v=2]
