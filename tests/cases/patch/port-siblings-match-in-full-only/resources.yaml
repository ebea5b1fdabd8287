apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - {name: s, port: 53, protocol: SCTP}
