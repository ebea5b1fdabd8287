apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
spec:
  template:
    spec:
      volumes:
      - name: output
        persistentVolumeClaim:
          claimName: reports
