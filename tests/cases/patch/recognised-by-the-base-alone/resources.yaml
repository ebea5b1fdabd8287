apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  template:
    spec:
      containers: [{name: a}]
      volumes: [{name: v, emptyDir: {}}]
