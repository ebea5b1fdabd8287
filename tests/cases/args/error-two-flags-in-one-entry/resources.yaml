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
