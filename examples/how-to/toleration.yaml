spec:
  template:
    spec:
      tolerations:
      - {key: gpu, operator: Exists}
