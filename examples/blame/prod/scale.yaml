apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 5
  template:
    spec:
      containers:
      - name: app
        env:
        - {name: DEBUG, $patch: delete}
