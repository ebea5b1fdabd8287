apiVersion: v1
kind: Pod
metadata:
  name: app
spec:
  containers:
  - name: app
    image: app
    command: [/app, --a=1]
    args: [--v=2]
