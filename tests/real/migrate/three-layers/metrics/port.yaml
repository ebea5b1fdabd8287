apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - {name: metrics, port: 9100}
