apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  app.yaml: |
    on: push
    jobs:
    - id: a # first
    - id: b
