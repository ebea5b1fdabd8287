apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: web:1
        args:
        - --log-level=info
        - --port=8080
      - name: proxy
        image: proxy:1
      tolerations:
      - key: edge
        operator: Exists
