# An init container is edited by name, and counts neither for "*" nor as a second container.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  container: setup
  set: [--wait=5s]
- target: {name: web}
  set: [--v=2]
- target: {name: web}
  container: "*"
  add: [--zone=a]
