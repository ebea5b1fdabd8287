apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  l: [{a: 1}, {b: 1}]
