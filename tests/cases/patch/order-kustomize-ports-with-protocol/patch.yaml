spec:
  ports:
  - {port: 81, protocol: TCP, targetPort: 1}
  - {name: c, port: 82, protocol: TCP}
