spec:
  groups:
  - name: web
    rules:
    - {alert: Slow, for: 30m}
