apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  l: [{id: a}, {id: a}]
