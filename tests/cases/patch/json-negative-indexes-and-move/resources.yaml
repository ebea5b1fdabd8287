apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  l: [{id: a/b}, {id: 2}, {id: c}]
