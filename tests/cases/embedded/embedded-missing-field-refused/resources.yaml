apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  app.yaml: "a: b"
