apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: external-dns
edits:
- target: {kind: HelmRelease, name: external-dns}
  path: /spec/values/extraArgs
  set: [--interval=5m]
  add: [--source=ingress]
