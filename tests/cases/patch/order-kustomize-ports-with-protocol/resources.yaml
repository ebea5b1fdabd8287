apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - {name: a, port: 80, protocol: TCP}
  - {name: b, port: 81, protocol: TCP}
