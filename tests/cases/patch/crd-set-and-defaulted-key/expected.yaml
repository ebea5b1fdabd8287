apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  hosts: [b, a]
  doors:
  - {number: 1, side: front, open: true}
