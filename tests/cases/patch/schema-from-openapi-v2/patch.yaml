spec:
  routes:
  - {id: b, version: 1.10}
  disks:
  - {name: d, secret: {}}
