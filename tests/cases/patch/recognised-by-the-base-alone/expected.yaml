apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  template:
    metadata: {labels: {version: "1.10"}}
    spec:
      containers: [{name: a}]
      hostNetwork: true
      volumes: [{name: v, secret: {}}]
