spec:
  containers:
  - name: a
    image: a
    args: [{$patch: merge}, x, x]
