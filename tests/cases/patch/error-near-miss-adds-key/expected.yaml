apiVersion: v1
kind: ConfigMap
metadata:
  name: tuning
data:
  cache_size: "64"
  worker-1: east
  cache_szie: "128"
