apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: shop
spec:
  groups:
  - name: shop
    rules:
    - {alert: Slow, for: 30m}
