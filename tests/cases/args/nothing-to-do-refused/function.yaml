# An edit needs a flag, and either a container or a component.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  container: app
  component: etcd
