apiVersion: example.com/v1
kind: Router
metadata:
  name: web
spec:
  routes:
  - {id: a}
  - {id: b}
  disks:
  - {name: d, emptyDir: {}}
