apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  containers:
  - {name: a}
