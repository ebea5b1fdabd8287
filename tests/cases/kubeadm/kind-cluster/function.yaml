# kind's patch of the right kind is edited as text, and a missing one is added for every node.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {kind: Cluster}
  component: kubelet
  addItems: [--node-labels=zone=a]
- target: {kind: Cluster}
  component: apiServer
  addItems: [--enable-admission-plugins=AlwaysPullImages]
