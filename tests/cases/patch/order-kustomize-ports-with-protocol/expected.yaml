apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - {name: c, port: 82, protocol: TCP}
  - {name: a, port: 80, protocol: TCP}
  - {name: b, port: 81, protocol: TCP, targetPort: 1}
