apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
spec:
  selector:
    matchLabels:
      app: reports
  template:
    metadata:
      labels:
        app: reports
    spec:
      containers:
      - name: reports
        image: reports:2.1
        volumeMounts:
        - name: output
          mountPath: /var/reports
      volumes:
      - name: output
        emptyDir: {}
