apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: queue
spec:
  template:
    spec:
      containers:
      - name: queue
        image: queue:2
      volumes:
      - name: data
        emptyDir: {}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: queue
spec:
  endpoints:
  - port: http
    interval: 30s
  - port: admin
    interval: 60s
---
apiVersion: example.com/v1
kind: Router
metadata:
  name: edge
spec:
  routes:
  - id: shop
    weight: 1
  - id: blog
    weight: 1
