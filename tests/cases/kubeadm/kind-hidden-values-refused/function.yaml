# An entry in a node's patch would hide the items that the cluster's patch gives the flag.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {kind: Cluster}
  component: kubelet
  addItems: [--feature-gates=B=true]
