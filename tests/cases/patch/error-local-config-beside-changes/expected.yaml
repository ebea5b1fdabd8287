apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  a: b
