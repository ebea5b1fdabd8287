apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  values: {$schema: a, $ref: b}
