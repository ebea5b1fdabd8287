spec:
  ports:
  - {name: t, port: 53}
  - {name: u, port: 53, protocol: UDP}
