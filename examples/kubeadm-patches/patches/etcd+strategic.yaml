spec:
  containers:
  - name: etcd
    command:
    - etcd
    - --quota-backend-bytes=4294967296
    - --snapshot-count=5000
