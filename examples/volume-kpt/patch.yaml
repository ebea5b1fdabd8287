apiVersion: apps/v1
kind: Deployment
metadata:
  name: queue
  annotations:
    config.kubernetes.io/local-config: "true" # keeps this file out of the cluster
spec:
  template:
    spec:
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: queue-data
