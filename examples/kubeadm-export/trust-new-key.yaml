apiVersion: krm-patch.dev/v1
kind: Args
edits:
- target: {kind: Pod, name: kube-apiserver}
  add:
  - --service-account-key-file=/etc/kubernetes/pki/sa-2.pub
