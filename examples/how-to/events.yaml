apiVersion: krm-patch.dev/v1
kind: Args
metadata: {name: events}
edits:
- target: {kind: Pod, name: kube-apiserver}
  set: [--event-ttl=24h]
