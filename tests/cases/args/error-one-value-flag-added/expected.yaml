apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  initContainers:
  - name: setup
    image: setup:1
    args: [--wait=1s]
  containers:
  - name: app
    image: registry.k8s.io/kube-scheduler:v1.34.3
    args: [--v=1, --v=2]
