apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, labels: {tier: front}}
spec:
  replicas: 2
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      initContainers:
      - {name: wait, image: wait:1}
      - {name: upgrade, image: upgrade:1}
      containers:
      - name: shop
        image: shop:1
        args: [--listen=:80, --trace, --level, info, --mode=plain, --features=Retry=true]
        env: [{name: HOST, value: db}, {name: PORT, value: "5432"}, {name: OPTS, value: -Xmx1g}]
        ports: [{name: web, containerPort: 80}, {name: admin, containerPort: 81}]
        livenessProbe: {tcpSocket: {port: 80}}
      - name: metrics
        image: metrics:1
        args: [--listen=:90, --trace]
      volumes: [{name: cache, emptyDir: {}}, {name: data, emptyDir: {}}]
      tolerations: [{key: spot, operator: Exists}, {key: arm, operator: Exists}]
---
apiVersion: example.com/v1
kind: Canary
metadata: {name: shop}
spec:
  template:
    spec:
      containers: [{name: shop, image: shop:1, env: [{name: PORT, value: "5432"}]}]
---
apiVersion: example.com/v1
kind: Release
metadata: {name: shop}
spec:
  values:
    extraArgs: [--listen=:80, --trace]
    env: [{name: HOST, value: db}, {name: PORT, value: "5432"}]
    volumes: [{name: cache, emptyDir: {}}, {name: data, emptyDir: {}}]
    tolerations: [{key: spot, operator: Exists}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {app.yaml: "level: info\nsite: one\n"}
