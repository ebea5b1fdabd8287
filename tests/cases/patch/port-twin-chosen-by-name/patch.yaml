apiVersion: v1
kind: Service
metadata:
  name: dns
spec:
  ports:
  - {name: udp, port: 53, targetPort: 1053}
