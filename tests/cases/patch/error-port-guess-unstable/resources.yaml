apiVersion: v1
kind: Service
metadata:
  name: dns
spec:
  ports:
  - {name: a, port: 53, protocol: UDP}
  - {port: 53, protocol: UDP}
