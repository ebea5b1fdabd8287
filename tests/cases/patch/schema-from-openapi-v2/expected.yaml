apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  routes:
  - {id: a}
  - {id: b, version: "1.10"}
  disks:
  - {name: d, secret: {}}
