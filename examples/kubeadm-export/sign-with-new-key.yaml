apiVersion: krm-patch.dev/v1
kind: Args
edits:
- target: {kind: Pod, name: kube-apiserver}
  set:
  - --service-account-signing-key-file=/etc/kubernetes/pki/sa-2.key
- target: {kind: Pod, name: kube-controller-manager}
  set:
  - --service-account-private-key-file=/etc/kubernetes/pki/sa-2.key
