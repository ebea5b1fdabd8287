spec:
  template:
    spec:
      containers:
      - name: app
        args: [--verbose]
