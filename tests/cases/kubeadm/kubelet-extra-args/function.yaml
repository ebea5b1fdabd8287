# Of the documents that a target matches, only the one that configures the component changes.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {kind: .*Configuration}
  component: kubelet
  addItems: [--node-labels=zone=a]
