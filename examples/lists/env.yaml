spec:
  template:
    spec:
      containers:
      - name: dex
        envFrom:
        - configMapRef: {name: tuning}
