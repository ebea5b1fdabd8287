apiVersion: v1
kind: Service
metadata:
  name: dns
spec:
  ports:
  - {name: udp, port: 53, protocol: UDP}
  - {name: tcp, port: 53, protocol: TCP}
