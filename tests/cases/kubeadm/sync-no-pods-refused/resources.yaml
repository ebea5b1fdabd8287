apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
scheduler:
  extraArgs:
  - {name: v, value: "2"}
---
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
    image: app:1
    args: [--v=1]
