# With neither configuration, a control plane gets both and a worker gets join.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  component: kubelet
  set: [--max-pods=200]
