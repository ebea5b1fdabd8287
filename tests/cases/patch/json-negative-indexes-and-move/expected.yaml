apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  l: [{id: 2, of: 2}, {id: d, of: 2}, {id: a/b, of: 2}]
