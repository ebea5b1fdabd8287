apiVersion: v1
kind: Service
metadata:
  name: dns
spec:
  ports:
  - {name: udp, port: 5353}
  - {name: tcp, port: 5353}
