apiVersion: apps/v1
kind: Deployment
metadata:
  name: dex
spec:
  selector:
    matchLabels: {app: dex}
  template:
    metadata:
      labels: {app: dex}
    spec:
      containers:
      - name: dex
        image: dex:2
        envFrom:
        - secretRef: {name: dex-client}
        - secretRef: {name: dex-passwords}
