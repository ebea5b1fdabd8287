apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  minReadySeconds: 10
  template:
    spec:
      containers:
      - name: proxy
        image: proxy:1
        env:
        - {name: UPSTREAM, value: unset}
        envFrom:
        - configMapRef: {name: settings}
        - configMapRef: {name: extra}
        - secretRef: {name: token}
      - name: web
        env:
        - {name: C, value: c}
        - {name: B, value: changed}
