spec:
  values: {$patch: replace}
