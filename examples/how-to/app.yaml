apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: web:1
        args:
        - --port=8080
        - --peer=east
        volumeMounts:
        - {name: data, mountPath: /data}
      tolerations:
      - {key: spot, operator: Exists}
      volumes:
      - name: data
        emptyDir: {}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  app.toml: |
    [log]
    level = "info" # or debug
    format = "json"
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: alerts
spec:
  groups:
  - name: web
    rules:
    - alert: Slow
      expr: latency_seconds > 1
      for: 5m
    - alert: Down
      expr: up == 0
