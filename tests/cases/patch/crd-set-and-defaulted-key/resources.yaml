apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  hosts: [a]
  doors:
  - {number: 1, side: front}
